/* Stage 2: the stepper on the frozen codec's latent vectors, at every position of a sample (Eq. 21). */
#include "base/failure.h"
#include "base/random.h"
#include "train/scaling.h"
#include "train/validation.h"

#include <math.h>
#include <string.h>

enum {
    PART_ROWS = 512,
    NOISE_POOL =
        1 << 18, /* a row's noise is cut from it, since drawing anew would cost as much as the step */
};

static const tk_budget *budget(const tk_settings *settings)
{
    return &settings->stepper.budget;
}

/* Then a sample is exactly one window. */
static bool has_fixed_length(const tk_settings *settings)
{
    return settings->stepper.kind == TK_STEPPER_TRANSFORMER &&
           settings->transformer.positions == TK_POSITIONS_SINUSOIDAL;
}

static size_t fewest_frames(const tk_settings *settings)
{
    return has_fixed_length(settings) ? (size_t)settings->stepper.window + 1
                                      : (size_t)settings->stepper.warm_up + 2;
}

static tkgcn_status fit_latent_scaler(const tk_training *training)
{
    TK_SCOPED_ARENA(arena);
    const tk_model_state *state = &training->model->state;
    const tk_scaler scaler = tk_latent_scaler(state->network, state->weights->values);
    for (size_t i = 0; i < scaler.length; i++)
        scaler.offset[i] = 0, scaler.scale[i] = 1;
    float *tokens = NULL;
    TK_TRY(tk_tokenize(training->model, training->dataset, &arena, &tokens));
    tk_fit_whitening(scaler, state->network->settings->stepper.whitening, tokens + state->network->drive,
                     training->dataset->frame_count, tk_token_length(state->network), NULL);
    return TKGCN_OK;
}

static tkgcn_status prepare(const tk_training *training, bool first_time)
{
    static const char *const keys[] = {"stepper.noise", NULL};
    TK_TRY(tk_search(training, &tk_stepper_stage, keys, 1));
    TK_TRY(tk_buffer_own(&training->model->state.weights));
    return first_time ? fit_latent_scaler(training) : TKGCN_OK;
}

static tkgcn_status draw_noise(tkgcn_optimizer *optimizer)
{
    const tk_settings *settings = optimizer->network->settings;
    const size_t length = NOISE_POOL + optimizer->network->latent;
    optimizer->noise = tk_arena_allocate(&optimizer->tape.arena, length, sizeof(float));
    tk_random random = tk_random_stream((uint64_t)settings->seed, "noise", 0);
    for (size_t i = 0; optimizer->noise && i < length; i++)
        optimizer->noise[i] = (float)(settings->stepper.noise.items[0] * tk_random_normal(&random));
    return optimizer->noise ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status build(tkgcn_optimizer *optimizer)
{
    tk_tape *tape = &optimizer->tape;
    const tk_network *network = optimizer->network;
    const tk_settings *settings = network->settings;
    const bool fixed = has_fixed_length(settings);
    const size_t length =
        fixed ? (size_t)settings->stepper.window
              : tk_min((size_t)settings->stepper.sequence, tk_longest_run(optimizer->dataset) - 1);
    const size_t batch = (size_t)budget(settings)->batch,
                 unscored = fixed ? 0 : (size_t)settings->stepper.warm_up;
    TK_TRY(tk_tokenize(optimizer->model, optimizer->dataset, &tape->arena, &optimizer->tokens));
    if (settings->stepper.noise.items[0] > 0)
        TK_TRY(draw_noise(optimizer));

    /* An LSTM's only parallel work is across samples, so it takes the batch whole. */
    size_t samples =
        settings->stepper.kind == TK_STEPPER_LSTM ? batch : tk_max(1, tk_min(batch, PART_ROWS / length));
    while (batch % samples != 0)
        samples--;
    optimizer->part_size = samples;
    optimizer->span = length + 1;
    optimizer->optional_span =
        optimizer->dataset->run_count > 1 ? optimizer->span - fewest_frames(settings) : 0;
    optimizer->recency = settings->stepper.recency;
    optimizer->input = tk_tape_tensor(tape, samples * length, tk_token_length(network), TK_LASTING);
    optimizer->target = tk_tape_tensor(tape, samples * length, network->latent, TK_LASTING);
    tk_tensor *prediction = network->stepper->sequences(tape, network, optimizer->input, length);
    tk_tensor *weights = tk_add_loss(optimizer, prediction, 1e-6);
    TK_TRY(tk_tape_plan(tape, NULL));
    for (size_t row = 0; row < weights->rows; row += length)
        tk_fill(weights, row + unscored, row + length, 1 / (double)(batch * (length - unscored)));
    return TKGCN_OK;
}

typedef struct {
    const tkgcn_optimizer *optimizer;
    size_t first_sample;
} loading;

static void load_sample(const void *argument, tk_chunk chunk)
{
    const loading *job = argument;
    const tkgcn_optimizer *optimizer = job->optimizer;
    const tk_network *network = optimizer->network;
    const size_t latent = network->latent, width = tk_token_length(network), length = optimizer->span - 1;
    const size_t sample = job->first_sample + chunk.index, start = optimizer->starts[sample];
    tk_random random = tk_random_stream((uint64_t)network->settings->seed, "noise place",
                                        (uint64_t)optimizer->model->state.step << 16 | sample);
    const size_t known =
        tk_min(length, tk_run_end(optimizer->dataset, tk_run_of(optimizer->dataset, start)) - 1 - start);
    const size_t first = chunk.index * length;
    tk_fill(optimizer->input, (first + known) * width, (first + length) * width, 0);
    tk_fill(optimizer->target, (first + known) * latent, (first + length) * latent, NAN);
    for (size_t row = first, frame = start; frame < start + known; row++, frame++) {
        const float *token = optimizer->tokens + frame * width;
        float *input = memcpy(optimizer->input->value + row * width, token, width * sizeof(float));
        float *target = memcpy(optimizer->target->value + row * latent, token + width + network->drive,
                               latent * sizeof(float));
        if (network->settings->codec.kind == TK_CODEC_IDENTITY)
            tk_mark_missing(optimizer->dataset, frame + 1, target);
        if (optimizer->noise)
            optimizer->tape.array->combine(input + network->drive,
                                           optimizer->noise + tk_random_below(&random, NOISE_POOL), 1, true,
                                           latent);
    }
}

static void load(tkgcn_optimizer *optimizer, size_t first_sample)
{
    tk_parallel_for(&optimizer->tape.context, optimizer->part_size, 1, load_sample,
                    &(loading){optimizer, first_sample});
}

const tk_stage tk_stepper_stage = {
    "stepper", "stepper.window and stepper.warm_up", fewest_frames, prepare, budget, build, load};
