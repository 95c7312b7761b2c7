/* The end of each sequence. */
#include "nn/sequence.h"

typedef struct {
    tk_operation base;
    size_t whole, kept; /* values in a sequence, before and after */
} newest;

static void forward(tk_operation *base)
{
    const newest *op = (newest *)base;
    for (size_t sequence = 0; sequence < tk_tensor_length(base->output) / op->kept; sequence++)
        base->tape->array->combine(base->output->value + sequence * op->kept,
                                   base->inputs[0]->value + (sequence + 1) * op->whole - op->kept, 1, false,
                                   op->kept);
}

static void backward(tk_operation *base)
{
    const newest *op = (newest *)base;
    tk_gradient_open(base->inputs[0]);
    for (size_t sequence = 0; sequence < tk_tensor_length(base->output) / op->kept; sequence++)
        base->tape->array->combine(base->inputs[0]->gradient + (sequence + 1) * op->whole - op->kept,
                                   base->output->gradient + sequence * op->kept, 1, true, op->kept);
}

tk_tensor *tk_newest(tk_tape *tape, tk_tensor *x, size_t length, size_t count)
{
    static const tk_operation_kind kind = {sizeof(newest), NULL, forward, backward};
    if (count == length)
        return x;
    tk_tensor *y = tk_tape_tensor(tape, x->rows / length * count, x->columns, TK_TRANSIENT);
    newest op = {{&kind, .inputs = {x}, .output = y}, length * x->columns, count * x->columns};
    return tk_tape_append(tape, &op.base);
}
