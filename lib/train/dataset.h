/* Frames to train on. */
#pragma once

#include "base/memory.h"

#include <tkgcn/dataset.h>

struct tkgcn_dataset {
    tk_references references;
    size_t frame_count, node_count, channel_count;
    double time_step;
    uint64_t hash; /* tells whether an unfinished training was on these frames */
    float *frames;
};
