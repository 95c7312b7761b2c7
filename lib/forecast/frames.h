/* Checks on the arrays that callers pass. */
#pragma once

#include <tkgcn/status.h>

/* Fails unless `length` values are one or more whole frames. */
tkgcn_status tk_check_frame_length(size_t length, size_t node_count, size_t channel_count);

/* The same, and fails on an infinity that `mask`, which may be NULL, does not hide. */
tkgcn_status tk_check_frames(const float *frames, const uint8_t *mask, size_t length, size_t node_count,
                             size_t channel_count);

/* Fails unless the array `name` is `rows` rows of `width` finite values. */
tkgcn_status tk_check_known(const char *name, const float *values, size_t length, size_t rows, size_t width);

/* Fails unless a frame's number is far enough from overflowing. */
tkgcn_status tk_check_frame_number(int64_t number);
