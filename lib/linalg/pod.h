/* Proper orthogonal decomposition. */
#pragma once

#include "base/context.h"

/* Rows of (value - offset[column]) / scale[column]. */
typedef struct {
    const float *values, *offset, *scale;
    size_t rows, columns;
} tk_samples;

/* Writes the `rank` directions, [rank][column], that hold most of the samples' energy. Those that the samples
 * do not span are zero. If both sizes are above 2,048, that many rows are used, evenly spread. */
tkgcn_status tk_pod(const tkgcn_context *context, tk_samples samples, size_t rank, float *basis);
