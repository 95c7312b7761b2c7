/* Frames to train on. */
#pragma once

#include "base/memory.h"

#include <tkgcn/dataset.h>

struct tkgcn_dataset {
    tk_references references;
    size_t frame_count, node_count, channel_count;
    double time_step;
    uint64_t hash; /* tells whether an unfinished training was on these frames */
    float *frames; /* of all the runs, one after another */
    size_t run_count;
    size_t *run_starts; /* [run] */
};

/* A view of the first `frame_count` frames. It holds no reference of its own, and cannot be released. */
tkgcn_dataset tk_dataset_head(const tkgcn_dataset *dataset, size_t frame_count);

static inline size_t tk_run_end(const tkgcn_dataset *dataset, size_t run)
{
    return run + 1 < dataset->run_count ? dataset->run_starts[run + 1] : dataset->frame_count;
}

size_t tk_longest_run(const tkgcn_dataset *dataset);

/* The first frame of the run that holds `frame`, and the frame after its last. */
size_t tk_run_around(const tkgcn_dataset *dataset, size_t frame, size_t *end);

/* Lists the frames at which `span` consecutive ones start within a run, leaving out the share `skip` of each
 * run. `starts` has room for every frame. Returns their number. */
size_t tk_list_samples(const tkgcn_dataset *dataset, size_t span, double skip, size_t *starts);
