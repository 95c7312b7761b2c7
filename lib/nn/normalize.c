/* Layer normalization (Eqs. 19-20). */
#include "nn/sequence.h"

#include <string.h>

enum { ROW_GRAIN = 64 };
enum { X, GAIN, BIAS };

typedef struct {
    tk_operation base;
    size_t grain;
    bool x_accumulates;
} normalization;

static void forward_rows(const void *job, tk_chunk chunk)
{
    const tk_operation *op = job;
    const size_t width = op->output->columns, at = chunk.begin * width;
    op->tape->array->normalize(op->output->value + at, op->inputs[X]->value + at, op->inputs[GAIN]->value,
                               op->inputs[BIAS]->value, chunk.end - chunk.begin, width);
}

static void forward(tk_operation *op)
{
    tk_parallel_for(&op->tape->context, op->output->rows, ((normalization *)op)->grain, forward_rows, op);
}

static void backward_rows(const void *job, tk_chunk chunk)
{
    const tk_operation *op = job;
    const size_t width = op->output->columns, at = chunk.begin * width;
    float *sums = memset(op->tape->scratch + chunk.index * 2 * width, 0, 2 * width * sizeof(float));
    float *dx = op->inputs[X]->gradient ? op->inputs[X]->gradient : op->output->gradient;
    op->tape->array->normalize_backward(dx + at, ((const normalization *)job)->x_accumulates, sums,
                                        op->output->gradient + at, op->inputs[X]->value + at,
                                        op->inputs[GAIN]->value, chunk.end - chunk.begin, width);
}

static void backward(tk_operation *base)
{
    normalization *op = (normalization *)base;
    const tk_tape *tape = base->tape;
    const size_t width = base->output->columns, chunks = tk_divide_up(base->output->rows, op->grain);
    op->x_accumulates = tk_gradient_accumulates(base->inputs[X]);
    tk_parallel_for(&tape->context, base->output->rows, op->grain, backward_rows, op);
    tape->array->add_rows(base->inputs[GAIN]->gradient, tape->scratch, chunks, 2 * width, width);
    tape->array->add_rows(base->inputs[BIAS]->gradient, tape->scratch + width, chunks, 2 * width, width);
}

tk_tensor *tk_normalize(tk_tape *tape, const char *layer, tk_tensor *x)
{
    static const tk_operation_kind kind = {sizeof(normalization), NULL, forward, backward};
    tk_tensor *gain = tk_tape_weight(tape, layer, "gain", (tk_weight_form){1, x->columns, .size = 1});
    tk_tensor *bias = tk_tape_weight(tape, layer, "bias", (tk_weight_form){1, x->columns, .size = 0});
    normalization op = {.base = {&kind, .inputs = {x, gain, bias},
                                 .output = tk_tape_tensor(tape, x->rows, x->columns, TK_TRANSIENT)},
                        .grain = tk_grain(x->rows, ROW_GRAIN)};
    tk_tape_need_scratch(tape, tk_divide_up(x->rows, op.grain) * 2 * x->columns);
    return tk_tape_append(tape, &op.base);
}
