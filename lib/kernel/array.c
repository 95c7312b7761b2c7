/* Elementwise work, reductions, layer normalization and softmax. */
#include "kernel/array.h"

#include "kernel/each.h"

#include <math.h>

static void combine(float *target, const float *source, float scale, bool accumulate, size_t length)
{
    if (accumulate)
        FOR_VECTORS(length, PUT(target, GET(target) + scale * GET(source)));
    else
        FOR_VECTORS(length, PUT(target, scale * GET(source)));
}

/* 0 where b is missing. */
INLINE vector difference(vector a, vector b)
{
    return choose(b == b, a - b, splat(0)); // NOLINT(misc-redundant-expression)
}

static void scale_difference(float *target, const float *a, const float *b, bool sign_only, float scale,
                             bool accumulate, size_t length)
{
    FOR_VECTORS(length, {
        vector gap = b ? difference(GET(a), GET(b)) : GET(a);
        vector change =
            sign_only ? choose(gap > 0, splat(scale), choose(gap < 0, splat(-scale), splat(0))) : scale * gap;
        PUT(target, accumulate ? GET(target) + change : change);
    });
}

static void add_rows(float *target, const float *source, size_t rows, size_t stride, size_t length)
{
    size_t row = 0;
    for (; row + 4 <= rows; row += 4) {
        const float *a = source + row * stride, *b = a + stride, *c = b + stride, *d = c + stride;
        FOR_VECTORS(length, PUT(target, GET(target) + GET(a) + GET(b) + GET(c) + GET(d)));
    }
    for (; row < rows; row++)
        combine(target, source + row * stride, 1, true, length);
}

static void standardize(float *target, const float *source, const float *offset, const float *scale,
                        size_t length)
{
    FOR_VECTORS(length, PUT(target, (GET(source) - GET(offset)) / GET(scale)));
}

static void restore(float *target, const float *source, const float *offset, const float *scale,
                    size_t length)
{
    FOR_VECTORS(length, PUT(target, GET(source) * GET(scale) + GET(offset)));
}

static bool all_finite(const float *values, size_t length)
{
    integers poison = {0}; /* 0 x infinity and 0 x NaN are NaN */
    FOR_VECTORS(length, poison |= (integers)(GET(values) * 0));
    return sum_lanes((vector)poison) == 0;
}

static double distance(const float *a, const float *b, bool squared, size_t length)
{
    const size_t piece = 1024; /* few enough terms per lane for a float sum */
    double total = 0;
    for (size_t start = 0; start < length; start += piece) {
        size_t count = length - start < piece ? length - start : piece;
        vector sum = {0};
        FOR_VECTORS(count, vector gap = b ? difference(GET(a + start), GET(b + start)) : GET(a + start);
                    sum += squared ? gap * gap : maximum(-gap, gap));
        total += sum_lanes(sum);
    }
    return total;
}

static void adam(const tk_adam_step *step, float *weights, const float *gradient, float *mean, float *square,
                 size_t length)
{
    const tk_adam_step s = *step;
    FOR_VECTORS(length, {
        vector g = GET(gradient) * s.gradient_scale;
        vector m = s.beta1 * GET(mean) + (1 - s.beta1) * g, v = s.beta2 * GET(square) + (1 - s.beta2) * g * g;
        PUT(mean, m);
        PUT(square, v);
        PUT(weights, GET(weights) * s.keep - s.step_size * m / (square_root(v) * s.root_factor + s.epsilon));
    });
}

typedef struct {
    float mean, inverse_deviation;
} moments;

INLINE moments row_moments(const float *x, size_t width)
{
    vector sum = {0}, squares = {0};
    FOR_VECTORS(width, sum += GET(x));
    float mean = sum_lanes(sum) / (float)width;
    FOR_VECTORS(width, {
        vector gap = choose(lane_numbers() < (int32_t)some, GET(x) - mean, splat(0));
        squares += gap * gap;
    });
    return (moments){mean, 1 / sqrtf(sum_lanes(squares) / (float)width + 1e-5F)};
}

/* A row's moments are one long chain of dependent steps, so those of several rows are started together. */
enum { ROWS_TOGETHER = 16 };

INLINE void next_moments(moments *group, const float *x, size_t row, size_t rows, size_t width)
{
    for (size_t i = 0; row % ROWS_TOGETHER == 0 && i < ROWS_TOGETHER && row + i < rows; i++)
        group[i] = row_moments(x + i * width, width);
}

static void normalize(float *y, const float *x, const float *gain, const float *bias, size_t rows,
                      size_t width)
{
    moments group[ROWS_TOGETHER] = {0};
    for (size_t row = 0; row < rows; row++, x += width, y += width) {
        next_moments(group, x, row, rows, width);
        moments m = group[row % ROWS_TOGETHER];
        FOR_VECTORS(width, PUT(y, (GET(x) - m.mean) * m.inverse_deviation * GET(gain) + GET(bias)));
    }
}

static void normalize_backward(float *dx, bool accumulate, float *sums, const float *dy, const float *x,
                               const float *gain, size_t rows, size_t width)
{
    moments group[ROWS_TOGETHER] = {0};
    for (size_t row = 0; row < rows; row++, x += width, dy += width, dx += width) {
        next_moments(group, x, row, rows, width);
        moments m = group[row % ROWS_TOGETHER];
        vector plain = {0}, along = {0};
        FOR_VECTORS(width, {
            vector unit = (GET(x) - m.mean) * m.inverse_deviation, g = GET(dy);
            PUT(sums, GET(sums) + g * unit);
            PUT(sums + width, GET(sums + width) + g);
            plain += g * GET(gain);
            along += g * GET(gain) * unit;
        });
        float mean_plain = sum_lanes(plain) / (float)width, mean_along = sum_lanes(along) / (float)width;
        FOR_VECTORS(width, {
            vector unit = (GET(x) - m.mean) * m.inverse_deviation;
            vector change = (GET(dy) * GET(gain) - mean_plain - unit * mean_along) * m.inverse_deviation;
            PUT(dx, accumulate ? GET(dx) + change : change);
        });
    }
}

static void softmax(const tk_score_block *block, float *scores)
{
    const tk_score_block b = *block;
    for (size_t query = 0; query < b.queries; query += LANES) {
        float *column = scores + query;
        integers newest = lane_numbers() + (int32_t)(query + b.newest), gone = newest - (int32_t)b.band;
        vector largest = splat(-INFINITY), sum = {0};
        for (size_t key = 0; key < b.keys; key++) {
            integers seen = ((int32_t)key <= newest) & ((int32_t)key > gone);
            vector score = choose(seen, load(column + key * b.queries), splat(-INFINITY));
            store(column + key * b.queries, score);
            largest = maximum(largest, score);
        }
        for (size_t key = 0; key < b.keys; key++) {
            vector score = load(column + key * b.queries);
            vector weight = choose(score == -INFINITY, splat(0), exp_negative((score - largest) * b.scale));
            store(column + key * b.queries, weight);
            sum += weight;
        }
        vector share = 1 / sum;
        for (size_t key = 0; key < b.keys; key++)
            store(column + key * b.queries, load(column + key * b.queries) * share);
    }
}

static void softmax_backward(const tk_score_block *block, float *gradient, const float *probabilities)
{
    const tk_score_block b = *block;
    for (size_t query = 0; query < b.queries; query += LANES) {
        vector expected = {0};
        for (size_t at = query; at < b.keys * b.queries; at += b.queries)
            expected += load(probabilities + at) * load(gradient + at);
        for (size_t at = query; at < b.keys * b.queries; at += b.queries)
            store(gradient + at, load(probabilities + at) * (load(gradient + at) - expected) * b.scale);
    }
}

static void turn(float *target, const float *source, const float *angles, float direction, bool accumulate,
                 size_t heads, size_t half)
{
    for (size_t head = 0; head < heads; head++, target += 2 * half, source += 2 * half)
        FOR_VECTORS(half, {
            vector a = GET(source), b = GET(source + half), cosine = GET(angles),
                   sine = direction * GET(angles + half);
            PUT(target, a * cosine - b * sine + (accumulate ? GET(target) : splat(0)));
            PUT(target + half, a * sine + b * cosine + (accumulate ? GET(target + half) : splat(0)));
        });
}

static void lstm_cell(float *hidden, float *cell, float *gates, const float *previous, size_t width)
{
    float *input = gates, *forget = input + width, *candidate = forget + width, *output = candidate + width;
    FOR_VECTORS(width, {
        vector i = sigmoid(GET(input)), f = sigmoid(GET(forget)), g = hyperbolic_tangent(GET(candidate)),
               o = sigmoid(GET(output));
        vector c = previous ? f * GET(previous) + i * g : i * g;
        PUT(input, i), PUT(forget, f), PUT(candidate, g), PUT(output, o);
        PUT(cell, c);
        PUT(hidden, o * hyperbolic_tangent(c));
    });
}

static void lstm_cell_backward(float *gates, float *d_cell, const float *d_hidden, const float *cell,
                               const float *previous, size_t width)
{
    float *input = gates, *forget = input + width, *candidate = forget + width, *output = candidate + width;
    FOR_VECTORS(width, {
        vector i = GET(input), f = GET(forget), g = GET(candidate), o = GET(output),
               shown = hyperbolic_tangent(GET(cell));
        vector dc = GET(d_cell) + GET(d_hidden) * o * (1 - shown * shown);
        PUT(input, dc * g * i * (1 - i));
        PUT(forget, previous ? dc * GET(previous) * f * (1 - f) : splat(0));
        PUT(candidate, dc * i * (1 - g * g));
        PUT(output, GET(d_hidden) * shown * o * (1 - o));
        PUT(d_cell, dc * f);
    });
}

static void integrate(float *next, const float *state, const float *change, const float *flux, float rate,
                      float low, float high, size_t length)
{

    FOR_VECTORS(
        length,
        PUT(next, minimum(splat(high), maximum(splat(low), GET(state) + rate * (flux ? GET(change) + GET(flux)
                                                                                     : GET(change))))));
}

static void relax(float *next, const float *state, const float *target, const float *gate, float rate,
                  size_t length)
{
    FOR_VECTORS(length, {
        vector moved = GET(state) + rate * sigmoid(GET(gate)) * (GET(target) - GET(state));
        PUT(next, minimum(splat(100), maximum(splat(-100), moved)));
    });
}

static void relax_backward(float *d_state, float *d_target, float *d_gate, const float *state,
                           const float *target, const float *gate, float rate, size_t length)
{
    FOR_VECTORS(length, {
        vector open = sigmoid(GET(gate)), passed = rate * open * GET(d_state);
        PUT(d_target, passed);
        PUT(d_gate, passed * (1 - open) * (GET(target) - GET(state)));
        PUT(d_state, GET(d_state) - passed);
    });
}

const tk_array_kernels TK_VARIANT(tk_array) = {
    .combine = combine,
    .scale_difference = scale_difference,
    .add_rows = add_rows,
    .standardize = standardize,
    .restore = restore,
    .all_finite = all_finite,
    .distance = distance,
    .adam = adam,
    .normalize = normalize,
    .normalize_backward = normalize_backward,
    .softmax = softmax,
    .softmax_backward = softmax_backward,
    .turn = turn,

    .lstm_cell = lstm_cell,
    .lstm_cell_backward = lstm_cell_backward,
    .integrate = integrate,
    .relax = relax,
    .relax_backward = relax_backward,
};
