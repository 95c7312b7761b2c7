/* The vector type of the instruction set that a kernel file is being compiled for. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#define REGISTERS 32
#elif defined(__AVX2__)
#define LANES 8
#define REGISTERS 16
#elif defined(__aarch64__)
#define LANES 4
#define REGISTERS 32
#else
#define LANES 4
#define REGISTERS 16
#endif

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* Appends the instruction set to a name: TK_VARIANT(tk_dense) is tk_dense_avx2. */
#define TK_JOIN(name, isa) name##_##isa
#define TK_JOIN_EXPANDED(name, isa) TK_JOIN(name, isa)
#define TK_VARIANT(name) TK_JOIN_EXPANDED(name, TK_ISA)

/* For functions whose constant arguments must become the sizes of register tiles. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t integers __attribute__((vector_size(LANES * sizeof(int32_t))));

INLINE vector splat(float value)
{
    return value - (vector){0};
}

INLINE vector load(const float *source)
{
    vector value;
    memcpy(&value, source, sizeof value);
    return value;
}

INLINE void store(float *target, vector value)
{
    memcpy(target, &value, sizeof value);
}

INLINE integers lane_numbers(void)
{
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    integers value;
    memcpy(&value, numbers, sizeof value);
    return value;
}

/* Touches no memory past `count` values, which may be more than a vector. Missing lanes are 0. */
INLINE vector load_some(const float *source, size_t count)
{
    if (count >= LANES)
        return load(source);
#if LANES == 16
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), source);
#elif LANES == 8
    return _mm256_maskload_ps(source, (__m256i)(lane_numbers() < (int32_t)count));
#else
    return (vector){count > 0 ? source[0] : 0, count > 1 ? source[1] : 0, count > 2 ? source[2] : 0, 0};
#endif
}

INLINE void store_some(float *target, vector value, size_t count)
{
    if (count >= LANES) {
        store(target, value);
        return;
    }
#if LANES == 16
    _mm512_mask_storeu_ps(target, (__mmask16)((1U << count) - 1), value);
#else
    for (size_t lane = 0; lane < count; lane++)
        target[lane] = value[lane];
#endif
}

/* `mask` is the result of a comparison. */
INLINE vector choose(integers mask, vector yes, vector no)
{
    return (vector)((mask & (integers)yes) | (~mask & (integers)no));
}

/* Both return `b` if either is NaN: pass a bound first, and NaN goes through. */
INLINE vector maximum(vector a, vector b)
{
#if LANES == 16
    return _mm512_max_ps(a, b);
#elif LANES == 8
    return _mm256_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE vector minimum(vector a, vector b)
{
#if LANES == 16
    return _mm512_min_ps(a, b);
#elif LANES == 8
    return _mm256_min_ps(a, b);
#else
    return choose(a < b, a, b);
#endif
}
