/* The local rule through time: one step of a stream, or samples unrolled for training. */
#include "nn/local_rule.h"

#include <math.h>
#include <string.h>

enum { STREAM_GRAIN = 7 * TK_RULE_TILE };

typedef struct {
    tk_operation base;
    tk_rule rule;
    size_t token_length, most_steps;
    tk_tensor *states; /* a row for each sample: its states, then its drive, its gradient and its sums */
    tk_tensor *hidden; /* a stream's */
    const tk_local_sample *samples;
} local;

static void prepare(tk_operation *op)
{
    tk_rule_prepare(&((local *)op)->rule);
}

/* Between [node][column] and [column][padded node]. */
static void spread(const tk_rule *rule, float *rows, const float *values, size_t columns, bool accumulate)
{
    for (size_t c = 0; c < columns; c++)
        for (size_t node = 0; node < rule->nodes && columns > 1; node++)
            rows[c * rule->padded + node] =
                values[node * columns + c] + (accumulate ? rows[c * rule->padded + node] : 0);
    if (columns == 1)
        rule->tape->array->combine(rows, values, 1, accumulate, rule->nodes);
}

static void collect(const tk_rule *rule, float *frame, const float *state)
{
    const size_t channels = rule->shape.channels;
    for (size_t c = 0; c < channels; c++)
        for (size_t node = 0; node < rule->nodes; node++)
            frame[node * channels + c] = state[c * rule->padded + node];
}

static size_t drive_length(const tk_rule *rule)
{
    return rule->shape.node_drive * rule->padded;
}

/* Also sets the channels of `state` from the token, unless that is NULL. */
static tk_rule_drive read_token(const tk_rule *rule, const float *token, float *per_node, float *state)
{
    const float *rest = token + rule->shape.shared_drive;
    spread(rule, per_node, rest, rule->shape.node_drive, false);
    if (state)
        spread(rule, state, rest + rule->nodes * rule->shape.node_drive, rule->shape.channels, false);
    return (tk_rule_drive){token, per_node};
}

typedef struct {
    const tk_rule *rule;
    tk_rule_drive drive;
    float *state, *next;
} substep;

static void advance_nodes(const void *argument, tk_chunk chunk)
{
    const substep *job = argument;
    tk_rule_forward(job->rule, job->drive, job->state, job->next, chunk.begin, chunk.end,
                    job->rule->tape->scratch + chunk.worker * job->rule->work_length);
}

static void step_forward(tk_operation *base)
{
    const local *op = (local *)base;
    const tk_rule *rule = &op->rule;
    const size_t hidden_at = rule->shape.channels * rule->padded,
                 hidden_size = tk_tensor_length(op->hidden) * sizeof(float);
    substep job = {rule, .state = op->states->value, op->states->value + rule->state_length};
    job.drive = read_token(rule, base->inputs[0]->value, job.next + rule->state_length, job.state);
    memcpy(job.state + hidden_at, op->hidden->value, hidden_size);
    for (size_t i = 0; i < rule->shape.substeps; i++) {
        tk_parallel_for(&base->tape->context, rule->nodes, STREAM_GRAIN, advance_nodes, &job);
        job = (substep){rule, job.drive, job.next, job.state};
    }
    memcpy(op->hidden->value, job.state + hidden_at, hidden_size);
    collect(rule, base->output->value, job.state);
}

/* One sample's memory. */
typedef struct {
    float *states, *drive, *gradient, *sums, *work;
} sample_memory;

static sample_memory memory_of(const local *op, size_t sample, size_t worker)
{
    const tk_rule *rule = &op->rule;
    sample_memory m = {.states = op->states->value + sample * op->states->columns};
    m.drive = m.states + (op->most_steps * rule->shape.substeps + 1) * rule->state_length;
    m.gradient = m.drive + drive_length(rule);
    m.sums = m.gradient + rule->state_length;
    m.work = op->base.tape->scratch + worker * rule->work_length;
    return m;
}

/* Returns the last of the states that it writes after `state`. */
static float *advance_frame(const tk_rule *rule, sample_memory m, const float *token, float *state,
                            bool forced)
{
    const tk_rule_drive drive = read_token(rule, token, m.drive, forced ? state : NULL);
    for (size_t i = 0; i < rule->shape.substeps; i++, state += rule->state_length)
        tk_rule_forward(rule, drive, state, state + rule->state_length, 0, rule->nodes, m.work);
    return state;
}

static void unroll_sample(const void *job, tk_chunk chunk)
{
    const local *op = job;
    const tk_rule *rule = &op->rule;
    const tk_local_sample sample = op->samples[chunk.index];
    const sample_memory m = memory_of(op, chunk.index, chunk.worker);
    float *state = memset(m.states, 0, rule->state_length * sizeof(float));
    for (size_t back = sample.warm_up; back > 0; back--)
        memcpy(state, advance_frame(rule, m, sample.first - back * op->token_length, state, true),
               rule->state_length * sizeof(float));
    for (size_t step = 0; step < sample.length; step++) {
        state = advance_frame(rule, m, sample.first + step * op->token_length, state, step < sample.forced);
        collect(rule,
                op->base.output->value + (chunk.index * op->most_steps + step) * op->base.output->columns,
                state);
    }
}

static void unroll_forward(tk_operation *base)
{
    tk_parallel_for(&base->tape->context, ((local *)base)->states->rows, 1, unroll_sample, base);
}

/* Through an unstable roll-out the gradient grows without bound. Only its direction is of use then. */
static void limit_gradient(const tk_rule *rule, float *gradient)
{
    const double largest = 1e3,
                 norm = sqrt(rule->tape->array->distance(gradient, NULL, true, rule->state_length));
    if (norm > largest)
        rule->tape->array->combine(gradient, gradient, (float)(largest / norm), false, rule->state_length);
}

static void unroll_sample_backward(const void *job, tk_chunk chunk)
{
    const local *op = job;
    const tk_rule *rule = &op->rule;
    const size_t substeps = rule->shape.substeps;
    const tk_local_sample sample = op->samples[chunk.index];
    const sample_memory m = memory_of(op, chunk.index, chunk.worker);
    memset(m.gradient, 0, (rule->state_length + rule->sums_length) * sizeof(float));
    for (size_t step = sample.length; step-- > 0;) {
        const float *dy =
            op->base.output->gradient + (chunk.index * op->most_steps + step) * op->base.output->columns;
        spread(rule, m.gradient, dy, rule->shape.channels, step + 1 >= sample.forced);
        const tk_rule_drive drive = read_token(rule, sample.first + step * op->token_length, m.drive, NULL);
        for (size_t i = (step + 1) * substeps; i-- > step * substeps;) {
            tk_rule_backward(rule, drive, m.states + i * rule->state_length, m.gradient, m.sums, m.work);
            limit_gradient(rule, m.gradient);
        }
    }
}

static void unroll_backward(tk_operation *base)
{
    const local *op = (local *)base;
    tk_parallel_for(&base->tape->context, op->states->rows, 1, unroll_sample_backward, op);
    float *sums = memory_of(op, 0, 0).sums;
    base->tape->array->add_rows(sums, sums + op->states->columns, op->states->rows - 1, op->states->columns,
                                op->rule.sums_length);
    tk_rule_add_gradients(&op->rule, sums);
}

static local begin(tk_tape *tape, const tk_operation_kind *kind, const tk_local_shape *shape)
{
    local op = {.base.kind = kind};
    tk_rule_declare(tape, shape, &op.rule);
    op.token_length = shape->shared_drive + op.rule.nodes * (shape->node_drive + shape->channels);
    tk_tape_need_scratch(tape, op.rule.work_length * (size_t)tape->context.threads);
    return op;
}

tk_tensor *tk_local_step(tk_tape *tape, const tk_local_shape *shape, tk_tensor *token)
{
    static const tk_operation_kind kind = {sizeof(local), prepare, step_forward, NULL};
    local op = begin(tape, &kind, shape);
    op.base.inputs[0] = token;
    op.base.output = tk_tape_tensor(tape, 1, op.rule.nodes * shape->channels, TK_TRANSIENT);
    op.base.output->remembered = shape->hidden > 0;
    op.hidden = tk_tape_tensor(tape, shape->hidden, op.rule.padded, TK_STATE);
    op.states = tk_tape_tensor(tape, 1, 2 * op.rule.state_length + drive_length(&op.rule), TK_LASTING);
    return tk_tape_append(tape, &op.base);
}

tk_tensor *tk_local_unroll(tk_tape *tape, const tk_local_shape *shape, size_t sample_count, size_t most_steps,
                           const tk_local_sample *samples)
{
    static const tk_operation_kind kind = {sizeof(local), prepare, unroll_forward, unroll_backward};
    local op = begin(tape, &kind, shape);
    const size_t length = tk_product(most_steps * shape->substeps + 2, op.rule.state_length);
    op.most_steps = most_steps;
    op.samples = samples;
    op.base.inputs[0] = op.rule.layers[0].weight;
    op.base.output =
        tk_tape_tensor(tape, sample_count * most_steps, op.rule.nodes * shape->channels, TK_LASTING);
    op.states =
        tk_tape_tensor(tape, sample_count, length + drive_length(&op.rule) + op.rule.sums_length, TK_LASTING);
    return tk_tape_append(tape, &op.base);
}
