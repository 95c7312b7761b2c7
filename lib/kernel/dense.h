/* Kernels on matrices: products whose operands need no packing, and transposition. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The columns of B that a product works through at a time. B is read fastest with this as its stride. */
enum { TK_PANEL = 64 };

/* C = A B + bias + addend. An element's sum runs in the same order whatever the sizes are. */
typedef struct {
    size_t rows, columns, depth;
    const float *a;
    size_t a_row_stride, a_depth_stride;
    const float *b; /* [depth][columns] */
    size_t b_stride;
    float *c;
    size_t c_stride;
    const float *bias;   /* [columns], or NULL */
    const float *addend; /* laid out as C, and may be C; or NULL */
    bool rectify;        /* applies ReLU to the result */
    const float *gate;   /* laid out as C: the result is 0 where this is not positive; or NULL */
} tk_matrix_product;

/* target[column][row] = source[row][column]. */
typedef struct {
    size_t rows, columns;
    const float *source;
    size_t source_stride;
    float *target;
    size_t target_stride;
    const int32_t *source_rows, *target_rows; /* where each row lies, or NULL for in order */
    size_t padding;                           /* zeros to write after each row of the target */
} tk_transposition;

typedef struct {
    void (*multiply)(const tk_matrix_product *product);
    void (*transpose)(const tk_transposition *transposition);
    /* sums = the sum of factors[row] x that row, in double precision. If `split`, a row is `width` values and
     * then `width` corrections to them. */
    void (*sum_rows)(double *sums, const double *factors, const float *matrix, size_t rows, size_t width,
                     bool split);
} tk_dense_kernels;

extern const tk_dense_kernels tk_dense_baseline, tk_dense_avx2, tk_dense_avx512;
