/* A stream's memory of its latest rows. */
#include "nn/sequence.h"

#include <string.h>

static void forward(tk_operation *op)
{
    const size_t width = op->output->columns, kept = tk_tensor_length(op->output) - width;
    memmove(op->output->value, op->output->value + width, kept * sizeof(float));
    memcpy(op->output->value + kept, op->inputs[0]->value, width * sizeof(float));
}

tk_tensor *tk_history(tk_tape *tape, tk_tensor *x, size_t length)
{
    static const tk_operation_kind kind = {sizeof(tk_operation), NULL, forward, NULL};
    return tk_tape_append(
        tape,
        &(tk_operation){&kind, .inputs = {x}, .output = tk_tape_tensor(tape, length, x->columns, TK_STATE)});
}
