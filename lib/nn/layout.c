/* Moves data between frames and fields. Each direction is the other's gradient. */
#include "nn/field.h"

enum { GRAIN = 256 };

typedef struct {
    tk_operation base;
    tk_tensor *frames, *field;
    const int32_t *rows; /* [node x channel]: where each column of the frames lies in the field */
} layout;

typedef struct {
    const layout *op;
    const float *source;
    float *target;
    bool to_field;
} movement;

static void move_columns(const void *argument, tk_chunk chunk)
{
    const movement *job = argument;
    const size_t count = job->op->frames->rows, width = job->op->frames->columns,
                 batch = job->op->field->columns;
    const size_t some = chunk.end - chunk.begin;
    const int32_t *rows = job->op->rows + chunk.begin;
    tk_transposition transposition =
        job->to_field
            ? (tk_transposition){count,       some,  job->source + chunk.begin, width,
                                 job->target, batch, .target_rows = rows,       .padding = batch - count}
            : (tk_transposition){
                  some, count, job->source, batch, job->target + chunk.begin, width, .source_rows = rows};
    job->op->base.tape->dense->transpose(&transposition);
}

static void move(const layout *op, const float *source, float *target, bool to_field)
{
    const size_t width = op->frames->columns;
    size_t grain =
        tk_round_up(tk_divide_up(width, 2 * tk_divide_up(width, (size_t)2 * GRAIN)), TK_BATCH_MULTIPLE);
    tk_parallel_for(&op->base.tape->context, width, grain, move_columns,
                    &(movement){op, source, target, to_field});
}

static void forward(tk_operation *base)
{
    const layout *op = (layout *)base;
    move(op, base->inputs[0]->value, base->output->value, base->output == op->field);
}

static void backward(tk_operation *base)
{
    const layout *op = (layout *)base;
    tk_tensor *x = base->inputs[0];
    bool accumulates = tk_gradient_accumulates(x);
    move(op, base->output->gradient, accumulates ? base->tape->scratch : x->gradient, x == op->field);
    if (accumulates)
        base->tape->array->combine(x->gradient, base->tape->scratch, 1, true, tk_tensor_length(x));
}

static tk_tensor *append(tk_tape *tape, tk_tensor *x, tk_tensor *frames, tk_tensor *field,
                         const tk_level *level)
{
    static const tk_operation_kind kind = {sizeof(layout), NULL, forward, backward};
    const size_t channels = frames->columns / level->node_count;
    int32_t *rows = tk_arena_allocate(&tape->arena, frames->columns, sizeof *rows);
    for (size_t node = 0; rows && node < level->node_count; node++)
        for (size_t channel = 0; channel < channels; channel++)
            rows[node * channels + channel] = (int32_t)((size_t)level->position[node] * channels + channel);
    if (x->differentiable)
        tk_tape_need_scratch(tape, tk_tensor_length(x));
    layout op = {{&kind, .inputs = {x}, .output = x == frames ? field : frames}, frames, field, rows};
    return tk_tape_append(tape, &op.base);
}

tk_tensor *tk_to_field(tk_tape *tape, tk_tensor *frames, const tk_level *level)
{
    size_t batch = tk_round_up(frames->rows, TK_BATCH_MULTIPLE);
    return append(tape, frames, frames, tk_tape_tensor(tape, frames->columns, batch, TK_TRANSIENT), level);
}

tk_tensor *tk_to_frames(tk_tape *tape, tk_tensor *field, const tk_level *level, size_t frame_count)
{
    return append(tape, field, tk_tape_tensor(tape, frame_count, field->rows, TK_TRANSIENT), field, level);
}
