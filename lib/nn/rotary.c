/* Rotary positions: each pair of a head's features turns by an angle in proportion to its position, so that
 * attention depends on distances in time alone, and a cached key never goes stale. */
#include "nn/sequence.h"

#include <math.h>

enum { CHUNK_VALUES = 1 << 15 };

typedef struct {
    tk_operation base;
    tk_attention_shape shape;
    size_t width, count; /* the columns that turn, and the rows in a sequence */
    tk_tensor *table;    /* [row][cosines, then sines] */
    bool filled;
} rotary;

static void prepare(tk_operation *base)
{
    rotary *op = (rotary *)base;
    const size_t half = op->table->columns / 2;
    for (size_t row = 0; row < op->count && !op->filled; row++)
        for (size_t i = 0; i < half; i++) {
            double angle =
                (double)(op->shape.length - op->count + row) * pow(1000, -(double)i / (double)half);
            op->table->value[2 * row * half + i] = (float)cos(angle);
            op->table->value[(2 * row + 1) * half + i] = (float)sin(angle);
        }
    op->filled = true;
}

typedef struct {
    const rotary *op;
    float *target;
    const float *source;
    float direction;
    bool accumulates;
} turning;

static void turn_rows(const void *argument, tk_chunk chunk)
{
    const turning *job = argument;
    const rotary *op = job->op;
    const size_t columns = op->base.output->columns, head_width = op->table->columns;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        float *target = job->target + row * columns;
        const float *source = job->source + row * columns,
                    *angles = op->table->value + row % op->count * head_width;
        op->base.tape->array->turn(target, source, angles, job->direction, job->accumulates, op->shape.heads,
                                   head_width / 2);
        op->base.tape->array->combine(target + op->width, source + op->width, 1, job->accumulates,
                                      columns - op->width);
    }
}

static void turn(turning job)
{
    const tk_tensor *y = job.op->base.output;
    tk_parallel_for(&job.op->base.tape->context, y->rows,
                    tk_grain(y->rows, tk_divide_up(CHUNK_VALUES, y->columns)), turn_rows, &job);
}

static void forward(tk_operation *op)
{
    turn((turning){(rotary *)op, op->output->value, op->inputs[0]->value, 1, false});
}

static void backward(tk_operation *op)
{
    turn((turning){(rotary *)op, op->inputs[0]->gradient, op->output->gradient, -1,
                   tk_gradient_accumulates(op->inputs[0])});
}

tk_tensor *tk_rotate(tk_tape *tape, tk_tensor *x, size_t width, size_t count, tk_attention_shape shape)
{
    static const tk_operation_kind kind = {sizeof(rotary), prepare, forward, backward};
    rotary op = {{&kind, .inputs = {x}, .output = tk_tape_tensor(tape, x->rows, x->columns, TK_TRANSIENT)},
                 shape,
                 width,
                 .count = count};
    op.table = tk_tape_tensor(tape, count, width / shape.heads, TK_LASTING);
    return tk_tape_append(tape, &op.base);
}
