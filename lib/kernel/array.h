/* Kernels on flat arrays, and on the rows or columns of a matrix one by one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* One AdamW update, with the bias corrections folded into the two factors. */
typedef struct {
    float gradient_scale, beta1, beta2, epsilon;
    float step_size;   /* rate / (1 - beta1^step) */
    float root_factor; /* 1 / sqrt(1 - beta2^step) */
    float keep;        /* 1 - rate x weight decay */
} tk_adam_step;

/* Attention scores as [key][query], with a multiple of 16 queries. Query q sees the keys from
 * q + newest - band + 1 to q + newest. */
typedef struct {
    size_t keys, queries, newest, band;
    float scale;
} tk_score_block;

typedef struct {
    /* target = scale x source, plus what the target held if `accumulate`. */
    void (*combine)(float *target, const float *source, float scale, bool accumulate, size_t length);
    /* The same with a - b, or its sign, as the source. b may be NULL for zeros; where it is NaN the
     * difference is 0. */
    void (*scale_difference)(float *target, const float *a, const float *b, bool sign_only, float scale,
                             bool accumulate, size_t length);
    /* target += the sum of `rows` rows that lie `stride` apart, in their order. */
    void (*add_rows)(float *target, const float *source, size_t rows, size_t stride, size_t length);
    /* target = (source - offset) / scale, and its inverse. */
    void (*standardize)(float *target, const float *source, const float *offset, const float *scale,
                        size_t length);
    void (*restore)(float *target, const float *source, const float *offset, const float *scale,
                    size_t length);
    bool (*all_finite)(const float *values, size_t length);
    /* The sum of |a - b| or of its square, with b as above. */
    double (*distance)(const float *a, const float *b, bool squared, size_t length);
    void (*adam)(const tk_adam_step *step, float *weights, const float *gradient, float *mean, float *square,
                 size_t length);

    void (*normalize)(float *y, const float *x, const float *gain, const float *bias, size_t rows,
                      size_t width);
    /* Adds to `sums`, which is the gain's gradient and then the bias's. */
    void (*normalize_backward)(float *dx, bool accumulate, float *sums, const float *dy, const float *x,
                               const float *gain, size_t rows, size_t width);

    /* Turns scores into probabilities, which are exactly 0 for the keys that a query does not see. */
    void (*softmax)(const tk_score_block *block, float *scores);
    /* Turns the gradient of the probabilities into that of the scores. */
    void (*softmax_backward)(const tk_score_block *block, float *gradient, const float *probabilities);

    /* Turns features i and i + half of each head. `angles` holds the cosines and then the sines. */
    void (*turn)(float *target, const float *source, const float *angles, float direction, bool accumulate,
                 size_t heads, size_t half);

    /* Activates the four gates in place, and writes the new state. `previous` may be `cell`, or NULL for 0.
     */
    void (*lstm_cell)(float *hidden, float *cell, float *gates, const float *previous, size_t width);
    /* Replaces the gates by their gradient, and the cell's gradient by that of the previous cell. */
    void (*lstm_cell_backward)(float *gates, float *d_cell, const float *d_hidden, const float *cell,
                               const float *previous, size_t width);

    /* next = state + rate x (change + flux), kept within `low` and `high`. `flux` may be NULL. */
    void (*integrate)(float *next, const float *state, const float *change, const float *flux, float rate,
                      float low, float high, size_t length);
    /* next = state + rate x sigmoid(gate) x (target - state), kept within 100 of 0 so that it cannot
     * overflow. */
    void (*relax)(float *next, const float *state, const float *target, const float *gate, float rate,
                  size_t length);
    /* Turns d_state from the gradient of `next` into that of `state`, and writes the other two. */
    void (*relax_backward)(float *d_state, float *d_target, float *d_gate, const float *state,
                           const float *target, const float *gate, float rate, size_t length);
} tk_array_kernels;

extern const tk_array_kernels tk_array_baseline, tk_array_avx2, tk_array_avx512;
