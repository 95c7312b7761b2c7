/* The closed-form fits of model/regression.c. */
#pragma once

#include "train/stage.h"

typedef struct {
    tkgcn_model *model;
    tk_lags lags;
    size_t latent, width, frame_count;
    size_t modes;                  /* the first features of a token, which are the ones read */
    const float *tokens;           /* [frame][width] */
    float *targets;                /* [frame][latent]: the next frame's, less the stepper's share of it */
    tk_scaler whitening;           /* of the modes */
    size_t *samples, sample_count; /* the newest frame of each */
    tk_arena *arena;
} tk_regression_data;

tkgcn_status tk_fit_linear(const tk_regression_data *data);
tkgcn_status tk_fit_kernel(const tk_regression_data *all);

/* Writes the targets' mean over the samples, or zeros if not `centred`, and the targets less it, as
 * [latent][sample]. */
void tk_centre_targets(const tk_regression_data *data, bool centred, float *mean, double *sides);
