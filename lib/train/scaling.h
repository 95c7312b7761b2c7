/* Fits scalers to training data. */
#pragma once

#include "model/network.h"

void tk_fit_frame_scaler(tk_scaler scaler, tk_scaling scaling, const float *frames, size_t frame_count,
                         size_t channel_count);

/* Each feature's own mean, and one deviation for all, which keeps their proportions. */
void tk_fit_latent_scaler(tk_scaler scaler, const float *latents, size_t count);
