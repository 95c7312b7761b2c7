/* SplitMix64, addressed by counter. */
#include "base/random.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

uint64_t tk_hash(uint64_t hash, const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t sum = mix(hash + golden_ratio) ^ size, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        sum += mix(word + (at + 1) * golden_ratio);
    }
    word = 0;
    if (at < size)
        memcpy(&word, bytes + at, size - at);
    return mix(sum + mix(word + (at + 1) * golden_ratio));
}

tk_random tk_random_stream(uint64_t seed, const char *purpose, uint64_t index)
{
    return (tk_random){.key = tk_hash(tk_hash(seed, purpose, strlen(purpose)), &index, sizeof index)};
}

uint64_t tk_random_bits(tk_random *random)
{
    return mix(random->key + ++random->counter * golden_ratio);
}

size_t tk_random_below(tk_random *random, size_t bound)
{
    return tk_random_bits(random) % bound;
}

double tk_random_uniform(tk_random *random)
{
    return (double)(tk_random_bits(random) >> 11) * 0x1p-53;
}

double tk_random_normal(tk_random *random)
{
    double radius = sqrt(-2 * log(1 - tk_random_uniform(random)));
    return radius * cos(2 * M_PI * tk_random_uniform(random));
}
