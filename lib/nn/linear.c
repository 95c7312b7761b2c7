/* The dense layer. */
#include "linalg/large_product.h"
#include "nn/sequence.h"

#include <math.h>
#include <string.h>

enum {
    ROW_GRAIN = 64,
    DEPTH_BLOCK = 1024,   /* keeps a panel of the weights in the second-level cache */
    GRADIENT_BLOCK = 128, /* rows of x and dy that the weight gradient takes at a time */
    LARGE_LAYER = 1 << 20,
    SMALL_WORK = 1 << 17, /* multiply-adds that take less time than waking a thread */
};

enum { X, WEIGHT, BIAS, RESIDUAL };

typedef struct {
    tk_operation base;
    tk_tensor *panels[2]; /* of W, as [column / 64][row][64], and of its transpose; NULL if not needed */
    bool transposed;
    bool residual_accumulates;
} linear;

static void pack_weights(const void *job, tk_chunk chunk)
{
    const linear *op = job;
    const tk_tensor *weight = op->base.inputs[WEIGHT];
    const size_t inputs = weight->rows, outputs = weight->columns, rows = chunk.end - chunk.begin;
    for (size_t input = chunk.begin; op->panels[0] && input < chunk.end; input++)
        for (size_t column = 0; column < outputs; column += TK_PANEL)
            op->base.tape->array->combine(op->panels[0]->value + column * inputs + input * TK_PANEL,
                                          weight->value + input * outputs + column, 1, false,
                                          tk_min(TK_PANEL, outputs - column));
    if (op->panels[1])
        op->base.tape->dense->transpose(
            &(tk_transposition){rows, outputs, weight->value + chunk.begin * outputs, outputs,
                                op->panels[1]->value + chunk.begin * outputs, .target_stride = TK_PANEL});
}

static void prepare(tk_operation *op)
{
    tk_parallel_for(&op->tape->context, op->inputs[WEIGHT]->rows, TK_PANEL, pack_weights, op);
}

/* A product whose B is packed in panels. Its pieces are chunks of rows or, if it has few rows, panels. */
typedef struct {
    const tk_dense_kernels *dense;
    tk_matrix_product whole;
    size_t row_grain, column_grain;
} packed_product;

static const float *shifted(const float *values, size_t offset)
{
    return values ? values + offset : NULL;
}

static void multiply_panel(const packed_product *job, size_t row, size_t column)
{
    const tk_matrix_product *whole = &job->whole;
    const size_t corner = row * whole->c_stride + column;
    tk_matrix_product part = *whole;
    part.rows = tk_min(job->row_grain, whole->rows - row);
    part.columns = tk_min(TK_PANEL, whole->columns - column);
    part.c += corner;
    for (size_t done = 0; done < whole->depth; done += DEPTH_BLOCK) {
        bool last = done + DEPTH_BLOCK >= whole->depth;
        part.depth = tk_min(DEPTH_BLOCK, whole->depth - done);
        part.a = whole->a + row * whole->a_row_stride + done;
        part.b = whole->b + column * whole->depth + done * TK_PANEL;
        part.bias = done ? NULL : shifted(whole->bias, column);
        part.addend = done ? part.c : shifted(whole->addend, corner);
        part.gate = last ? shifted(whole->gate, corner) : NULL;
        part.rectify = last && whole->rectify;
        job->dense->multiply(&part);
    }
}

static void multiply_piece(const void *argument, tk_chunk chunk)
{
    const packed_product *job = argument;
    size_t across = tk_divide_up(job->whole.columns, job->column_grain);
    size_t first = chunk.index % across * job->column_grain;
    for (size_t column = first; column < tk_min(job->whole.columns, first + job->column_grain);
         column += TK_PANEL)
        multiply_panel(job, chunk.index / across * job->row_grain, column);
}

static void multiply_packed(const tk_tape *tape, tk_matrix_product whole)
{
    whole.a_row_stride = whole.depth, whole.a_depth_stride = 1;
    whole.b_stride = TK_PANEL, whole.c_stride = whole.columns;
    size_t down = tk_divide_up(whole.rows, ROW_GRAIN);
    bool by_panels = down == 1 && whole.rows * whole.columns * whole.depth > SMALL_WORK;
    packed_product job = {tape->dense, whole, tk_divide_up(whole.rows, down),
                          by_panels ? TK_PANEL : whole.columns};
    size_t pieces = tk_divide_up(whole.rows, job.row_grain) * tk_divide_up(whole.columns, job.column_grain);
    tk_parallel_for(&tape->context, pieces, 1, multiply_piece, &job);
}

static void forward(tk_operation *base)
{
    const linear *op = (linear *)base;
    const tk_tensor *x = base->inputs[X], *bias = base->inputs[BIAS], *residual = base->inputs[RESIDUAL];
    multiply_packed(base->tape, (tk_matrix_product){.rows = x->rows,
                                                    .columns = base->output->columns,
                                                    .depth = x->columns,
                                                    .a = x->value,
                                                    .b = op->panels[op->transposed]->value,
                                                    .c = base->output->value,
                                                    .bias = bias ? bias->value : NULL,
                                                    .addend = residual ? residual->value : NULL,
                                                    .rectify = base->output->rectified});
}

/* The gradient of the bias, as a partial sum per chunk, and that of the residual. */
static void pass_rows_back(const void *job, tk_chunk chunk)
{
    const linear *op = job;
    const tk_tape *tape = op->base.tape;
    const tk_tensor *residual = op->base.inputs[RESIDUAL];
    const size_t outputs = op->base.output->columns, rows = chunk.end - chunk.begin;
    const float *dy = op->base.output->gradient + chunk.begin * outputs;
    float *sums = memset(tape->scratch + chunk.index * outputs, 0, outputs * sizeof(float));
    tape->array->add_rows(sums, dy, rows, outputs, outputs);
    if (residual && residual->gradient)
        tape->array->combine(residual->gradient + chunk.begin * outputs, dy, 1, op->residual_accumulates,
                             rows * outputs);
}

typedef struct {
    const tk_operation *op;
    size_t input_grain, output_grain;
} gradient_tiles;

/* dW += x^T dy, for one tile of W. */
static void add_weight_gradient(const void *argument, tk_chunk chunk)
{
    const gradient_tiles *job = argument;
    const tk_tensor *x = job->op->inputs[X], *weight = job->op->inputs[WEIGHT];
    const size_t inputs = weight->rows, outputs = weight->columns,
                 across = tk_divide_up(outputs, job->output_grain);
    const size_t input = chunk.index / across * job->input_grain,
                 output = chunk.index % across * job->output_grain;
    const size_t rows = tk_min(job->input_grain, inputs - input),
                 columns = tk_min(job->output_grain, outputs - output);
    const float *a = x->value + input, *b = job->op->output->gradient + output;
    float *c = weight->gradient + input * outputs + output;
    if (inputs * outputs >= LARGE_LAYER && x->rows >= GRADIENT_BLOCK) {
        tk_multiply_floats(
            &job->op->tape->context,
            &(tk_large_product){rows, columns, x->rows, {a, 1, inputs}, {b, outputs, 1}, c, outputs, 1});
        return;
    }
    for (size_t done = 0; done < x->rows; done += GRADIENT_BLOCK)
        job->op->tape->dense->multiply(
            &(tk_matrix_product){rows, columns, tk_min(GRADIENT_BLOCK, x->rows - done), a + done * inputs, 1,
                                 inputs, b + done * outputs, outputs, c, outputs, .addend = c});
}

static void find_weight_gradient(const tk_operation *op)
{
    const size_t inputs = op->inputs[WEIGHT]->rows, outputs = op->inputs[WEIGHT]->columns;
    const size_t side = inputs * outputs >= LARGE_LAYER ? 512 : 128;
    gradient_tiles job = {op, side, side};
    if (inputs <= side && outputs <= side)
        *(inputs >= outputs ? &job.input_grain : &job.output_grain) = side / 2;
    size_t tiles = tk_divide_up(inputs, job.input_grain) * tk_divide_up(outputs, job.output_grain);
    tk_parallel_for(&op->tape->context, tiles, 1, add_weight_gradient, &job);
}

static void backward(tk_operation *base)
{
    linear *op = (linear *)base;
    const tk_tape *tape = base->tape;
    tk_tensor *x = base->inputs[X], *bias = base->inputs[BIAS];
    const size_t outputs = base->output->columns, grain = tk_grain(x->rows, ROW_GRAIN);

    op->residual_accumulates = tk_gradient_accumulates(base->inputs[RESIDUAL]);
    tk_parallel_for(&tape->context, x->rows, grain, pass_rows_back, op);
    if (bias && bias->gradient)
        tape->array->add_rows(bias->gradient, tape->scratch, tk_divide_up(x->rows, grain), outputs, outputs);
    if (base->inputs[WEIGHT]->gradient)
        find_weight_gradient(base);
    if (x->gradient)
        multiply_packed(tape, (tk_matrix_product){.rows = x->rows,
                                                  .columns = x->columns,
                                                  .depth = outputs,
                                                  .a = base->output->gradient,
                                                  .b = op->panels[!op->transposed]->value,
                                                  .c = x->gradient,
                                                  .addend = tk_gradient_accumulates(x) ? x->gradient : NULL,
                                                  .gate = x->rectified ? x->value : NULL});
}

tk_tensor *tk_linear_with(tk_tape *tape, tk_tensor *x, tk_linear_parts parts)
{
    static const tk_operation_kind kind = {sizeof(linear), prepare, forward, backward};
    const size_t inputs = x->columns, outputs = parts.transposed ? parts.weight->rows : parts.weight->columns;
    linear op = {.base = {&kind, .inputs = {x, parts.weight, parts.bias, parts.residual},
                          .output = tk_tape_tensor(tape, x->rows, outputs, TK_TRANSIENT)}};
    op.base.output->rectified = parts.rectify;
    op.transposed = parts.transposed;
    op.panels[op.transposed] = tk_tape_tensor(tape, inputs, tk_round_up(outputs, TK_PANEL), TK_LASTING);
    if (x->differentiable)
        op.panels[!op.transposed] = tk_tape_tensor(tape, outputs, tk_round_up(inputs, TK_PANEL), TK_LASTING);
    if (tape->training)
        tk_tape_need_scratch(tape, tk_divide_up(x->rows, tk_grain(x->rows, ROW_GRAIN)) * outputs);
    return tk_tape_append(tape, &op.base);
}

tk_tensor *tk_linear(tk_tape *tape, const char *layer, tk_tensor *x, size_t outputs, tk_linear_parts parts)
{
    tk_dense_weights(tape, layer, x->columns, outputs, parts.silent, &parts.weight, &parts.bias);
    return tk_linear_with(tape, x, parts);
}

void tk_dense_weights(tk_tape *tape, const char *layer, size_t inputs, size_t outputs, bool silent,
                      tk_tensor **weight, tk_tensor **bias)
{
    double bound = silent ? 0 : 1 / sqrt((double)inputs);
    *weight =
        tk_tape_weight(tape, layer, "weight", (tk_weight_form){inputs, outputs, TK_UNIFORM, .size = bound});
    *bias = tk_tape_weight(tape, layer, "bias", (tk_weight_form){1, outputs, TK_UNIFORM, .size = bound});
}
