/** @file
 *  Training a step at a time, with the gradient in the caller's hands. */
#ifndef TKGCN_OPTIMIZER_H
#define TKGCN_OPTIMIZER_H

#include <tkgcn/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One stage of training: its loss, its batches, and AdamW with a schedule and clipping. It updates its model
 *  in place, and works until that model is fitted or given another optimizer. tkgcn_model_fit() is these
 *  calls in a loop, plus early stopping, and gives the same bits. */
typedef struct tkgcn_optimizer tkgcn_optimizer;

/** Begins a stage, or goes on with it if the model stopped there on the same frames. What the stage fits in
 *  closed form is fitted here, and some stages have no steps beyond that. It keeps the model and the dataset
 * alive.
 *  @param stage  Counts from 0; see tkgcn_model_stage_name(). The stages before it must have begun. */
TKGCN_API tkgcn_status tkgcn_optimizer_create(tkgcn_model *model, const tkgcn_dataset *dataset, size_t stage,
                                              tkgcn_optimizer **optimizer);

/** Frees an optimizer. NULL is allowed. */
TKGCN_API void tkgcn_optimizer_release(tkgcn_optimizer *optimizer);

/** @return The number of samples in a batch. */
TKGCN_API size_t tkgcn_optimizer_batch_size(const tkgcn_optimizer *optimizer);

/** @return The number of steps in the schedule. Any further steps keep its last rate. */
TKGCN_API int64_t tkgcn_optimizer_step_count(const tkgcn_optimizer *optimizer);

/** @return The number of steps taken in this stage. */
TKGCN_API int64_t tkgcn_optimizer_steps_done(const tkgcn_optimizer *optimizer);

/** Computes the loss of a batch, and replaces the gradient with that loss's.
 *  @param starts  The first frame of each sample, or NULL with a @p count of 0 for the step's random batch.
 *  @param loss    May be NULL.
 *  @return TKGCN_ERROR_DIVERGED if the loss is not finite. */
TKGCN_API tkgcn_status tkgcn_optimizer_backward(tkgcn_optimizer *optimizer, const size_t *starts,
                                                size_t count, double *loss);

/** Exposes the gradient, which the caller may change before the step: to average it over processes, say.
 *  @param name      One weight's, or NULL for the whole flat gradient.
 *  @param gradient  Receives a pointer that is valid until the optimizer is released. */
TKGCN_API tkgcn_status tkgcn_optimizer_gradient(tkgcn_optimizer *optimizer, const char *name,
                                                float **gradient, size_t *length);

/** Clips the gradient and updates the model's weights.
 *  @return TKGCN_ERROR_DIVERGED if the gradient is not finite. */
TKGCN_API tkgcn_status tkgcn_optimizer_step(tkgcn_optimizer *optimizer);

#ifdef __cplusplus
}
#endif
#endif
