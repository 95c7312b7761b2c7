/* One explicit Euler step of the Aliev-Panfilov equations (Eqs. 24-25). */
#include "kernel/tissue.h"

#include "kernel/vector.h"

enum { WINDOW = LANES == 8 ? 16 : 32 };

/* The values of `window` that the lowest bits of `weights` point to. */
INLINE vector pick(const float *window, const float *weights)
{
#if LANES == 16
    return _mm512_permutex2var_ps(load(window), (__m512i)load(weights), load(window + LANES));
#elif LANES == 8
    __m256i places = (__m256i)load(weights);
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(load(window), places),
                            _mm256_permutevar8x32_ps(load(window + LANES), places),
                            (__m256)_mm256_slli_epi32(places, 28));
#else
    vector picked = {0};
    UNROLL
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t bits = 0;
        memcpy(&bits, weights + lane, sizeof bits);
        picked[lane] = window[bits % WINDOW];
    }
    return picked;
#endif
}

/* Differences keep a uniform voltage exactly uniform, however the weights are rounded. */
INLINE vector flow(const tk_tissue *tissue, size_t column, vector voltage)
{
    const float *weights = tissue->weights + column * LANES;
    return load(weights) * (pick(tissue->voltage + tissue->windows[column], weights) - voltage);
}

static void step(const tk_tissue *tissue, size_t first_slice, size_t end_slice)
{
    /* A copy, which no store can alias. */
    const tk_tissue in = *tissue;
    size_t column = in.columns[first_slice];
    for (size_t slice = first_slice; slice < end_slice; slice++) {
        size_t node = slice * LANES;
        vector u = load(in.voltage + node), v = load(in.recovery + node), inflow = load(in.current + node);
        /* Two sums, since one would wait on itself. */
        vector more = {0};
        size_t end = in.columns[slice + 1];
        for (; column + 1 < end; column += 2) {
            inflow += flow(&in, column, u);
            more += flow(&in, column + 1, u);
        }
        if (column < end)
            inflow += flow(&in, column++, u);
        inflow += more;
        vector du = inflow + u * (in.k * (u - in.a) * (1 - u) - v);
        vector dv = (in.e0 + in.mu1 * v / (u + in.mu2)) * (in.k * u * (in.a + 1 - u) - v);
        store(in.next + node, u + in.time_step * du);
        store(in.recovery + node, v + in.time_step * dv);
    }
}

const tk_tissue_kernels TK_VARIANT(tk_tissue) = {LANES, WINDOW, step};
