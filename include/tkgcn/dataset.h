/** @file
 *  Recorded frames to train on. */
#ifndef TKGCN_DATASET_H
#define TKGCN_DATASET_H

#include <tkgcn/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A series of frames, `[frame][node][channel]`, with the time between them. */
typedef struct tkgcn_dataset tkgcn_dataset;

/** Creates a dataset from a copy of @p frames.
 *  @param length         The number of values in @p frames: a multiple of node count x channel count.
 *  @param time_step      The time between frames, in any unit; the model reports times in the same one.
 *  @return TKGCN_ERROR_ARGUMENT if a value is not finite. */
TKGCN_API tkgcn_status tkgcn_dataset_create(const float *frames, size_t length, size_t node_count,
                                            size_t channel_count, double time_step, tkgcn_dataset **dataset);

/** Gives up the caller's reference. NULL is allowed. */
TKGCN_API void tkgcn_dataset_release(tkgcn_dataset *dataset);

/** @return The number of frames. */
TKGCN_API size_t tkgcn_dataset_frame_count(const tkgcn_dataset *dataset);

#ifdef __cplusplus
}
#endif
#endif
