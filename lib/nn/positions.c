/* Sinusoidal positions, counted from the start of the window (Eq. 15). */
#include "nn/sequence.h"

#include <math.h>

typedef struct {
    tk_operation base;
    tk_tensor *table; /* [position][feature] */
    bool filled;
} positions;

static void prepare(tk_operation *base)
{
    positions *op = (positions *)base;
    const size_t length = op->table->rows, width = op->table->columns;
    for (size_t feature = 0; feature < width && !op->filled; feature++) {
        double rate = pow(10000, -(double)(feature - feature % 2) / (double)width);
        for (size_t position = 0; position < length; position++)
            op->table->value[position * width + feature] =
                (float)(feature % 2 ? cos(rate * (double)position) : sin(rate * (double)position));
    }
    op->filled = true;
}

static void forward_sequence(const void *job, tk_chunk chunk)
{
    const positions *op = job;
    const size_t length = chunk.end - chunk.begin;
    float *y = op->base.output->value + chunk.begin;
    op->base.tape->array->combine(y, op->base.inputs[0]->value + chunk.begin, 1, false, length);
    op->base.tape->array->combine(y, op->table->value, 1, true, length);
}

static void forward(tk_operation *op)
{
    tk_parallel_for(&op->tape->context, tk_tensor_length(op->output),
                    tk_tensor_length(((positions *)op)->table), forward_sequence, op);
}

static void backward(tk_operation *op)
{
    tk_tensor *x = op->inputs[0];
    op->tape->array->combine(x->gradient, op->output->gradient, 1, tk_gradient_accumulates(x),
                             tk_tensor_length(x));
}

tk_tensor *tk_add_positions(tk_tape *tape, tk_tensor *x, size_t length)
{
    static const tk_operation_kind kind = {sizeof(positions), prepare, forward, backward};
    positions op = {
        .base = {&kind, .inputs = {x}, .output = tk_tape_tensor(tape, x->rows, x->columns, TK_TRANSIENT)}};
    op.table = tk_tape_tensor(tape, length, x->columns, TK_LASTING);
    return tk_tape_append(tape, &op.base);
}
