/* Checks on the frames that callers pass. */
#include "forecast/frames.h"

#include "base/failure.h"
#include "graph/graph.h"
#include "kernel/array.h"

#include <math.h>

tkgcn_status tk_check_frame_length(size_t length, size_t node_count, size_t channel_count)
{
    size_t frame_length = tk_product(node_count, channel_count);
    if (length == 0 || frame_length == 0 || length % frame_length != 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "%zu values are not one or more frames of %zu nodes x %zu channels",
                       length, node_count, channel_count);
    return TKGCN_OK;
}

tkgcn_status tk_check_frames(const float *frames, const uint8_t *mask, size_t length, size_t node_count,
                             size_t channel_count)
{
    TK_TRY(tk_check_frame_length(length, node_count, channel_count));
    for (size_t at = tk_array_baseline.all_finite(frames, length) ? length : 0; at < length; at++)
        if (isinf(frames[at]) && (!mask || mask[at]))
            return TK_FAIL(
                TKGCN_ERROR_ARGUMENT, "frame %zu of those given holds an infinity at node %zu, channel %zu",
                at / channel_count / node_count, at / channel_count % node_count, at % channel_count);
    return TKGCN_OK;
}

tkgcn_status tk_check_known(const char *name, const float *values, size_t length, size_t rows, size_t width)
{
    if (length == 0 && tk_product(rows, width) == 0)
        return TKGCN_OK;
    TK_TRY(tk_check_array(name, values, length, rows, width));
    for (size_t at = tk_array_baseline.all_finite(values, length) ? length : 0; at < length; at++)
        if (!isfinite(values[at]))
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "row %zu of the %s holds %g at place %zu; they must all be known", at / width,
                           name, values[at], at % width);
    return TKGCN_OK;
}

tkgcn_status tk_check_frame_number(int64_t number)
{
    const int64_t limit = (int64_t)1 << 53;
    return number < -limit || number > limit
               ? TK_FAIL(TKGCN_ERROR_ARGUMENT, "the frame number %lld is beyond 2^53", (long long)number)
               : TKGCN_OK;
}
