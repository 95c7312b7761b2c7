/* The dataset handle. */
#include "train/dataset.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/random.h"
#include "forecast/frames.h"

#include <math.h>

tkgcn_status tkgcn_dataset_create(const float *frames, size_t length, size_t node_count, size_t channel_count,
                                  double time_step, tkgcn_dataset **dataset)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(dataset);
    *dataset = NULL;
    TK_REQUIRE(frames);
    if (!isfinite(time_step) || time_step <= 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the time step is %g, but must be positive", time_step);
    TK_TRY(tk_check_frames(frames, length, node_count, channel_count));
    const tkgcn_dataset made = {
        .frame_count = length / node_count / channel_count,
        .node_count = node_count,
        .channel_count = channel_count,
        .time_step = time_step,
        .hash = tk_hash(0, frames, length * sizeof *frames),
        .frames = tk_duplicate(frames, length, sizeof *frames),
    };
    *dataset = made.frames ? tk_duplicate(&made, 1, sizeof made) : NULL;
    if (!*dataset)
        tk_free(made.frames);
    return *dataset ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

void tkgcn_dataset_release(tkgcn_dataset *dataset)
{
    if (!dataset || !tk_drop(&dataset->references))
        return;
    tk_free(dataset->frames);
    tk_free(dataset);
}

size_t tkgcn_dataset_frame_count(const tkgcn_dataset *dataset)
{
    return dataset ? dataset->frame_count : 0;
}
