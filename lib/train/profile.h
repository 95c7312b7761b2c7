/* The mean frame at each time of the cycle, which the local rule reads. */
#pragma once

#include "train/dataset.h"

void tk_fit_profile(const tk_driver *driver, tk_scaler scaler, const tkgcn_dataset *dataset);

/* Rewrites the profile among the features of the step to a training frame, without the frames around that
 * one. A rule that met its own target there would trust the profile too much. */
void tk_leave_own_cycle_out(const tk_driver *driver, tk_scaler scaler, const tkgcn_dataset *dataset,
                            size_t frame, float *features);
