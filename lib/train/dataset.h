/* Frames to train on. */
#pragma once

#include "model/drive.h"

#include <tkgcn/dataset.h>

typedef struct {
    size_t start;        /* among the dataset's frames */
    int64_t first_frame; /* its own number for that frame */
} tk_run;

/* The arrays hold all the runs, one after another. */
struct tkgcn_dataset {
    tk_references references;
    size_t frame_count, node_count, channel_count, run_count, missing_count;
    size_t capacity; /* in frames, which also bounds the runs */
    tk_input_shape input_shape;
    double time_step;
    uint64_t hash;     /* tells whether an unfinished training was on these frames */
    float *frames;     /* with the gaps filled in */
    uint8_t *missing;  /* 1 for each value that was filled in; NULL if none was */
    float *inputs;     /* [frame][input length] */
    float *parameters; /* [run][parameter] */
    tk_run *runs;
};

/* A view of the first `frame_count` frames. It holds no reference of its own, and cannot be released. */
tkgcn_dataset tk_dataset_head(const tkgcn_dataset *dataset, size_t frame_count);

static inline size_t tk_run_end(const tkgcn_dataset *dataset, size_t run)
{
    return run + 1 < dataset->run_count ? dataset->runs[run + 1].start : dataset->frame_count;
}

size_t tk_longest_run(const tkgcn_dataset *dataset);

/* The run that holds `frame`. */
size_t tk_run_of(const tkgcn_dataset *dataset, size_t frame);

/* What led to `frame`. */
tk_drive tk_dataset_drive(const tkgcn_dataset *dataset, size_t frame);

/* Makes NaN of those values of `frame`, a copy of that frame, that are missing. */
void tk_mark_missing(const tkgcn_dataset *dataset, size_t index, float *frame);

/* Lists the frames at which `span` consecutive ones start within a run, leaving out the share `skip` of each
 * run. `starts` has room for every frame. Returns their number. */
size_t tk_list_samples(const tkgcn_dataset *dataset, size_t span, double skip, size_t *starts);

/* Lists the starts to draw batches from. Each of several runs gets a share in proportion to its frames, and
 * one with fewer than `span` but at least `least` is a sample that ends early. */
size_t tk_list_draws(const tkgcn_dataset *dataset, size_t span, size_t least, size_t *starts);
