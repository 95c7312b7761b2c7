/* Spline convolution (Eqs. 2-5). Each link's matrix is blended from the shared ones once per change of the
 * weights; the layer is then a block-sparse product. A pointwise layer is the case with no stencil. */
#include "nn/field.h"
#include "nn/sequence.h"

#include <math.h>
#include <string.h>

enum { NODE_GRAIN = 64, LINK_GRAIN = 256, GRADIENT_GRAIN = 72 };
enum { X, WEIGHT, BIAS, SKIP };

typedef struct {
    tk_tensor *shared, *blended; /* [matrix][tiled] and [link][tiled] */
} matrices;

typedef struct {
    tk_operation base;
    const tk_stencil *stencil; /* NULL if pointwise */
    const tk_level *coarse;    /* the level of x, if it is not that of y */
    size_t target_count, source_count, inputs, outputs;
    bool elu, skip_accumulates;
    matrices forward, reversed; /* the second are transposed, and exist only if x needs a gradient */
    size_t sums_length;         /* of a chunk's shared gradients and bias sums */
    size_t partial_length;      /* of its scratch: those, one link's gradient, and one node's dy */
} convolution;

static size_t tiled_offset(const convolution *op, size_t weight_row, size_t output, bool transposed)
{
    const size_t input = weight_row % op->inputs;
    return weight_row / op->inputs * op->forward.shared->columns +
           (transposed ? tk_tiled_index(output, input, op->outputs)
                       : tk_tiled_index(input, output, op->inputs));
}

static void blend_links(const void *job, tk_chunk chunk)
{
    const convolution *op = job;
    const tk_field_kernels *kernels = op->base.tape->field;
    const size_t size = op->forward.shared->columns;
    for (size_t link = chunk.begin; link < chunk.end; link++) {
        kernels->blend(op->forward.blended->value + link * size, op->forward.shared->value, size,
                       op->stencil->terms, link);
        if (op->reversed.shared)
            kernels->blend(op->reversed.blended->value + link * size, op->reversed.shared->value, size,
                           op->stencil->terms, op->stencil->originals[link]);
    }
}

static void prepare(tk_operation *base)
{
    const convolution *op = (convolution *)base;
    const tk_tensor *weight = base->inputs[WEIGHT];
    for (size_t row = 0; row < weight->rows; row++)
        for (size_t output = 0; output < op->outputs; output++) {
            float value = weight->value[row * op->outputs + output];
            op->forward.shared->value[tiled_offset(op, row, output, false)] = value;
            if (op->reversed.shared)
                op->reversed.shared->value[tiled_offset(op, row, output, true)] = value;
        }
    if (op->stencil)
        tk_parallel_for(&base->tape->context, op->stencil->link_count, LINK_GRAIN, blend_links, op);
}

static tk_field_product forward_product(const convolution *op)
{
    const tk_tensor *skip = op->base.inputs[SKIP];
    return (tk_field_product){
        .batch = op->base.output->columns,
        .inputs = op->inputs,
        .outputs = op->outputs,
        .links = op->stencil ? op->stencil->links : (tk_links){0},
        .matrices = op->forward.blended->value,
        .activation = op->elu ? TK_ACTIVATION_ELU : TK_ACTIVATION_NONE,
        .x = op->base.inputs[X]->value,
        .bias = op->base.inputs[BIAS]->value,
        .skip = skip ? skip->value : NULL,
        .skip_nodes = op->stencil && op->coarse ? op->stencil->level->parents : NULL,
        .y = op->base.output->value,
    };
}

typedef struct {
    const tk_field_kernels *kernels;
    tk_field_product product;
} product_job;

static void multiply_nodes(const void *argument, tk_chunk chunk)
{
    const product_job *job = argument;
    job->kernels->multiply(&job->product, chunk.begin, chunk.end);
}

static void multiply(const tk_tape *tape, tk_field_product product, size_t node_count)
{
    tk_parallel_for(&tape->context, node_count, tk_grain(node_count, NODE_GRAIN), multiply_nodes,
                    &(product_job){tape->field, product});
}

static void forward(tk_operation *base)
{
    const convolution *op = (convolution *)base;
    multiply(base->tape, forward_product(op), op->target_count);
}

static void add_node_gradients(const convolution *op, const tk_field_product *p, size_t node, float *sums)
{
    const tk_tape *tape = op->base.tape;
    const size_t size = op->forward.shared->columns, x_length = p->inputs * p->batch;
    float *dy = op->base.output->gradient + node * p->outputs * p->batch;
    float *matrix = sums + op->sums_length, *interleaved = matrix + size;
    tape->field->activation_backward(p, node, dy, sums + tk_tensor_length(op->forward.shared));
    tape->field->interleave(p, interleaved, dy);
    if (!op->stencil) {
        tape->field->correlate(p, matrix, p->x + node * x_length, interleaved);
        tape->array->combine(sums, matrix, 1, true, size);
        return;
    }
    for (size_t link = p->links.offsets[node]; link < p->links.offsets[node + 1]; link++) {
        tape->field->correlate(p, matrix, p->x + (size_t)p->links.nodes[link] * x_length, interleaved);
        tape->field->unblend(sums, matrix, size, op->stencil->terms, link);
    }
}

/* All that needs dy at one node only, while it is in cache. Chunks are of source nodes, so that the gradient
 * of a skip has one writer. */
static void backward_nodes(const void *job, tk_chunk chunk)
{
    const convolution *op = job;
    const tk_tape *tape = op->base.tape;
    const tk_field_product p = forward_product(op);
    const tk_tensor *skip = op->base.inputs[SKIP];
    const size_t length = p.outputs * p.batch;
    float *sums =
        memset(tape->scratch + chunk.index * op->partial_length, 0, op->sums_length * sizeof(float));
    for (size_t source = chunk.begin; source < chunk.end; source++) {
        const size_t first = op->coarse ? op->coarse->members[source] : source;
        const size_t end = op->coarse ? op->coarse->members[source + 1] : source + 1;
        for (size_t node = first; node < end; node++) {
            if (skip && skip->gradient)
                tape->array->combine(skip->gradient + source * length,
                                     op->base.output->gradient + node * length, 1,
                                     op->skip_accumulates || node > first, length);
            add_node_gradients(op, &p, node, sums);
        }
    }
}

static void add_weight_gradients(const convolution *op, size_t chunk_count)
{
    const tk_tape *tape = op->base.tape;
    const tk_tensor *weight = op->base.inputs[WEIGHT];
    float *sums = tape->scratch;
    tape->array->add_rows(sums, sums + op->partial_length, chunk_count - 1, op->partial_length,
                          op->sums_length);
    for (size_t row = 0; row < weight->rows; row++)
        for (size_t output = 0; output < op->outputs; output++)
            weight->gradient[row * op->outputs + output] += sums[tiled_offset(op, row, output, false)];
    const float *bias_sums = sums + tk_tensor_length(op->forward.shared);
    for (size_t i = 0; i < op->outputs * TK_BATCH_MULTIPLE; i++)
        op->base.inputs[BIAS]->gradient[i / TK_BATCH_MULTIPLE] += bias_sums[i];
}

static size_t gradient_grain(const convolution *op)
{
    return tk_grain(op->source_count, GRADIENT_GRAIN);
}

static void backward(tk_operation *base)
{
    convolution *op = (convolution *)base;
    tk_tensor *x = base->inputs[X];
    op->skip_accumulates = tk_gradient_accumulates(base->inputs[SKIP]);
    tk_parallel_for(&base->tape->context, op->source_count, gradient_grain(op), backward_nodes, op);
    add_weight_gradients(op, tk_divide_up(op->source_count, gradient_grain(op)));
    if (x->gradient)
        multiply(base->tape,
                 (tk_field_product){.batch = x->columns,
                                    .inputs = op->outputs,
                                    .outputs = op->inputs,
                                    .links = op->stencil ? op->stencil->reversed : (tk_links){0},
                                    .matrices = op->reversed.blended->value,
                                    .x = base->output->gradient,
                                    .skip = tk_gradient_accumulates(x) ? x->gradient : NULL,
                                    .y = x->gradient},
                 op->source_count);
}

static matrices make_matrices(tk_tape *tape, const tk_stencil *stencil, size_t size)
{
    tk_tensor *shared = tk_tape_tensor(tape, stencil ? stencil->matrix_count : 1, size, TK_LASTING);
    return (matrices){shared, stencil ? tk_tape_tensor(tape, stencil->link_count, size, TK_LASTING) : shared};
}

static tk_tensor *append(tk_tape *tape, convolution *op)
{
    static const tk_operation_kind kind = {sizeof(convolution), prepare, forward, backward};
    const size_t size = tk_tiled(op->inputs) * tk_tiled(op->outputs);
    op->base.kind = &kind;
    op->base.output =
        tk_tape_tensor(tape, op->target_count * op->outputs, op->base.inputs[X]->columns, TK_TRANSIENT);
    op->forward = make_matrices(tape, op->stencil, size);
    if (op->base.inputs[X]->differentiable)
        op->reversed = make_matrices(tape, op->stencil, size);
    op->sums_length = tk_tensor_length(op->forward.shared) + op->outputs * TK_BATCH_MULTIPLE;
    op->partial_length = op->sums_length + size + tk_tiled(op->outputs) * op->base.output->columns;
    if (tape->training)
        tk_tape_need_scratch(tape, tk_divide_up(op->source_count, gradient_grain(op)) * op->partial_length);
    return tk_tape_append(tape, &op->base);
}

tk_tensor *tk_convolve(tk_tape *tape, const char *layer, const tk_stencil *stencil, tk_tensor *x,
                       size_t outputs, tk_tensor *skip, bool elu)
{
    const size_t source_count = (stencil->coarse ? stencil->coarse : stencil->level)->node_count;
    const size_t inputs = tk_divide_up(x->rows, source_count);
    tk_weight_form form = {stencil->matrix_count * inputs, outputs, TK_NORMAL,
                           .size = 1 / sqrt(2 * (double)inputs)};
    tk_tensor *weight = tk_tape_weight(tape, layer, "weight", form);
    tk_tensor *bias = tk_tape_weight(tape, layer, "bias", (tk_weight_form){1, outputs, .size = 0});
    return append(tape, &(convolution){{.inputs = {x, weight, bias, skip}},
                                       stencil,
                                       stencil->coarse,
                                       stencil->level->node_count,
                                       source_count,
                                       inputs,
                                       outputs,
                                       .elu = elu});
}

tk_tensor *tk_pointwise(tk_tape *tape, const char *layer, const tk_level *level, tk_tensor *x, size_t outputs,
                        tk_pointwise_kind kind)
{
    const size_t count = level->node_count;
    convolution op = {{.inputs = {x}},      NULL, NULL, count, count, tk_divide_up(x->rows, count), outputs,
                      .elu = kind == TK_ELU};
    tk_dense_weights(tape, layer, op.inputs, outputs, kind == TK_SILENT, &op.base.inputs[WEIGHT],
                     &op.base.inputs[BIAS]);
    return append(tape, &op);
}
