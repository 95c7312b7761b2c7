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
        .run_count = 1,
        .run_starts = tk_allocate(1, sizeof(size_t)),
    };
    *dataset = made.frames && made.run_starts ? tk_duplicate(&made, 1, sizeof made) : NULL;
    if (!*dataset)
        tk_free(made.frames), tk_free(made.run_starts);
    return *dataset ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

void tkgcn_dataset_release(tkgcn_dataset *dataset)
{
    if (!dataset || !tk_drop(&dataset->references))
        return;
    tk_free(dataset->frames);
    tk_free(dataset->run_starts);
    tk_free(dataset);
}

size_t tkgcn_dataset_frame_count(const tkgcn_dataset *dataset)
{
    return dataset ? dataset->frame_count : 0;
}

tkgcn_dataset tk_dataset_head(const tkgcn_dataset *dataset, size_t frame_count)
{
    tkgcn_dataset head = *dataset;
    head.frame_count = frame_count;
    head.hash = tk_hash(dataset->hash, &frame_count, sizeof frame_count);
    while (head.run_count > 1 && head.run_starts[head.run_count - 1] >= frame_count)
        head.run_count--;
    return head;
}

size_t tk_longest_run(const tkgcn_dataset *dataset)
{
    size_t longest = 0;
    for (size_t run = 0; run < dataset->run_count; run++)
        longest = tk_max(longest, tk_run_end(dataset, run) - dataset->run_starts[run]);
    return longest;
}

size_t tk_run_around(const tkgcn_dataset *dataset, size_t frame, size_t *end)
{
    size_t run = dataset->run_count - 1;
    while (dataset->run_starts[run] > frame)
        run--;
    *end = tk_run_end(dataset, run);
    return dataset->run_starts[run];
}

size_t tk_list_samples(const tkgcn_dataset *dataset, size_t span, double skip, size_t *starts)
{
    size_t count = 0;
    for (size_t run = 0; run < dataset->run_count; run++) {
        const size_t begin = dataset->run_starts[run], end = tk_run_end(dataset, run);
        for (size_t start = begin + (size_t)(skip * (double)(end - begin)); start + span <= end; start++)
            starts[count++] = start;
    }
    return count;
}
