/* Every preset at tiny sizes, on the sheet of support/models.h. */
#pragma once

#include "model/settings.h"
#include "support/models.h"

enum {
    SERIES_FRAMES = 120, /* enough for the first candidates of every preset, and to validate on */
    FUTURE_FRAMES = 20,
};

/* The preset with a few steps in each stage, and then the keys of `yaml`. */
tkgcn_config *create_preset_config(const char *preset, const char *yaml);

/* An untrained model of that configuration, on one thread. */
tkgcn_model *create_preset_model(const char *preset, const char *yaml);

/* SERIES_FRAMES + FUTURE_FRAMES frames of the wave, `speed` times as fast. */
float *wave_series(size_t speed);

tkgcn_dataset *create_dataset(const float *frames, size_t frame_count);
tkgcn_status fit_frames(tkgcn_model *model, const float *frames, size_t frame_count);

/* The model fitted to the first SERIES_FRAMES of `series`. */
tkgcn_model *create_fitted_preset(const char *preset, const char *yaml, const float *series);

/* The FUTURE_FRAMES that the model forecasts from `frame_count` frames. */
float *forecast_from(const tkgcn_model *model, const float *frames, size_t frame_count);

/* The root mean square error, in channel 0, of that forecast from the first SERIES_FRAMES of `series`. */
double future_error(const tkgcn_model *model, const float *series);

/* Saves the model and loads it again. */
tkgcn_model *reload(const tkgcn_model *model);

/* The model's value of a key, as YAML. It lasts as long as the program. */
const char *setting_of(const tkgcn_model *model, const char *key);
