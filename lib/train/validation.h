/* Judging models by roll-outs into the last frames of the training data, which they were not fitted on. */
#pragma once

#include "forecast/forecaster.h"
#include "train/stage.h"

/* The frames that are left to fit on. */
size_t tk_unheld_frames(const tk_settings *settings, const tkgcn_dataset *dataset);

/* True if the stage leaves the others out, to score its weights on them. */
bool tk_stops_early(const tk_settings *settings, const tk_stage *stage);

/* Observes `count` frames of one run, from `first` on. */
tkgcn_status tk_observe_along(tkgcn_forecaster *forecaster, const tkgcn_dataset *dataset, size_t first,
                              size_t count);

/* Resets the forecaster, and has it observe the run that holds frame `origin` up to that frame. */
tkgcn_status tk_observe_until(tkgcn_forecaster *forecaster, const tkgcn_dataset *dataset, size_t origin);

/* Forecasts `count` frames under the inputs of those from `first` on. */
tkgcn_status tk_forecast_along(tkgcn_forecaster *forecaster, const tkgcn_dataset *dataset, size_t first,
                               size_t count, float *frames);

/* The mean squared error of roll-outs that start at frame `first` or later, with each channel divided by its
 * deviation in the dataset.
 * It is infinite if one diverges or none can start. */
tkgcn_status tk_validate(const tkgcn_model *model, const tkgcn_dataset *dataset, size_t first, double *error);

/* The training of another model within `outer`. If it `reports`, its steps reach the callback as a trial's.
 */
tk_training tk_trial_of(const tk_training *outer, tkgcn_model *model, const tkgcn_dataset *dataset,
                        bool reports);

/* Tries every combination of the candidates of the first `key_count` of `keys`, a list that ends with NULL,
 * by training from `stage` on, and reconfigures the model with the best. The other keys take their first
 * candidates meanwhile. */
tkgcn_status tk_search(const tk_training *training, const tk_stage *stage, const char *const *keys,
                       size_t key_count);

/* Calibrates a fitted model if that takes no more gradient steps, or a twin is asked for. Too few frames are
 * no failure. */
tkgcn_status tk_calibrate_after_fit(const tk_training *training);

/* True for a failure that belongs to one candidate, and need not end the search. */
static inline bool tk_is_lost_trial(tkgcn_status status)
{
    return status == TKGCN_ERROR_DIVERGED || status == TKGCN_ERROR_SHAPE || status == TKGCN_ERROR_CONFIG;
}
