/* AdamW with gradient clipping and a schedule. */
#pragma once

#include "model/settings.h"
#include "nn/tape.h"

/* The learning rate of step number `step`, counted from 0. */
double tk_learning_rate(const tk_settings *settings, const tk_budget *budget, int64_t step);

/* The floats that the optimizer keeps between steps. */
size_t tk_moments_length(const tk_tape *tape, const tk_settings *settings);

/* Updates the weights that `tape` differentiates, from its gradient. SOAP uses the tape's scratch.
 * Returns false, having changed nothing, if the gradient is not finite. */
bool tk_adamw_step(const tk_tape *tape, const tk_settings *settings, const tk_budget *budget, int64_t step,
                   float *weights, float *moments);
