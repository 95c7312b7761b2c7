/** @file
 *  Recorded frames to train on. */
#ifndef TKGCN_DATASET_H
#define TKGCN_DATASET_H

#include <tkgcn/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One or more runs of frames, `[frame][node][channel]`, with what acted on them. No training sample spans
 * two runs. A value that is NaN is missing: it is left out of the losses, and interpolated where a model must
 *  read it. Validation holds out the end of the last run. */
typedef struct tkgcn_dataset tkgcn_dataset;

/** Where known inputs act. */
typedef enum tkgcn_input_layout {
    TKGCN_INPUTS_SHARED = 0,  /**< On the whole mesh: `[frame][input]`. */
    TKGCN_INPUTS_PER_NODE = 1 /**< At each node: `[frame][node][input]`. */
} tkgcn_input_layout;

/** Creates a dataset whose first run is a copy of @p frames, or with no run yet if @p frames is NULL and
 *  @p length is 0.
 *  @param length     The number of values in @p frames: a multiple of node count x channel count.
 *  @param time_step  The time between frames, in any unit; the model reports times in the same one.
 *  @return TKGCN_ERROR_ARGUMENT if a value is infinite. */
TKGCN_API tkgcn_status tkgcn_dataset_create(const float *frames, size_t length, size_t node_count,
                                            size_t channel_count, double time_step, tkgcn_dataset **dataset);

/** Says what comes with each run of a dataset that has none yet.
 *  @param input_count      Known inputs, such as a stimulus, per frame or per frame and node. May be 0.
 *  @param parameter_count  Constants of a run, such as a conductivity. May be 0. */
TKGCN_API tkgcn_status tkgcn_dataset_declare_inputs(tkgcn_dataset *dataset, tkgcn_input_layout layout,
                                                    size_t input_count, size_t parameter_count);

/** Appends a copy of a run. An array that was not declared is NULL, with a length of 0.
 *  @param mask         NULL, or @p length bytes: where one is 0 the value is missing, whatever it holds.
 *  @param inputs       A row for each frame. Row t is what acts between frames t - 1 and t.
 *  @param first_frame  The number of the run's first frame, from which the key `period` tells the time of
 * day.
 *  @return TKGCN_ERROR_STATE while a fit or an optimizer uses the dataset. */
TKGCN_API tkgcn_status tkgcn_dataset_add_run(tkgcn_dataset *dataset, const float *frames, const uint8_t *mask,
                                             size_t length, const float *inputs, size_t inputs_length,
                                             const float *parameters, size_t parameter_count,
                                             int64_t first_frame);

/** Gives up the caller's reference. NULL is allowed. */
TKGCN_API void tkgcn_dataset_release(tkgcn_dataset *dataset);

/** @return The number of frames in all the runs. */
TKGCN_API size_t tkgcn_dataset_frame_count(const tkgcn_dataset *dataset);

/** @return The number of values that are missing. */
TKGCN_API size_t tkgcn_dataset_missing_count(const tkgcn_dataset *dataset);

#ifdef __cplusplus
}
#endif
#endif
