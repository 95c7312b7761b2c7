/* Maps of a stream's past that are fitted in closed form. They have no gradient. */
#pragma once

#include "nn/tape.h"

enum { TK_MOST_LAGS = 64 };

/* Ascending distances into the past; 0 is the newest row. */
typedef struct {
    size_t count;
    size_t items[TK_MOST_LAGS];
} tk_lags;

/* The rows that the lags span. */
static inline size_t tk_reach(const tk_lags *lags)
{
    return lags->items[lags->count - 1] + 1;
}

/* A stream's latest `length` rows, in a ring that tk_ring_row() reads. */
tk_tensor *tk_ring(tk_tape *tape, tk_tensor *x, size_t length);

static inline float *tk_ring_row(const tk_tape *tape, const tk_tensor *ring, size_t lag)
{
    return ring->value + (tape->seen % ring->rows + ring->rows - lag) % ring->rows * ring->columns;
}

/* One row: `width` columns, from `first` on, of the stream x at each lag. */
tk_tensor *tk_delays(tk_tape *tape, tk_tensor *x, const tk_lags *lags, size_t first, size_t width);

typedef enum {
    TK_GAUSSIAN, /* exp(-d) */
    TK_MATERN,   /* (1 + s) exp(-s), with s = sqrt(3 d): rougher, so it follows steep fronts better */
} tk_kernel_shape;

double tk_kernel_value(tk_kernel_shape shape, double distance);

/* The coefficients of a kernel regression are large and cancel, so it runs in double precision, and each is
 * stored as a float and the float that is left over. */
typedef struct {
    tk_lags lags;
    tk_kernel_shape shape;
    tk_tensor *centres;      /* [feature][centre], in order of time */
    tk_tensor *metric;       /* [feature]: the weights in a squared distance */
    tk_tensor *coefficients; /* [centre][2][output] */
    tk_tensor *addend;       /* [output] */
} tk_kernel_parts;

/* addend + the sum over centres j of kernel(d) coefficients[j], where d sums, over the lags, the squared
 * distance between the stream x at that lag and centre j - lag. */
tk_tensor *tk_kernel_regression(tk_tape *tape, tk_tensor *x, const tk_kernel_parts *parts);
