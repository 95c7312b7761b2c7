/* Fills in missing values, which are NaN. */
#pragma once

#include "graph/graph.h"

/* One value through time: `count` samples that lie `stride` apart. */
typedef struct {
    const float *values;
    size_t count, stride;
} tk_track;

/* A monotone cubic through the known samples around `at`, which follows a wavefront without overshoot. NaN
 * unless there is one within `reach` on each side. */
float tk_interpolate(tk_track track, size_t at, size_t reach);

/* The known sample nearest to `at`, or NaN if there is none. */
float tk_nearest_known(tk_track track, size_t at);

/* Gives each value that is still missing in a frame the mean of its channel there, or else the fallback's. */
void tk_fill_from_channel(float *frame, size_t node_count, size_t channel_count, const float *fallback);

/* Interpolates in time, holds across longer gaps, and gives a node that is never seen its channel's mean.
 * `track` has room for a value of each frame. */
void tk_fill_gaps(float *frames, size_t count, size_t node_count, size_t channel_count, float *track);

typedef struct {
    const tkgcn_graph *graph;
    size_t channel_count;
    const float *scale;    /* of each value */
    float *work;           /* [3][node] */
    const float *previous; /* the frame before, or NULL */
} tk_assimilation;

/* Moves a forecast `frame` to the known values of `observed`, and the nodes around them along with those.
 * With a previous frame they are shifted in time, since most of the error is waves that come early or late;
 * without one, they take a part of their neighbours' errors. */
void tk_assimilate(const tk_assimilation *job, float *frame, const float *observed);
