/* AdamW with gradient clipping and a schedule. */
#pragma once

#include "model/settings.h"
#include "nn/tape.h"

/* The learning rate of step number `step`, counted from 0. */
double tk_learning_rate(const tk_settings *settings, const tk_budget *budget, int64_t step);

/* Updates the weights that `tape` differentiates, from its gradient. `moments` holds twice as many values.
 * Returns false, having changed nothing, if the gradient is not finite. */
bool tk_adamw_step(const tk_tape *tape, const tk_settings *settings, const tk_budget *budget, int64_t step,
                   float *weights, float *moments);
