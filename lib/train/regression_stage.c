/* The last stage: a regression on what the stepper leaves. */
#include "base/failure.h"
#include "model/runner.h"
#include "train/regression.h"
#include "train/scaling.h"
#include "train/validation.h"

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
    const float share = (float)data->model->state.network->settings->stepper.share;
    for (size_t run = 0; run < dataset->run_count; run++) {
        memset(stepper->tape.state, 0, stepper->tape.state_length * sizeof(float));
        stepper->tape.seen = 0;
        for (size_t frame = dataset->run_starts[run]; frame + 1 < tk_run_end(dataset, run); frame++) {
            memcpy(stepper->input->value, data->latents + frame * data->latent, data->latent * sizeof(float));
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
    data->targets = tk_arena_duplicate(data->arena, data->latents + data->latent, data->frame_count - 1,
                                       data->latent * sizeof(float));
    if (!data->targets || !state->network->stepper)
        return data->targets ? TKGCN_OK : TKGCN_ERROR_MEMORY;
    tk_runner stepper;
    tkgcn_status status =
        tk_runner_start(&stepper, &data->model->context, state->network, state->weights->values,
                        state->network->stepper->stream, 1, data->latent);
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

static tkgcn_status fit(const tk_training *training, bool first_time)
{
    (void)first_time;
    static const char *const keys[] = {"regression.order",
                                       "regression.stride",
                                       "regression.modes",
                                       "regression.sharpness",
                                       "regression.skip",
                                       "regression.ridge",
                                       NULL};
    TK_TRY(tk_search(training, &tk_regression_stage, keys));
    TK_SCOPED_ARENA(arena);
    tk_model_state *state = &training->model->state;
    TK_TRY(tk_buffer_own(&state->weights));
    const tk_network *network = state->network;
    const tk_settings *settings = network->settings;
    const tkgcn_dataset *dataset = training->dataset;
    tk_regression_data data = {training->model,      tk_regression_lags(settings),
                               network->latent,      tk_regression_modes(network),
                               dataset->frame_count, .arena = &arena};
    float *latents = NULL;
    TK_TRY(tk_encode_dataset(training->model, dataset, &arena, &latents));
    data.latents = latents;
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
    tk_fit_whitening(data.whitening, settings->regression.whitening, latents, data.frame_count, data.latent,
                     tk_latent_scaler(network, state->weights->values).scale);
    TK_TRY(find_targets(dataset, &data));
    return settings->regression.kind == TK_REGRESSION_LINEAR ? tk_fit_linear(&data) : tk_fit_kernel(&data);
}

const tk_stage tk_regression_stage = {"regression", "regression.order and regression.stride", fewest_frames,
                                      .prepare = fit};
