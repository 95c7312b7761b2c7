/* Matrix products in register tiles, and transposition. */
#include "kernel/dense.h"

#include "kernel/lanes.h"

enum { MOST_ROWS = 8, MOST_VECTORS = REGISTERS / 8 };

/* Computes `rows` x `vectors` of C; each vector holds `width` columns. */
INLINE void multiply_tile(const tk_matrix_product *p, size_t row, size_t column, size_t rows, size_t vectors,
                          size_t width)
{
    vector sums[MOST_ROWS][MOST_VECTORS], b[MOST_VECTORS];
    const size_t corner = row * p->c_stride + column, c_stride = p->c_stride;
    UNROLL
    for (size_t v = 0; v < vectors; v++) {
        vector bias = p->bias ? load_some(p->bias + column + v * LANES, width) : splat(0);
        UNROLL
        for (size_t r = 0; r < rows; r++)
            sums[r][v] = bias;
    }

    const float *a_at = p->a + row * p->a_row_stride, *b_at = p->b + column;
    for (size_t k = 0; k < p->depth; k++) {
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            b[v] = load_some(b_at + k * p->b_stride + v * LANES, width);
        UNROLL
        for (size_t r = 0; r < rows; r++) {
            vector a = splat(a_at[k * p->a_depth_stride + r * p->a_row_stride]);
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] += a * b[v];
        }
    }

    const float *addend = p->addend, *gate = p->gate;
    float *c = p->c;
    const bool rectify = p->rectify;
    UNROLL
    for (size_t r = 0; r < rows; r++) {
        UNROLL
        for (size_t v = 0; v < vectors; v++) {
            size_t at = corner + r * c_stride + v * LANES;
            vector sum = addend ? sums[r][v] + load_some(addend + at, width) : sums[r][v];
            if (gate)
                sum = choose(load_some(gate + at, width) > 0, sum, splat(0));
            store_some(c + at, rectify ? maximum(splat(0), sum) : sum, width);
        }
    }
}

INLINE void multiply_columns(const tk_matrix_product *p, size_t column, size_t vectors, size_t width)
{
    const size_t tall = vectors == MOST_VECTORS ? 6 : MOST_ROWS;
    size_t row = 0;
    for (; row + tall <= p->rows; row += tall)
        multiply_tile(p, row, column, tall, vectors, width);
    for (; row + 4 <= p->rows; row += 4)
        multiply_tile(p, row, column, 4, vectors, width);
    for (; row + 2 <= p->rows; row += 2)
        multiply_tile(p, row, column, 2, vectors, width);
    if (row < p->rows)
        multiply_tile(p, row, column, 1, vectors, width);
}

static void multiply(const tk_matrix_product *p)
{
    size_t column = 0;
    for (; column + (size_t)MOST_VECTORS * LANES <= p->columns; column += (size_t)MOST_VECTORS * LANES)
        multiply_columns(p, column, MOST_VECTORS, LANES);
#if REGISTERS > 16
    for (; column + (size_t)2 * LANES <= p->columns; column += (size_t)2 * LANES)
        multiply_columns(p, column, 2, LANES);
#endif
    for (; column < p->columns; column += LANES)
        multiply_columns(p, column, 1, p->columns - column);
}

static void transpose(const tk_transposition *t)
{
    const size_t length = t->rows + t->padding;
    for (size_t column = 0; column < t->columns; column += LANES)
        for (size_t row = 0; row < length; row += LANES) {
            vector square[LANES];
            UNROLL
            for (size_t i = 0; i < LANES; i++) {
                square[i] = splat(0);
                if (row + i < t->rows) {
                    size_t from = t->source_rows ? (size_t)t->source_rows[row + i] : row + i;
                    square[i] = load_some(t->source + from * t->source_stride + column, t->columns - column);
                }
            }
            transpose_square(square);
            UNROLL
            for (size_t i = 0; i < LANES; i++)
                if (column + i < t->columns) {
                    size_t to = t->target_rows ? (size_t)t->target_rows[column + i] : column + i;
                    store_some(t->target + to * t->target_stride + row, square[i], length - row);
                }
        }
}

/* Plain loops, which the compiler widens and converts for each instruction set. */
INLINE void add_some_rows(double *restrict sums, const double *factors, const float *matrix, size_t rows,
                          size_t width, bool split)
{
    const size_t stride = split ? 2 * width : width;
    for (size_t i = 0; i < width; i++) {
        double sum = sums[i];
        float correction = 0;
        UNROLL
        for (size_t r = 0; r < rows; r++) {
            sum += factors[r] * matrix[r * stride + i];
            if (split)
                correction += (float)factors[r] * matrix[r * stride + width + i];
        }
        sums[i] = split ? sum + correction : sum;
    }
}

static void sum_rows(double *sums, const double *factors, const float *matrix, size_t rows, size_t width,
                     bool split)
{
    const size_t stride = split ? 2 * width : width;
    memset(sums, 0, width * sizeof *sums);
    size_t row = 0;
    for (; split && row + 4 <= rows; row += 4)
        add_some_rows(sums, factors + row, matrix + row * stride, 4, width, true);
    for (; !split && row + 4 <= rows; row += 4)
        add_some_rows(sums, factors + row, matrix + row * stride, 4, width, false);
    for (; row < rows; row++)
        add_some_rows(sums, factors + row, matrix + row * stride, 1, width, split);
}

const tk_dense_kernels TK_VARIANT(tk_dense) = {multiply, transpose, sum_rows};
