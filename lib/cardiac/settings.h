/* The simulator's settings. The tables in settings.c say what each one means. */
#pragma once

#include "format/schema.h"

typedef struct {
    int32_t node, count;
    tk_reals point;
    double radius, start, duration, period, amplitude;
} tk_stimulus;

typedef struct {
    int32_t tag;
    double conductivity;
} tk_region;

typedef struct {
    int32_t protocol, frames;
    double frame_interval, time_step, smallest_time_step;
    double diffusion, cross_fibre_ratio, a, k, e0, mu1, mu2;
    int32_t apex, second_site;
    double reentry_time;
    tk_records regions; /* of tk_region */
    tk_records stimuli; /* of tk_stimulus */
} tk_simulator_settings;

extern const tk_schema tk_simulator_schema;

/* Creates a config that holds `settings`. */
tkgcn_status tk_simulator_settings_export(const tk_simulator_settings *settings, tkgcn_config **config);
