/** @file
 *  When not to trust a forecast: prediction intervals, and the novelty of observed frames.
 *
 *  Both need a calibrated model. tkgcn_model_fit() calibrates one on the last `validation.frames` frames if
 * its last stage is fitted in closed form or stops early. Any change to the weights drops the calibration. */
#ifndef TKGCN_TRUST_H
#define TKGCN_TRUST_H

#include <tkgcn/forecaster.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Calibrates a trained model by roll-outs into frames that it was not trained on.
 *  @param first    The first such frame, counted over all the runs. Earlier ones only serve as a prompt.
 *  @param horizon  The steps that intervals will cover: at most half of the frames of some run that follow
 * its prompt. 0 stands for `intervals.horizon`, or as many as there is room for.
 *  @return TKGCN_ERROR_SHAPE if there are too few frames; TKGCN_ERROR_DIVERGED if a roll-out diverges. */
TKGCN_API tkgcn_status tkgcn_model_calibrate(tkgcn_model *model, const tkgcn_dataset *dataset, size_t first,
                                             size_t horizon);

/** @return The number of steps for which the model has intervals: 0 if it is not calibrated. */
TKGCN_API size_t tkgcn_model_calibrated_horizon(const tkgcn_model *model);

/** Gets prediction intervals. In the calibration, the share @p level of the true values lay within their
 * margin of the forecast, on either side.
 *  @param level    From 0.5 to 0.99.
 *  @param first    The first step wanted. Step 0 is the frame after the last observed one.
 *  @param margins  Receives `[step][node][channel]`, for as many steps as @p length values hold.
 *  @return TKGCN_ERROR_STATE for a step past the calibrated horizon. */
TKGCN_API tkgcn_status tkgcn_model_get_margins(const tkgcn_model *model, double level, size_t first,
                                               float *margins, size_t length);

/** Observes one frame, as tkgcn_forecaster_observe_driven() does, and scores how unlike the training data it
 * is: by how poorly the codec holds it and, once the prompt is long enough, by how far it is from the
 * one-step forecast. Held-out frames of the training data score 1 on average.
 *  @param novelty  Receives the score, which is NaN if every value is missing.
 *  @return TKGCN_ERROR_STATE if the model was not calibrated when the forecaster was created. */
TKGCN_API tkgcn_status tkgcn_forecaster_observe_scored(tkgcn_forecaster *forecaster, const float *frame,
                                                       size_t length, const float *inputs,
                                                       size_t inputs_length, double *novelty);

#ifdef __cplusplus
}
#endif
#endif
