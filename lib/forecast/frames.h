/* Checks on the frames that callers pass. */
#pragma once

#include <tkgcn/status.h>

/* Fails unless `length` values are one or more whole frames. */
tkgcn_status tk_check_frame_length(size_t length, size_t node_count, size_t channel_count);

/* The same, and fails on a value that is not finite, naming its place. */
tkgcn_status tk_check_frames(const float *frames, size_t length, size_t node_count, size_t channel_count);
