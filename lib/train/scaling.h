/* Fits scalers to training data. */
#pragma once

#include "model/network.h"

typedef struct {
    double mean, variance, low, high;
} tk_summary;

tk_summary tk_summarize(const float *values, size_t count, size_t stride);

void tk_fit_frame_scaler(tk_scaler scaler, tk_scaling scaling, const float *frames, size_t frame_count,
                         size_t channel_count);

/* Fits the first scaler.length of each row's `stride` features: its own mean, and a scale in proportion to
 * the power `whitening` of its deviation, so that the standardized features have a mean square of 1 together.
 * Deviations are compared after multiplying by `units`, which may be NULL. */
void tk_fit_whitening(tk_scaler scaler, double whitening, const float *rows, size_t count, size_t stride,
                      const float *units);
