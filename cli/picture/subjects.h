/* What both render and a report show: chosen times, activation maps and Koopman modes. */
#pragma once

#include "picture/figure.h"

#include <tkgcn/io.h>
#include <tkgcn/spectrum.h>

enum { USUAL_COLUMNS = 8, USUAL_PICTURED_MODES = 6 };

/* Frame k of what is drawn is at start + k step. */
typedef struct {
    double start, step;
    const char *unit; /* may be empty */
} timeline;

/* That of a forecast, whose time counts from the last observed frame. The series gives the unit, if its
 * frames are `step` apart. */
timeline forecast_timeline(const tkgcn_series *series, double step);

/* Writes "name (unit)", or whichever of the two is not empty. */
void label_quantity(label text, const char *name, const char *unit);
void label_time(label text, timeline times, size_t frame);

/* The steps of a forecast that get a column, counted from 0: early ones lie closer. Returns how many. */
size_t usual_steps(size_t horizon, size_t steps[USUAL_COLUMNS]);

/* Copies `count` values that lie `stride` apart. `to` may be the start of the same array. */
void copy_strided(float *to, const float *from, size_t count, size_t stride);

/* When each node of `frames`, [frame][node], first rises through the middle of `levels`; NaN if never. */
void find_activation(float *map, const float *frames, size_t frame_count, size_t node_count, extent levels,
                     timeline times);

/* Colours a row of activation maps by the first, and labels the bar. */
void finish_activation(figure *grid, timeline times);

/* Replaces the figure by the leading modes in columns, with their real and imaginary parts in rows. */
outcome show_modes(figure *grid, const tkgcn_model *model, const tkgcn_spectrum *spectrum, size_t count,
                   size_t channel);
