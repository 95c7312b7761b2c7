/* Delay coordinates. */
#include "nn/delays.h"

#include <string.h>

static void keep_row(tk_operation *op)
{
    memcpy(tk_ring_row(op->tape, op->output, 0), op->inputs[0]->value, op->output->columns * sizeof(float));
}

tk_tensor *tk_ring(tk_tape *tape, tk_tensor *x, size_t length)
{
    static const tk_operation_kind kind = {sizeof(tk_operation), NULL, keep_row, NULL};
    tk_tensor *ring = tk_tape_tensor(tape, length, x->columns, TK_STATE);
    return tk_tape_append(tape, &(tk_operation){&kind, .inputs = {x}, .output = ring});
}

typedef struct {
    tk_operation base;
    tk_lags lags;
    size_t first;
} delays;

static void gather(tk_operation *base)
{
    const tk_lags *lags = &((delays *)base)->lags;
    const size_t width = base->output->columns / lags->count;
    for (size_t i = 0; i < lags->count; i++)
        memcpy(base->output->value + i * width,
               tk_ring_row(base->tape, base->inputs[0], lags->items[i]) + ((delays *)base)->first,
               width * sizeof(float));
}

tk_tensor *tk_delays(tk_tape *tape, tk_tensor *x, const tk_lags *lags, size_t first, size_t width)
{
    static const tk_operation_kind kind = {sizeof(delays), NULL, gather, NULL};
    delays op = {{&kind, .inputs = {tk_ring(tape, x, tk_reach(lags))}}, *lags, first};
    op.base.output = tk_tape_tensor(tape, 1, lags->count * width, TK_TRANSIENT);
    return tk_tape_append(tape, &op.base);
}
