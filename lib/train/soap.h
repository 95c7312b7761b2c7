/* SOAP (Vyas et al., 2024): Adam in the eigenvectors of a weight matrix's gradient covariances. On small
 * networks, whose features are strongly correlated, it reaches a lower loss in the same number of steps. */
#pragma once

#include "nn/tape.h"

/* The floats of state that it needs for a weight, or 0 if that weight is left to plain Adam. */
size_t tk_soap_state_length(const tk_weight *weight);

typedef struct {
    size_t rows, columns;
    float *weights, *mean, *square, *state;
    const float *gradient;
} tk_soap_matrix;

/* `step` counts from 0. If new eigenvectors cannot be found, the old ones stay. */
void tk_soap_step(const tk_tape *tape, const tk_adam_step *adam, int64_t step, tk_soap_matrix matrix,
                  float *work);

/* The floats of `work`, for any weight. */
size_t tk_soap_work_length(void);
