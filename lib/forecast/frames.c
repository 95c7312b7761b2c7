/* Checks on the frames that callers pass. */
#include "forecast/frames.h"

#include "base/failure.h"
#include "base/memory.h"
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

tkgcn_status tk_check_frames(const float *frames, size_t length, size_t node_count, size_t channel_count)
{
    TK_TRY(tk_check_frame_length(length, node_count, channel_count));
    if (tk_array_baseline.all_finite(frames, length))
        return TKGCN_OK;
    size_t at = 0;
    while (isfinite(frames[at]))
        at++;
    return TK_FAIL(TKGCN_ERROR_ARGUMENT, "frame %zu of those given holds %s at node %zu, channel %zu",
                   at / channel_count / node_count, isnan(frames[at]) ? "NaN" : "an infinity",
                   at / channel_count % node_count, at % channel_count);
}
