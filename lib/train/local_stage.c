/* Trains the local rule through its own roll-outs. A sample warms the hidden state up on true frames,
 * predicts some frames from true ones, and then runs free for a length that grows as training goes on. */
#include "base/failure.h"
#include "base/random.h"
#include "train/scaling.h"
#include "train/stage.h"

#include <math.h>
#include <string.h>

static const tk_budget *budget(const tk_settings *settings)
{
    return &settings->stepper.budget;
}

static size_t fewest_frames(const tk_settings *settings)
{
    (void)settings;
    return 2;
}

/* The rule has seen nothing beyond the range of the training frames, and would run away there. */
static void widen_bounds(const tk_training *training, bool first_time)
{
    const tk_model_state *state = &training->model->state;
    const tkgcn_dataset *dataset = training->dataset;
    const tk_scaler scaler = tk_frame_scaler(state->network, state->weights->values);
    float *lowest = tk_weight_values(state->network, state->weights->values, "local.lowest");
    float *highest = tk_weight_values(state->network, state->weights->values, "local.highest");
    for (size_t c = 0; c < dataset->channel_count; c++) {
        const tk_summary s = tk_summarize(dataset->frames + c, dataset->frame_count * dataset->node_count,
                                          dataset->channel_count);
        const double margin = state->network->settings->local.margin * (s.high - s.low);
        lowest[c] = fminf(first_time ? INFINITY : lowest[c],
                          (float)((s.low - margin - scaler.offset[c]) / scaler.scale[c]));
        highest[c] = fmaxf(first_time ? -INFINITY : highest[c],
                           (float)((s.high + margin - scaler.offset[c]) / scaler.scale[c]));
    }
}

/* The rule starts as diffusion alone, and the hidden state with time scales from 5 to 50 frames. */
static tkgcn_status prepare(const tk_training *training, bool first_time)
{
    const tk_model_state *state = &training->model->state;
    const tk_local_shape shape = tk_local_shape_of(state->network);
    const tk_weight_form form = tk_catalog_find(&state->network->catalog, "local.head.weight")->form;
    float *weight = tk_weight_values(state->network, state->weights->values, "local.head.weight");
    float *bias = tk_weight_values(state->network, state->weights->values, "local.head.bias");
    widen_bounds(training, first_time);
    if (!first_time)
        return TKGCN_OK;
    for (size_t row = 0; row < form.rows; row++)
        memset(weight + row * form.columns, 0, shape.channels * sizeof *weight);
    memset(bias, 0, shape.channels * sizeof *bias);
    for (size_t h = 0; h < shape.hidden; h++)
        bias[shape.channels + shape.hidden + h] =
            -1.5F - 2.5F * (float)h / (float)tk_max(shape.hidden - 1, 1);
    return TKGCN_OK;
}

static size_t forced_steps(const tkgcn_optimizer *optimizer)
{
    const tk_settings *settings = optimizer->network->settings;
    return settings->local.hidden ? (size_t)settings->local.forced : 1;
}

static tkgcn_status build(tkgcn_optimizer *optimizer)
{
    tk_tape *tape = &optimizer->tape;
    const tk_settings *settings = optimizer->network->settings;
    const tk_local_shape shape = tk_local_shape_of(optimizer->network);
    const size_t batch = (size_t)budget(settings)->batch;
    const size_t steps = tk_min(forced_steps(optimizer) + (size_t)settings->local.unroll - 1,
                                tk_longest_run(optimizer->dataset) - 1);
    TK_TRY(tk_tokenize(optimizer->model, optimizer->dataset, &tape->arena, &optimizer->tokens));
    optimizer->span = steps + 1;
    optimizer->optional_span = optimizer->dataset->run_count > 1 ? steps - 1 : 0;
    optimizer->part_size = batch;
    optimizer->unrolled = tk_arena_allocate(&tape->arena, batch, sizeof(tk_local_sample));
    optimizer->target = tk_tape_tensor(tape, batch * steps, optimizer->network->frame_length, TK_LASTING);
    tk_tensor *frames = tk_local_unroll(tape, &shape, batch, steps, optimizer->unrolled);
    optimizer->input = tk_add_loss(optimizer, frames, 1e-10);
    return tk_tape_plan(tape, NULL);
}

/* A sample that meets the end of its run is shorter, and keeps a quarter of its steps free. */
static void load_sample(tkgcn_optimizer *optimizer, size_t index, size_t warm_up, size_t unroll)
{
    const tk_network *network = optimizer->network;
    const tkgcn_dataset *dataset = optimizer->dataset;
    const size_t width = tk_token_length(network), values = network->frame_length,
                 row = index * (optimizer->span - 1);
    const size_t start = optimizer->starts[index], run = tk_run_of(dataset, start);
    const size_t room = tk_min(optimizer->span, tk_run_end(dataset, run) - start) - 1;
    const size_t forced = tk_min(forced_steps(optimizer), room - room / 4),
                 length = tk_min(room, forced + unroll - 1);
    optimizer->unrolled[index] = (tk_local_sample){
        optimizer->tokens + start * width, tk_min(warm_up, start - dataset->runs[run].start), length, forced};
    for (size_t i = 0; i < length; i++) {
        const float *frame = optimizer->tokens + (start + i + 1) * width + network->drive;
        tk_mark_missing(dataset, start + i + 1,
                        memcpy(optimizer->target->value + (row + i) * values, frame, values * sizeof *frame));
    }
    tk_fill(optimizer->input, row, row + length, 1 / (double)(optimizer->part_size * length));
}

static void load(tkgcn_optimizer *optimizer, size_t first_sample)
{
    (void)first_sample;
    const tk_settings *settings = optimizer->network->settings;
    const size_t steps = (size_t)budget(settings)->steps,
                 step = tk_min((size_t)optimizer->model->state.step, steps);
    const size_t last = (size_t)settings->local.unroll,
                 first = tk_min(last, (size_t)settings->local.first_unroll);
    const size_t most_warm_up = settings->local.hidden ? (size_t)settings->stepper.warm_up : 0;
    tk_random random = tk_random_stream((uint64_t)settings->seed, "warm-up", step);
    const size_t warm_up = most_warm_up - tk_random_below(&random, most_warm_up / 2 + 1);
    tk_fill(optimizer->input, 0, optimizer->input->rows, 0);
    for (size_t index = 0; index < optimizer->part_size; index++)
        load_sample(optimizer, index, warm_up, first + (last - first + 1) * step / (steps + 1));
}

const tk_stage tk_local_stage = {"stepper", "local.unroll", fewest_frames, prepare, budget, build, load};
