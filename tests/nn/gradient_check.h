/* Compares an operation's backward pass with finite differences of its forward pass. */
#pragma once

#include "nn/field.h"
#include "nn/sequence.h"
#include "support/models.h"

enum { MOST_SIZES = 6 };

/* One tape under test. */
typedef struct trial trial;

typedef struct {
    const char *name;
    /* Appends the operation, on tensors from trial_input(). Returns its output, or NULL for a loss. */
    tk_tensor *(*build)(trial *t, tk_tape *tape, const size_t *sizes);
    size_t sizes[MOST_SIZES];
    bool kinked; /* it has a ReLU: its values lie on a grid that keeps them off the kink */
} gradient_case;

/* Values in [-1, 1) whose gradient is checked. */
tk_tensor *trial_input(trial *t, size_t rows, size_t columns);

/* Gives a lasting tensor values in [-1, 1) once the tape is planned. Returns it. */
tk_tensor *trial_constant(trial *t, tk_tensor *tensor);

/* The largest error of the gradient along a few random directions of each input and weight, as a share of
 * that gradient's norm. It covers every instruction set, with inputs that have one consumer, inputs that have
 * two, and constant inputs. Fails if the threads change a bit, or if inference gives another result. */
double gradient_error(const gradient_case *tested);
