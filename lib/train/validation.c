/* Validation roll-outs. */
#include "train/validation.h"

#include "base/failure.h"
#include "forecast/forecaster.h"

#include "train/scaling.h"

#include <math.h>

enum { FRAMES_AT_ONCE = 16 };

size_t tk_unheld_frames(const tk_settings *settings, const tkgcn_dataset *dataset)
{
    return dataset->frame_count - tk_min((size_t)settings->validation.frames, dataset->frame_count / 4);
}

typedef struct {
    const tkgcn_dataset *dataset;
    tkgcn_forecaster *forecaster;
    tk_scaler scaler;
    float *frames;
    double squares, count;
} scoring;

static tkgcn_status score_roll_out(scoring *s, size_t begin, size_t origin, size_t end)
{
    const size_t length = s->scaler.length;
    TK_TRY(tkgcn_forecaster_reset(s->forecaster));
    TK_TRY(tkgcn_forecaster_observe(s->forecaster, s->dataset->frames + begin * length,
                                    (origin - begin) * length));
    for (size_t frame = origin; frame < end; frame += FRAMES_AT_ONCE) {
        const size_t values = tk_min(FRAMES_AT_ONCE, end - frame) * length;
        TK_TRY(tkgcn_forecaster_step(s->forecaster, s->frames, values));
        for (size_t at = 0; at < values; at += length)
            for (size_t i = 0; i < length; i++) {
                double gap = ((double)s->frames[at + i] - s->dataset->frames[frame * length + at + i]) /
                             s->scaler.scale[i];
                s->squares += gap * gap;
            }
        s->count += (double)values;
    }
    return TKGCN_OK;
}

/* The origins are spread over the first half of the held-out frames, and each roll-out goes to its run's end.
 */
static tkgcn_status score_origins(scoring *s, const tk_network *network, size_t first)
{
    const size_t held = s->dataset->frame_count - first;
    const size_t origins = tk_min((size_t)network->settings->validation.origins, tk_divide_up(held, 2));
    for (size_t i = 0; i < origins; i++) {
        size_t origin = first + i * held / (2 * origins), end = 0,
               begin = tk_run_around(s->dataset, origin, &end);
        origin = tk_max(origin, begin + network->memory.fewest);
        if (origin < end)
            TK_TRY(score_roll_out(s, begin, origin, end));
    }
    return TKGCN_OK;
}

tkgcn_status tk_validate(const tkgcn_model *model, const tkgcn_dataset *dataset, size_t first, double *error)
{
    TK_SCOPED_ARENA(arena);
    const tk_model_state *state = &model->state;
    const size_t length = state->network->frame_length;
    float *values = tk_arena_allocate(&arena, (FRAMES_AT_ONCE + 2) * length, sizeof(float));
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
