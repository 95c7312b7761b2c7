/* The squared error, of which every loss is made (Eqs. 11-13 and 21). */
#include "nn/sequence.h"

#include <math.h>

enum { CHUNK_VALUES = 1 << 14 };
enum { PREDICTION, TARGET, ROW_WEIGHTS };

typedef struct {
    tk_operation base;
    size_t grain;
    double floor;
    float *slopes; /* [row]: of its term, by its sum of squares */
    double *sums;  /* [chunk] */
    bool accumulates;
} squared_error;

static void forward_rows(const void *job, tk_chunk chunk)
{
    const squared_error *op = job;
    const tk_tensor *prediction = op->base.inputs[PREDICTION], *target = op->base.inputs[TARGET];
    const size_t width = prediction->columns;
    double sum = 0;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        double weight = op->base.inputs[ROW_WEIGHTS]->value[row];
        double squares = op->base.tape->array->squared_distance(
            prediction->value + row * width, target ? target->value + row * width : NULL, width);
        double root = sqrt(squares / (double)width + op->floor);
        sum += weight * (op->floor > 0 ? root : squares);
        op->slopes[row] = (float)(op->floor > 0 ? weight / (2 * root * (double)width) : weight);
    }
    op->sums[chunk.index] = sum;
}

static void forward(tk_operation *base)
{
    const squared_error *op = (squared_error *)base;
    const size_t rows = base->inputs[PREDICTION]->rows;
    tk_parallel_for(&base->tape->context, rows, op->grain, forward_rows, op);
    for (size_t chunk = 0; chunk < tk_divide_up(rows, op->grain); chunk++)
        base->tape->loss += op->sums[chunk];
}

static void backward_rows(const void *job, tk_chunk chunk)
{
    const squared_error *op = job;
    const tk_tensor *prediction = op->base.inputs[PREDICTION], *target = op->base.inputs[TARGET];
    const size_t width = prediction->columns;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        op->base.tape->array->scale_difference(
            prediction->gradient + row * width, prediction->value + row * width,
            target ? target->value + row * width : NULL, 2 * op->slopes[row], op->accumulates, width);
}

static void backward(tk_operation *base)
{
    squared_error *op = (squared_error *)base;
    op->accumulates = tk_gradient_accumulates(base->inputs[PREDICTION]);
    tk_parallel_for(&base->tape->context, base->inputs[PREDICTION]->rows, op->grain, backward_rows, op);
}

tk_tensor *tk_squared_error(tk_tape *tape, tk_tensor *prediction, tk_tensor *target, double floor)
{
    static const tk_operation_kind kind = {sizeof(squared_error), NULL, forward, backward};
    tk_tensor *row_weights = tk_tape_tensor(tape, prediction->rows, 1, TK_LASTING);
    squared_error op = {.base = {&kind, .inputs = {prediction, target, row_weights}},
                        .grain = tk_grain(prediction->rows, tk_divide_up(CHUNK_VALUES, prediction->columns))};
    op.floor = floor;
    op.slopes = tk_arena_allocate(&tape->arena, prediction->rows, sizeof *op.slopes);
    op.sums = tk_arena_allocate(&tape->arena, tk_divide_up(prediction->rows, op.grain), sizeof *op.sums);
    tk_tape_append(tape, &op.base);
    return row_weights;
}
