/* Mean pooling over clusters (Eq. 8). Unpooling is part of a stencil. */
#include "nn/field.h"

enum { GRAIN = 32 };

typedef struct {
    tk_operation base;
    const tk_level *coarse;
    size_t length; /* of one node's values */
    bool backward, accumulates;
} pooling;

static void pool_clusters(const void *job, tk_chunk chunk)
{
    const pooling *op = job;
    const tk_tensor *x = op->base.inputs[0], *y = op->base.output;
    const size_t *members = op->coarse->members, length = op->length;
    for (size_t cluster = chunk.begin; cluster < chunk.end; cluster++) {
        float share = 1 / (float)(members[cluster + 1] - members[cluster]);
        for (size_t node = members[cluster]; node < members[cluster + 1]; node++)
            if (op->backward)
                op->base.tape->array->combine(x->gradient + node * length, y->gradient + cluster * length,
                                              share, op->accumulates, length);
            else
                op->base.tape->array->combine(y->value + cluster * length, x->value + node * length, share,
                                              node > members[cluster], length);
    }
}

static void run(pooling *op, bool backward)
{
    op->backward = backward;
    tk_parallel_for(&op->base.tape->context, op->coarse->node_count, GRAIN, pool_clusters, op);
}

static void forward(tk_operation *op)
{
    run((pooling *)op, false);
}

static void backward(tk_operation *op)
{
    ((pooling *)op)->accumulates = tk_gradient_accumulates(op->inputs[0]);
    run((pooling *)op, true);
}

tk_tensor *tk_pool(tk_tape *tape, tk_tensor *x, const tk_level *coarse)
{
    static const tk_operation_kind kind = {sizeof(pooling), NULL, forward, backward};
    const size_t channels = x->rows / coarse->members[coarse->node_count];
    tk_tensor *y = tk_tape_tensor(tape, coarse->node_count * channels, x->columns, TK_TRANSIENT);
    pooling op = {{&kind, .inputs = {x}, .output = y}, coarse, .length = channels * x->columns};
    return tk_tape_append(tape, &op.base);
}
