/* The one way to allocate, and arithmetic on sizes. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TK_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { TK_ALIGNMENT = 64 };

/* Zeroed and aligned. On failure sets the message and returns NULL: the caller returns TKGCN_ERROR_MEMORY.
 * A count of 0 is fine. */
void *tk_allocate(size_t count, size_t size) __attribute__((malloc));
void *tk_duplicate(const void *source, size_t count, size_t size) __attribute__((malloc));
void tk_free(void *memory);

/* Allocations that are freed together. It starts as {0}. Once one has failed, `failed` stays set, so a run of
 * them needs one check. */
typedef struct {
    struct tk_block *newest;
    bool failed;
} tk_arena;

void *tk_arena_allocate(tk_arena *arena, size_t count, size_t size) __attribute__((malloc));
void *tk_arena_duplicate(tk_arena *arena, const void *source, size_t count, size_t size);
void tk_arena_free(tk_arena *arena);

/* An arena that is freed when the enclosing block ends. */
#define TK_SCOPED_ARENA(name) tk_arena name __attribute__((cleanup(tk_arena_free))) = {0}

/* The references to a shared object besides the first, so that zeroed memory starts with one owner. */
typedef atomic_size_t tk_references;

static inline void tk_retain(const tk_references *references)
{
    atomic_fetch_add((tk_references *)references, 1);
}

/* True if that was the last reference. */
static inline bool tk_drop(tk_references *references)
{
    return atomic_fetch_sub(references, 1) == 0;
}

/* Saturates at SIZE_MAX, which no allocation grants and no array's length equals. */
static inline size_t tk_product(size_t a, size_t b)
{
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t tk_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t tk_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t tk_divide_up(size_t a, size_t b)
{
    return a / b + (a % b != 0);
}

static inline size_t tk_round_up(size_t a, size_t multiple)
{
    return tk_divide_up(a, multiple) * multiple;
}
