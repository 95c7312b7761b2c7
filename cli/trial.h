/* What every method is put to: the frames to observe, the origins to forecast from, and the truth. */
#pragma once

#include "recording.h"

enum { MOST_PARTS = 3 };

typedef struct {
    frame_range observed; /* by the first forecast; a later one observes up to its origin */
    size_t horizon, origin_count, last_origin;
    size_t part_count; /* the thirds of the horizon */
    size_t node_count, channel_count;
    size_t first_channel, scored_channels;
    double time_step;
    bool cardiac; /* beats are scored */
    double rest, peak;
    size_t missing;   /* values of the truth */
    bool is_glimpsed; /* for a report, which follows one node */
    size_t traced_node;
    size_t quiet_step; /* at which its activation maps start */
    recording record;  /* with frames up to the last origin */
    float *truth;      /* the scored channels, from the first origin on */
} trial;

/* Reads what the options choose of --series. A `horizon` of 0 stands for the usual one. */
outcome trial_load(trial *test, const tkgcn_series *series, const arguments *given, size_t horizon,
                   double time_step);
void trial_free(trial *test);

/* The first frame of forecast number `index`. */
size_t trial_origin(const trial *test, size_t index);

/* The steps of a part of the horizon; the one after the last is the whole. */
frame_range trial_part(const trial *test, size_t part);

/* Packs the scored channels of `count` frames at their start. */
void trial_keep_scored(const trial *test, float *frames, size_t count);

/* The help of the options that trial_load() reads, for a command's table. */
#define TRIAL_OPTIONS                                                                                        \
    RECORDING_OPTIONS, [OPTION_OBSERVATIONS] = {.help = observations_help},                                  \
                       [OPTION_ORIGINS] =                                                                    \
                           {.help = "pool N forecasts, spread from frame B to the end (default: 1)"},        \
                       [OPTION_CHANNEL] = {.help =                                                           \
                                               "score this channel alone, counted from 0 (default: all)"},   \
                       [OPTION_CARDIAC] = {                                                                  \
                           .help = "score beats (default: if the data look like action potentials)"}
