/* Counter-based random numbers and hashing: a draw depends on its key and its number, never on earlier draws
 * from other keys, so threads and resumed runs repeat exactly. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, counter;
} tk_random;

/* An independent stream for each seed, purpose and index. */
tk_random tk_random_stream(uint64_t seed, const char *purpose, uint64_t index);

uint64_t tk_random_bits(tk_random *random);
size_t tk_random_below(tk_random *random, size_t bound);
double tk_random_uniform(tk_random *random); /* in [0, 1) */
double tk_random_normal(tk_random *random);

/* Continues `hash` over some bytes. It tells data apart; it is no defence against forgery. */
uint64_t tk_hash(uint64_t hash, const void *data, size_t size);
