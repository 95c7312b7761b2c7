/* Matrix products that are large enough to repay BLIS's packing.  */
#pragma once

#include "base/context.h"

/* A strided matrix: transposing it swaps the strides. */
typedef struct {
    const void *values;
    size_t row_stride, column_stride;
} tk_operand;

/* C += scale A B, with C as [row][column]. No size is 0. */
typedef struct {
    size_t rows, columns, depth;
    tk_operand a, b;
    void *c;
    size_t c_stride;
    double scale;
} tk_large_product;

/* On the calling thread. */
void tk_multiply_floats(const tkgcn_context *context, const tk_large_product *product);

/* On the context's threads. */
void tk_multiply_doubles(const tkgcn_context *context, const tk_large_product *product);
