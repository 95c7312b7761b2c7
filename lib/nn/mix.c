/* A weighted sum of two tensors. */
#include "nn/sequence.h"

typedef struct {
    tk_operation base;
    float factors[2];
} mixture;

static void forward(tk_operation *op)
{
    for (size_t i = 0; i < 2 && op->inputs[i]; i++)
        op->tape->array->combine(op->output->value, op->inputs[i]->value, ((mixture *)op)->factors[i], i > 0,
                                 tk_tensor_length(op->output));
}

static void backward(tk_operation *op)
{
    for (size_t i = 0; i < 2 && op->inputs[i]; i++)
        if (op->inputs[i]->gradient)
            op->tape->array->combine(op->inputs[i]->gradient, op->output->gradient,
                                     ((mixture *)op)->factors[i], tk_gradient_accumulates(op->inputs[i]),
                                     tk_tensor_length(op->output));
}

tk_tensor *tk_mix(tk_tape *tape, double a, tk_tensor *x, double b, tk_tensor *y)
{
    static const tk_operation_kind kind = {sizeof(mixture), NULL, forward, backward};
    mixture op = {
        {&kind, .inputs = {x, y}, .output = tk_tape_tensor(tape, x->rows, x->columns, TK_TRANSIENT)},
        {(float)a, (float)b}};
    return tk_tape_append(tape, &op.base);
}
