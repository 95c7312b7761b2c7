/* A series with what goes with it: its mask, inputs, parameters, and observations made during a forecast. */
#pragma once

#include "arguments.h"

#include <tkgcn/io.h>
#include <tkgcn/tkgcn.h>

/* It starts as {0}. Frames are named by their number in the file. */
typedef struct {
    size_t first; /* the frame of the first row of `frames` and `inputs` */
    size_t node_count, channel_count;
    float *frames; /* NaN where missing */
    tkgcn_input_layout layout;
    size_t input_count, parameter_count;
    float *inputs, *parameters; /* NULL if there are none */
    float *observations;        /* NULL if there are none */
    size_t first_observation;
} recording;

/* Replaces `*frames` by a range of the series, with NaN wherever its mask is 0. */
outcome read_masked_frames(const tkgcn_series *series, const run_options *run, frame_range range,
                           float **frames);

/* Reads the frames of `range`, and the inputs from its start up to `inputs_end`. Notes any missing values. */
outcome recording_load(recording *record, const tkgcn_series *series, const run_options *run,
                       frame_range range, size_t inputs_end);

/* Reads the frames `range` of --observations, if that is given. */
outcome recording_load_observations(recording *record, const arguments *given, frame_range range);

void recording_free(recording *record);

/* A view without inputs and parameters, for a baseline that cannot use them. It is not freed. */
recording recording_undriven(const recording *record);

/* Fails unless the inputs and parameters are like those of `owner`. */
outcome recording_check_like(const recording *record, const char *path, const recording *other,
                             const char *owner);
outcome recording_check_model(const recording *record, const char *path, const tkgcn_model *model);

/* Appends the frames before `end` to `*dataset`, which is created if it is NULL. */
tkgcn_status recording_add_run(const recording *record, size_t end, double time_step,
                               tkgcn_dataset **dataset);

/* Creates a forecaster that expects the first frame. */
tkgcn_status recording_start(const recording *record, const tkgcn_model *model,
                             tkgcn_forecaster **forecaster);

const float *recording_frame(const recording *record, size_t frame);

/* NULL if nothing was observed in that frame. */
const float *recording_observation(const recording *record, size_t frame);

/* The inputs of the frames `range`, or NULL, and how many values they are. */
const float *recording_inputs(const recording *record, frame_range range, size_t *length);

tkgcn_status recording_observe(const recording *record, tkgcn_forecaster *forecaster, frame_range range);

/* Forecasts the frames `range`. An observation corrects those after its own, so each stays a forecast. */
tkgcn_status recording_forecast(const recording *record, tkgcn_forecaster *forecaster, frame_range range,
                                float *frames);
