/* Kernel regression on delay coordinates. Each row's distances to the centres are kept for later steps, so a
 * step measures one row and not one per lag. Rows of doubles travel in tensors of twice as many floats. */
#include "nn/delays.h"

#include <math.h>
#include <string.h>

enum { CHUNK_VALUES = 1 << 16 };

double tk_kernel_value(tk_kernel_shape shape, double distance)
{
    if (shape == TK_GAUSSIAN)
        return exp(-distance);
    double s = sqrt(3 * fabs(distance)); /* rounding can leave it just below 0 */
    return (1 + s) * exp(-s);
}

/* A weighted sum of a matrix's rows, with a partial sum from each chunk of them. */
typedef struct row_sum {
    tk_operation base;
    tk_kernel_parts parts;
    const tk_tensor *matrix;
    size_t width, grain;
    double (*factor)(const struct row_sum *op, size_t row);
    double *factors, *partials;
    double *norms;                    /* of the centres */
    const double *past[TK_MOST_LAGS]; /* the distances at each lag */
} row_sum;

static void sum_chunk(const void *job, tk_chunk chunk)
{
    const row_sum *op = job;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        op->factors[row] = op->factor(op, row);
    op->base.tape->dense->sum_rows(op->partials + chunk.index * op->width, op->factors + chunk.begin,
                                   op->matrix->value + chunk.begin * op->matrix->columns,
                                   chunk.end - chunk.begin, op->width, op->matrix->columns > op->width);
}

static const double *sum_rows(const row_sum *op)
{
    tk_parallel_for(&op->base.tape->context, op->matrix->rows, op->grain, sum_chunk, op);
    for (size_t chunk = 1; chunk < tk_divide_up(op->matrix->rows, op->grain); chunk++)
        for (size_t i = 0; i < op->width; i++)
            op->partials[i] += op->partials[chunk * op->width + i];
    return op->partials;
}

static void find_norms(tk_operation *base)
{
    const row_sum *op = (row_sum *)base;
    memset(op->norms, 0, op->width * sizeof(double));
    for (size_t feature = 0; feature < op->matrix->rows; feature++)
        for (size_t centre = 0; centre < op->width; centre++) {
            double value = op->matrix->value[feature * op->width + centre];
            op->norms[centre] += op->parts.metric->value[feature] * value * value;
        }
}

static double weighted_feature(const row_sum *op, size_t feature)
{
    return (double)op->parts.metric->value[feature] * op->base.inputs[0]->value[feature];
}

static void measure(tk_operation *base)
{
    const row_sum *op = (row_sum *)base;
    const double *products = sum_rows(op);
    double own = 0, *distances = (void *)base->output->value;
    for (size_t feature = 0; feature < op->matrix->rows; feature++)
        own += op->factors[feature] * base->inputs[0]->value[feature];
    for (size_t centre = 0; centre < op->width; centre++)
        distances[centre] = own + op->norms[centre] - 2 * products[centre];
}

static double observable(const row_sum *op, size_t centre)
{
    const tk_lags *lags = &op->parts.lags;
    double distance = 0;
    for (size_t i = 0; i < lags->count && lags->items[i] <= centre; i++)
        distance += op->past[i][centre - lags->items[i]];
    return tk_kernel_value(op->parts.shape, distance);
}

static void predict(tk_operation *base)
{
    row_sum *op = (row_sum *)base;
    for (size_t i = 0; i < op->parts.lags.count; i++)
        op->past[i] = (void *)tk_ring_row(base->tape, base->inputs[0], op->parts.lags.items[i]);
    const double *sums = sum_rows(op);
    for (size_t i = 0; i < op->width; i++)
        base->output->value[i] = (float)(sums[i] + op->parts.addend->value[i]);
}

static tk_tensor *append(tk_tape *tape, row_sum *op, size_t columns)
{
    op->base.output = tk_tape_tensor(tape, 1, columns, TK_TRANSIENT);
    op->grain = tk_grain(op->matrix->rows, tk_divide_up(CHUNK_VALUES, op->width));
    op->factors = tk_arena_allocate(&tape->arena, op->matrix->rows, sizeof(double));
    op->partials = tk_arena_allocate(&tape->arena, tk_divide_up(op->matrix->rows, op->grain) * op->width,
                                     sizeof(double));
    return tk_tape_append(tape, &op->base);
}

tk_tensor *tk_kernel_regression(tk_tape *tape, tk_tensor *x, const tk_kernel_parts *parts)
{
    static const tk_operation_kind measuring = {sizeof(row_sum), find_norms, measure, NULL};
    static const tk_operation_kind predicting = {sizeof(row_sum), NULL, predict, NULL};
    const size_t count = parts->centres->columns, outputs = parts->addend->columns;
    row_sum first = {{&measuring, .inputs = {x}}, *parts, parts->centres, count, .factor = weighted_feature};
    first.norms = tk_arena_allocate(&tape->arena, count, sizeof(double));
    tk_tensor *distances = tk_ring(tape, append(tape, &first, 2 * count), tk_reach(&parts->lags));
    row_sum second = {{&predicting, .inputs = {distances, parts->addend}},
                      *parts,
                      parts->coefficients,
                      outputs,
                      .factor = observable};
    return append(tape, &second, outputs);
}
