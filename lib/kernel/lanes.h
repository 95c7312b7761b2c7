/* Work across the lanes of vectors, and the exponential. */
#pragma once

#include "kernel/vector.h"

#if LANES == 16
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#elif LANES == 8
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#else
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#endif

#ifdef __clang__
#define SHUFFLE(a, b, lanes) __builtin_shufflevector(a, b, lanes)
#else
#define SHUFFLE(a, b, lanes) __builtin_shuffle(a, b, (integers){lanes})
#endif

INLINE float sum_lanes(vector value)
{
#if LANES == 16
    return _mm512_reduce_add_ps(value);
#elif LANES == 8
    __m128 half = _mm256_castps256_ps128(value) + _mm256_extractf128_ps(value, 1);
    return (half[0] + half[2]) + (half[1] + half[3]);
#else
    return (value[0] + value[2]) + (value[1] + value[3]);
#endif
}

/* Sums each group of `group` neighbouring lanes in as many vectors, and returns the sums in their order. */
INLINE vector sum_groups(vector *values, size_t group)
{
    UNROLL
    for (size_t count = group / 2; count > 0; count /= 2) {
        UNROLL
        for (size_t i = 0; i < count; i++)
            values[i] = SHUFFLE(values[2 * i], values[2 * i + 1], EVEN_LANES) +
                        SHUFFLE(values[2 * i], values[2 * i + 1], ODD_LANES);
    }
    return values[0];
}

INLINE void transpose_square(vector rows[LANES])
{
    UNROLL
    for (size_t round = 1; round < LANES; round *= 2) {
        vector next[LANES];
        UNROLL
        for (size_t i = 0; i < LANES / 2; i++) {
            next[i] = SHUFFLE(rows[2 * i], rows[2 * i + 1], EVEN_LANES);
            next[i + LANES / 2] = SHUFFLE(rows[2 * i], rows[2 * i + 1], ODD_LANES);
        }
        UNROLL
        for (size_t i = 0; i < LANES; i++)
            rows[i] = next[i];
    }
}

INLINE vector square_root(vector value)
{
#if LANES == 16
    return _mm512_sqrt_ps(value);
#elif LANES == 8
    return _mm256_sqrt_ps(value);
#else
    return (vector){__builtin_sqrtf(value[0]), __builtin_sqrtf(value[1]), __builtin_sqrtf(value[2]),
                    __builtin_sqrtf(value[3])};
#endif
}

/* e^x for x <= 0, within 2e-7 relative; below -87 it stays at e^-87. NaN goes through. */
INLINE vector exp_negative(vector x)
{
    const float rounder = 0x1.8p23F + 127; /* adding it leaves a biased exponent in the low bits */
    x = maximum(splat(-87), x);
    vector shifted = x * 1.44269504F + rounder, power = shifted - rounder;
    vector r = x - power * 0.693359375F + power * 2.12194440e-4F; /* ln 2 in two parts */
    vector series =
        ((((8.3125249e-3F * r + 4.1890113e-2F) * r + 0.16667114F) * r + 0.49999232F) * r + 1) * r + 1;
    typedef uint32_t bits __attribute__((vector_size(sizeof(vector))));
    return series * (vector)((bits)shifted << 23);
}

INLINE vector elu(vector x)
{
    return choose(x > 0, x, exp_negative(x) - 1);
}

INLINE vector sigmoid(vector x)
{
    vector small = exp_negative(minimum(-x, x));
    return choose(x > 0, splat(1), small) / (1 + small);
}

INLINE vector hyperbolic_tangent(vector x)
{
    return 2 * sigmoid(2 * x) - 1;
}
