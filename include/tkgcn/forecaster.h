/** @file
 *  Streaming forecasts, for use inside a time loop. */
#ifndef TKGCN_FORECASTER_H
#define TKGCN_FORECASTER_H

#include <tkgcn/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The state of one forecast. It belongs to one thread at a time, keeps the weights that the model had when
 *  it was created, and allocates nothing afterwards. Frames are `[frame][node][channel]`, in the units and
 *  node order of the training data. */
typedef struct tkgcn_forecaster tkgcn_forecaster;

/** Creates a forecaster that has observed nothing.
 *  @param context  NULL stands for the model's.
 *  @return TKGCN_ERROR_STATE if the model is not trained. */
TKGCN_API tkgcn_status tkgcn_forecaster_create(const tkgcn_context *context, const tkgcn_model *model,
                                               tkgcn_forecaster **forecaster);

/** Creates an independent forecaster in the same state. */
TKGCN_API tkgcn_status tkgcn_forecaster_clone(const tkgcn_forecaster *forecaster, tkgcn_forecaster **clone);

/** Frees a forecaster. NULL is allowed. */
TKGCN_API void tkgcn_forecaster_release(tkgcn_forecaster *forecaster);

/** Returns to the state of a new forecaster. */
TKGCN_API tkgcn_status tkgcn_forecaster_reset(tkgcn_forecaster *forecaster);

/** Sets the constants of this run. A model that was trained with any needs them before its first frame. */
TKGCN_API tkgcn_status tkgcn_forecaster_set_parameters(tkgcn_forecaster *forecaster, const float *parameters,
                                                       size_t count);

/** Sets the number of the next frame, which starts at 0. It tells a model with a `period` the time of day. */
TKGCN_API tkgcn_status tkgcn_forecaster_set_frame_number(tkgcn_forecaster *forecaster, int64_t number);

/** Appends true frames, oldest first, to those observed or forecast so far. A value that is NaN is missing:
 *  it is interpolated from the other frames of the call, or else forecast.
 *  @param length  The number of values in @p frames: one or more whole frames.
 *  @return TKGCN_ERROR_ARGUMENT if the frames lie so far from the training data that their units must differ.
 */
TKGCN_API tkgcn_status tkgcn_forecaster_observe(tkgcn_forecaster *forecaster, const float *frames,
                                                size_t length);

/** The same for a model with inputs.
 *  @param inputs  A row for each frame, as in tkgcn_dataset_add_run(). */
TKGCN_API tkgcn_status tkgcn_forecaster_observe_driven(tkgcn_forecaster *forecaster, const float *frames,
                                                       size_t length, const float *inputs,
                                                       size_t inputs_length);

/** Corrects the newest frame by an observation of it, in which NaN marks what was not observed. The nodes
 *  around the observed ones move along with them. */
TKGCN_API tkgcn_status tkgcn_forecaster_correct(tkgcn_forecaster *forecaster, const float *frame,
                                                size_t length);

/** Forecasts as many frames as @p frames holds. One call for n frames gives the same bits as n calls for one.
 *  @param length  The number of values in @p frames: one or more whole frames.
 *  @return TKGCN_ERROR_STATE if fewer frames than tkgcn_model_shortest_prompt() have been observed. */
TKGCN_API tkgcn_status tkgcn_forecaster_step(tkgcn_forecaster *forecaster, float *frames, size_t length);

/** Forecasts @p step_count frames without decoding them. */
TKGCN_API tkgcn_status tkgcn_forecaster_advance(tkgcn_forecaster *forecaster, size_t step_count);

/** Forecasts @p step_count frames of a model with or without inputs.
 *  @param inputs  A row for each step: what acts on the way to its frame.
 *  @param frames  Receives the frames, or is NULL with a @p length of 0 to skip decoding. */
TKGCN_API tkgcn_status tkgcn_forecaster_step_driven(tkgcn_forecaster *forecaster, size_t step_count,
                                                    const float *inputs, size_t inputs_length, float *frames,
                                                    size_t length);

/** Decodes the newest frame, observed or forecast.
 *  @param nodes   The @p node_count nodes wanted, or NULL with a count of 0 for all of them.
 *  @param values  Receives `[node][channel]`, @p length values in all. */
TKGCN_API tkgcn_status tkgcn_forecaster_decode(tkgcn_forecaster *forecaster, const int32_t *nodes,
                                               size_t node_count, float *values, size_t length);

/** @return The number of bytes in a snapshot. */
TKGCN_API size_t tkgcn_forecaster_snapshot_size(const tkgcn_forecaster *forecaster);

/** Copies the state into the @p size bytes at @p snapshot. */
TKGCN_API tkgcn_status tkgcn_forecaster_snapshot(const tkgcn_forecaster *forecaster, void *snapshot,
                                                 size_t size);

/** Returns to a state that a forecaster of the same weights has saved, in this process or another. */
TKGCN_API tkgcn_status tkgcn_forecaster_restore(tkgcn_forecaster *forecaster, const void *snapshot,
                                                size_t size);

#ifdef __cplusplus
}
#endif
#endif
