/* The last stage: a regression on what the stepper leaves. */
#include "base/failure.h"
#include "model/runner.h"
#include "train/regression.h"
#include "train/scaling.h"
#include "train/validation.h"

#include <math.h>
#include <string.h>

/* Of the first candidates. */
static size_t fewest_frames(const tk_settings *settings)
{
    tk_lags lags = tk_regression_lags(settings);
    return tk_reach(&lags) + 1;
}

static void subtract_predictions(tk_runner *stepper, const tkgcn_dataset *dataset,
                                 const tk_regression_data *data)
{
    const float share = (float)data->model->state.network->settings->stepper.share.items[0];
    for (size_t run = 0; run < dataset->run_count; run++) {
        memset(stepper->tape.state, 0, stepper->tape.state_length * sizeof(float));
        stepper->tape.seen = 0;
        for (size_t frame = dataset->runs[run].start; frame + 1 < tk_run_end(dataset, run); frame++) {
            memcpy(stepper->input->value, data->tokens + frame * data->width, data->width * sizeof(float));
            stepper->tape.seen++;
            tk_tape_forward(&stepper->tape);
            stepper->tape.array->combine(data->targets + frame * data->latent, stepper->output->value, -share,
                                         true, data->latent);
        }
    }
}

static tkgcn_status find_targets(const tkgcn_dataset *dataset, tk_regression_data *data)
{
    const tk_model_state *state = &data->model->state;
    data->targets = tk_arena_allocate(data->arena, data->frame_count, data->latent * sizeof(float));
    if (!data->targets)
        return TKGCN_ERROR_MEMORY;
    for (size_t frame = 0; frame + 1 < data->frame_count; frame++)
        memcpy(data->targets + frame * data->latent, data->tokens + (frame + 2) * data->width - data->latent,
               data->latent * sizeof(float));
    if (!state->network->stepper)
        return TKGCN_OK;
    tk_runner stepper;
    tkgcn_status status =
        tk_runner_start(&stepper, &data->model->context, state->network, state->weights->values,
                        state->network->stepper->stream, 1, data->width);
    if (status == TKGCN_OK)
        subtract_predictions(&stepper, dataset, data);
    tk_tape_free(&stepper.tape);
    return status;
}

void tk_centre_targets(const tk_regression_data *data, bool centred, float *mean, double *sides)
{
    const size_t count = data->sample_count;
    for (size_t output = 0; output < data->latent; output++) {
        double *side = sides + output * count, sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += side[i] = data->targets[data->samples[i] * data->latent + output];
        mean[output] = centred ? (float)(sum / (double)count) : 0;
        for (size_t i = 0; i < count; i++)
            side[i] -= mean[output];
    }
}

/* The latent features that are read get a mean squared norm of 1, and a full input the size that is asked. */
static void weigh_features(const tk_regression_data *data)
{
    const tk_model_state *state = &data->model->state;
    const tk_settings *settings = state->network->settings;
    const size_t drive = state->network->drive, modes = data->modes - drive;
    const tk_scaler latent_part = {data->whitening.offset + drive, data->whitening.scale + drive, modes};
    tk_fit_whitening(latent_part, settings->regression.whitening, data->tokens + drive, data->frame_count,
                     data->width, tk_latent_scaler(state->network, state->weights->values).scale);
    for (size_t i = 0; i < data->modes; i++)
        data->whitening.scale[i] =
            (float)(i < drive ? settings->inputs.gain / settings->regression.input_weight.items[0]
                              : data->whitening.scale[i] * sqrt((double)modes));
}

/* The keys that shape the regression go together; the two after them are then tried one at a time, if they
 * have any effect. */
static tkgcn_status choose_settings(const tk_training *training)
{
    enum { TOGETHER = 6 };
    const char *keys[TOGETHER + 3] = {"regression.order",     "regression.stride", "regression.modes",
                                      "regression.sharpness", "regression.skip",   "regression.ridge"};
    size_t count = TOGETHER;
    if (training->model->state.network->drive > 0)
        keys[count++] = "regression.input_weight";
    if (training->model->state.network->stepper)
        keys[count++] = "stepper.share";
    TK_TRY(tk_search(training, &tk_regression_stage, keys, TOGETHER));
    for (size_t i = TOGETHER; i < count; i++)
        TK_TRY(tk_search(training, &tk_regression_stage, keys + i, 1));
    return TKGCN_OK;
}

static tkgcn_status fit(const tk_training *training, bool first_time)
{
    (void)first_time;
    TK_TRY(choose_settings(training));
    TK_SCOPED_ARENA(arena);
    tk_model_state *state = &training->model->state;
    TK_TRY(tk_buffer_own(&state->weights));
    const tk_network *network = state->network;
    const tk_settings *settings = network->settings;
    const tkgcn_dataset *dataset = training->dataset;
    tk_regression_data data = {
        training->model,      tk_regression_lags(settings), network->latent, tk_token_length(network),
        dataset->frame_count, tk_regression_modes(network), .arena = &arena};
    float *tokens = NULL;
    TK_TRY(tk_tokenize(training->model, dataset, &arena, &tokens));
    data.tokens = tokens;
    data.samples = tk_arena_allocate(&arena, data.frame_count, sizeof *data.samples);
    data.whitening = (tk_scaler){tk_arena_allocate(&arena, data.modes, sizeof(float)),
                                 tk_arena_allocate(&arena, data.modes, sizeof(float)), data.modes};
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;

    const size_t needed = network->memory.fewest;
    data.sample_count =
        tk_list_samples(dataset, needed + 1, settings->regression.skip.items[0], data.samples);
    if (data.sample_count == 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE,
                       "no run has the %zu frames that the regression needs after regression.skip",
                       needed + 1);
    for (size_t i = 0; i < data.sample_count; i++)
        data.samples[i] += needed - 1;
    weigh_features(&data);
    TK_TRY(find_targets(dataset, &data));
    return settings->regression.kind == TK_REGRESSION_LINEAR ? tk_fit_linear(&data) : tk_fit_kernel(&data);
}

const tk_stage tk_regression_stage = {"regression", "regression.order and regression.stride", fewest_frames,
                                      .prepare = fit};
