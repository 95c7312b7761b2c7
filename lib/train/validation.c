/* Validation roll-outs. */
#include "train/validation.h"

#include "base/failure.h"

#include "train/scaling.h"

#include <math.h>

size_t tk_unheld_frames(const tk_settings *settings, const tkgcn_dataset *dataset)
{
    return dataset->frame_count - tk_min((size_t)settings->validation.frames, dataset->frame_count / 4);
}

bool tk_stops_early(const tk_settings *settings, const tk_stage *stage)
{
    return (stage == &tk_stepper_stage || stage == &tk_local_stage) && settings->validation.interval > 0;
}

static int32_t pass_on(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)stage;
    const tk_training *outer = user;
    return outer->progress(outer->user, "trial", step, step_count, loss);
}

tk_training tk_trial_of(const tk_training *outer, tkgcn_model *model, const tkgcn_dataset *dataset,
                        bool reports)
{
    return (tk_training){model, dataset, reports && outer->progress ? pass_on : NULL, (void *)outer,
                         outer->host};
}

tkgcn_status tk_observe_along(tkgcn_forecaster *forecaster, const tkgcn_dataset *dataset, size_t first,
                              size_t count)
{
    const size_t length = forecaster->network->frame_length;
    return tkgcn_forecaster_observe_driven(
        forecaster, dataset->frames + first * length, count * length, tk_dataset_drive(dataset, first).inputs,
        count * tk_input_length(dataset->input_shape, dataset->node_count));
}

tkgcn_status tk_observe_until(tkgcn_forecaster *forecaster, const tkgcn_dataset *dataset, size_t origin)
{
    const size_t begin = dataset->runs[tk_run_of(dataset, origin)].start;
    const tk_drive drive = tk_dataset_drive(dataset, begin);
    TK_TRY(tkgcn_forecaster_reset(forecaster));
    TK_TRY(tkgcn_forecaster_set_frame_number(forecaster, drive.frame_number));
    TK_TRY(
        tkgcn_forecaster_set_parameters(forecaster, drive.parameters, dataset->input_shape.parameter_count));
    return tk_observe_along(forecaster, dataset, begin, origin - begin);
}

tkgcn_status tk_forecast_along(tkgcn_forecaster *forecaster, const tkgcn_dataset *dataset, size_t first,
                               size_t count, float *frames)
{
    return tkgcn_forecaster_step_driven(forecaster, count, tk_dataset_drive(dataset, first).inputs,
                                        count * tk_input_length(dataset->input_shape, dataset->node_count),
                                        frames, count * forecaster->network->frame_length);
}

typedef struct {
    const tkgcn_dataset *dataset;
    tkgcn_forecaster *forecaster;
    tk_scaler scaler;
    float *frames;
    double squares, count;
} scoring;

static tkgcn_status score_roll_out(scoring *s, size_t origin, size_t end)
{
    const size_t length = s->scaler.length;
    TK_TRY(tk_observe_until(s->forecaster, s->dataset, origin));
    for (size_t frame = origin; frame < end; frame += TK_FRAMES_AT_ONCE) {
        const size_t count = tk_min(TK_FRAMES_AT_ONCE, end - frame);
        TK_TRY(tk_forecast_along(s->forecaster, s->dataset, frame, count, s->frames));
        for (size_t row = 0; row < count; row++)
            for (size_t i = 0, at = (frame + row) * length; i < length; i++, at++) {
                double gap =
                    ((double)s->frames[row * length + i] - s->dataset->frames[at]) / s->scaler.scale[i];
                bool known = !s->dataset->missing || !s->dataset->missing[at];
                s->squares += known ? gap * gap : 0;
                s->count += known;
            }
    }
    return TKGCN_OK;
}

/* The origins leave room for the horizon, or for half of the held-out frames if that is less. */
static tkgcn_status score_origins(scoring *s, const tk_network *network, size_t first)
{
    const size_t held = s->dataset->frame_count - first,
                 horizon = (size_t)network->settings->validation.horizon;
    const size_t room = held - tk_min(horizon, held / 2),
                 origins = tk_min((size_t)network->settings->validation.origins, room);
    for (size_t i = 0; i < origins; i++) {
        const size_t wanted = first + i * room / origins, run = tk_run_of(s->dataset, wanted);
        const size_t origin = tk_max(wanted, s->dataset->runs[run].start + network->memory.fewest);
        if (origin < tk_run_end(s->dataset, run))
            TK_TRY(score_roll_out(s, origin, tk_min(origin + horizon, tk_run_end(s->dataset, run))));
    }
    return TKGCN_OK;
}

tkgcn_status tk_validate(const tkgcn_model *model, const tkgcn_dataset *dataset, size_t first, double *error)
{
    TK_SCOPED_ARENA(arena);
    const tk_model_state *state = &model->state;
    const size_t length = state->network->frame_length;
    float *values = tk_arena_allocate(&arena, (TK_FRAMES_AT_ONCE + 2) * length, sizeof(float));
    if (!values)
        return TKGCN_ERROR_MEMORY;
    scoring s = {dataset, .scaler = {values, values + length, length}, .frames = values + 2 * length};
    tk_fit_frame_scaler(s.scaler, TK_SCALING_STANDARD, dataset->frames, dataset->frame_count,
                        dataset->channel_count);
    TK_TRY(tk_forecaster_create(&model->context, state->network, state->weights, &s.forecaster));
    tkgcn_status status = score_origins(&s, state->network, first);
    tkgcn_forecaster_release(s.forecaster);
    *error = status == TKGCN_OK && s.count > 0 ? s.squares / s.count : INFINITY;
    return status == TKGCN_ERROR_DIVERGED ? TKGCN_OK : status;
}
