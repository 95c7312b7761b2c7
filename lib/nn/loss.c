/* The losses, each a weighted sum of one term per row (Eqs. 11-13 and 21). */
#include "nn/sequence.h"

#include <math.h>

enum { CHUNK_VALUES = 1 << 14 };
enum { PREDICTION, TARGET, ROW_WEIGHTS };

typedef struct {
    tk_operation base;
    tk_loss kind;
    double floor;
    size_t grain;
    float *slopes; /* [row]: the factor in its gradient */
    double *sums;  /* [chunk] */
    bool accumulates;
} loss;

static const float *row_of(const tk_tensor *tensor, size_t row)
{
    return tensor ? tensor->value + row * tensor->columns : NULL;
}

static void forward_rows(const void *job, tk_chunk chunk)
{
    const loss *op = job;
    const tk_array_kernels *array = op->base.tape->array;
    const size_t width = op->base.inputs[PREDICTION]->columns;
    double sum = 0;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        const double weight = op->base.inputs[ROW_WEIGHTS]->value[row];
        const double mean = weight == 0 ? 0
                                        : array->distance(row_of(op->base.inputs[PREDICTION], row),
                                                          row_of(op->base.inputs[TARGET], row),
                                                          op->kind != TK_LOSS_ABSOLUTE, width) /
                                              (double)width;
        const double term = op->kind == TK_LOSS_ROOT ? sqrt(mean + op->floor) : mean;
        sum += weight * term;
        op->slopes[row] = (float)(weight / (double)width *
                                  (op->kind == TK_LOSS_ROOT      ? 1 / term
                                   : op->kind == TK_LOSS_SQUARED ? 2
                                                                 : 1));
    }
    op->sums[chunk.index] = sum;
}

static void forward(tk_operation *base)
{
    const loss *op = (loss *)base;
    const size_t rows = base->inputs[PREDICTION]->rows;
    tk_parallel_for(&base->tape->context, rows, op->grain, forward_rows, op);
    for (size_t chunk = 0; chunk < tk_divide_up(rows, op->grain); chunk++)
        base->tape->loss += op->sums[chunk];
}

static void backward_rows(const void *job, tk_chunk chunk)
{
    const loss *op = job;
    const tk_tensor *prediction = op->base.inputs[PREDICTION];
    for (size_t row = chunk.begin; row < chunk.end; row++)
        op->base.tape->array->scale_difference(prediction->gradient + row * prediction->columns,
                                               row_of(prediction, row), row_of(op->base.inputs[TARGET], row),
                                               op->kind == TK_LOSS_ABSOLUTE, op->slopes[row], op->accumulates,
                                               prediction->columns);
}

static void backward(tk_operation *base)
{
    loss *op = (loss *)base;
    op->accumulates = tk_gradient_accumulates(base->inputs[PREDICTION]);
    tk_parallel_for(&base->tape->context, base->inputs[PREDICTION]->rows, op->grain, backward_rows, op);
}

tk_tensor *tk_error(tk_tape *tape, tk_tensor *prediction, tk_tensor *target, tk_loss kind, double floor)
{
    static const tk_operation_kind operation = {sizeof(loss), NULL, forward, backward};
    tk_tensor *row_weights = tk_tape_tensor(tape, prediction->rows, 1, TK_LASTING);
    loss op = {{&operation, .inputs = {prediction, target, row_weights}},
               kind,
               floor,
               .grain = tk_grain(prediction->rows, tk_divide_up(CHUNK_VALUES, prediction->columns))};
    op.slopes = tk_arena_allocate(&tape->arena, prediction->rows, sizeof *op.slopes);
    op.sums = tk_arena_allocate(&tape->arena, tk_divide_up(prediction->rows, op.grain), sizeof *op.sums);
    tk_tape_append(tape, &op.base);
    return row_weights;
}
