/** @file
 *  Models: creating, training, saving and loading. */
#ifndef TKGCN_MODEL_H
#define TKGCN_MODEL_H

#include <tkgcn/config.h>
#include <tkgcn/context.h>
#include <tkgcn/dataset.h>
#include <tkgcn/graph.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A codec, which maps a frame to a latent vector and back, and a stepper, which advances that vector.
 *  Any number of threads may use a model through its `const` functions while no thread trains it. */
typedef struct tkgcn_model tkgcn_model;

/** Called after each training step, on the thread that called tkgcn_model_fit().
 *  @param stage  A static name, such as "codec" or "stepper". While settings are being chosen it is "search"
 *                or "choice", with a validation error as the loss, or the name of a trial.
 *  @param step   The steps done in this stage, from 1 to @p step_count.
 *  @return 0 to go on, anything else to cancel. */
typedef int32_t (*tkgcn_progress_callback)(void *user, const char *stage, int64_t step, int64_t step_count,
                                           double loss);

/** Creates the default configuration of a model. Its key `preset` selects a named recipe. */
TKGCN_API tkgcn_status tkgcn_model_config_create(tkgcn_config **config);

/** Creates an untrained model of fields with @p channel_count values at each node of @p graph.
 *  @param config  Is copied. NULL stands for the defaults. */
TKGCN_API tkgcn_status tkgcn_model_create(const tkgcn_context *context, const tkgcn_graph *graph,
                                          size_t channel_count, const tkgcn_config *config,
                                          tkgcn_model **model);

/** Creates a model with the settings of @p config and the codec of @p model, trained or not. It has the
 *  stepper's weights too, if that stepper is the same. It can forecast once it has been fitted; with
 *  `codec.steps` at 0, the fit leaves the codec as it is.
 *  @return TKGCN_ERROR_CONFIG if @p config describes another codec. */
TKGCN_API tkgcn_status tkgcn_model_derive(const tkgcn_model *model, const tkgcn_config *config,
                                          tkgcn_model **derived);

/** Gives up the caller's reference. NULL is allowed. */
TKGCN_API void tkgcn_model_release(tkgcn_model *model);

/** Trains every stage on @p dataset. A cancelled call keeps its work: another on the same frames, also after
 *  saving and loading, ends with the bits of an unbroken one. A trained model goes on from its weights.
 *  @param progress  May be NULL.
 *  @return TKGCN_ERROR_DIVERGED if the loss stops being finite; TKGCN_CANCELLED if @p progress cancels. */
TKGCN_API tkgcn_status tkgcn_model_fit(tkgcn_model *model, const tkgcn_dataset *dataset,
                                       tkgcn_progress_callback progress, void *user);

/** Writes one safetensors file with all that a forecast needs. A file at @p path is replaced atomically. */
TKGCN_API tkgcn_status tkgcn_model_save(const tkgcn_model *model, const char *path);

/** Reads a file that tkgcn_model_save() wrote. */
TKGCN_API tkgcn_status tkgcn_model_load(const tkgcn_context *context, const char *path, tkgcn_model **model);

/** @return The number of nodes in a frame. */
TKGCN_API size_t tkgcn_model_node_count(const tkgcn_model *model);

/** @return The number of values at each node. */
TKGCN_API size_t tkgcn_model_channel_count(const tkgcn_model *model);

/** @return The number of known inputs, per frame or per frame and node, that the model was trained with. */
TKGCN_API size_t tkgcn_model_input_count(const tkgcn_model *model);

/** @return Where those inputs act. */
TKGCN_API tkgcn_input_layout tkgcn_model_input_layout(const tkgcn_model *model);

/** @return The number of constants per run that the model was trained with. */
TKGCN_API size_t tkgcn_model_run_parameter_count(const tkgcn_model *model);

/** @return The fewest frames that a forecaster must observe before it can step. */
TKGCN_API size_t tkgcn_model_shortest_prompt(const tkgcn_model *model);

/** @return The time between the frames that the model was trained on, or 0 before training. */
TKGCN_API double tkgcn_model_time_step(const tkgcn_model *model);

/** @return 1 if the model can forecast, and otherwise 0. */
TKGCN_API int32_t tkgcn_model_is_trained(const tkgcn_model *model);

/** @return 1 if the model's latest fit ran to its end, and otherwise 0. */
TKGCN_API int32_t tkgcn_model_is_finished(const tkgcn_model *model);

/** @return The number of values in all the model's weights. */
TKGCN_API size_t tkgcn_model_parameter_count(const tkgcn_model *model);

/** @return The model's configuration, valid until the model is trained or released. */
TKGCN_API const tkgcn_config *tkgcn_model_config(const tkgcn_model *model);

/** @return The model's graph, valid until the model is released. */
TKGCN_API const tkgcn_graph *tkgcn_model_graph(const tkgcn_model *model);

/** @return The static name of a stage of training, or NULL past the last one. Stages count from 0. */
TKGCN_API const char *tkgcn_model_stage_name(const tkgcn_model *model, size_t stage);

/** Copies the loss curve of the latest tkgcn_model_fit() that took steps in @p stage.
 *  @param points  Receives as many points as @p length values hold, `[point][2]`: a step, and the mean loss
 * of the steps since the point before. May be NULL.
 *  @return The number of points in the curve: at most 128, and 0 for a stage that took no steps. */
TKGCN_API size_t tkgcn_model_loss_history(const tkgcn_model *model, size_t stage, double *points,
                                          size_t length);

/** @return The name of a weight, valid until the model is trained or released, or NULL past the last one. */
TKGCN_API const char *tkgcn_model_weight_name(const tkgcn_model *model, size_t index);

/** Gets the shape of a weight. Those of dense layers are `[input][output]`. */
TKGCN_API tkgcn_status tkgcn_model_weight_shape(const tkgcn_model *model, const char *name, size_t *rows,
                                                size_t *columns);

/** Copies a weight's values. */
TKGCN_API tkgcn_status tkgcn_model_get_weight(const tkgcn_model *model, const char *name, float *values,
                                              size_t length);

/** Replaces a weight's values. */
TKGCN_API tkgcn_status tkgcn_model_set_weight(tkgcn_model *model, const char *name, const float *values,
                                              size_t length);

#ifdef __cplusplus
}
#endif
#endif
