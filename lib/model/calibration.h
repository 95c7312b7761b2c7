/* What a model's errors on held-out frames were, as one buffer of floats beside its weights. */
#pragma once

#include "model/model.h"

enum {
    TK_LEAST_PERCENT = 50,
    TK_LEVEL_COUNT = 50, /* a per cent apart */
};

/* The ways in which a frame can be unlike the training data. */
enum { TK_CODEC_MISFIT, TK_STEP_MISFIT, TK_MISFIT_COUNT };

/* The margin of a value at a step is its scale times the quantile of its channel there. */
typedef struct {
    size_t horizon;
    float *usual;     /* [misfit]: the means */
    float *scale;     /* [node][channel] */
    float *quantiles; /* [step][channel][level] */
} tk_calibration;

size_t tk_calibration_length(const tk_network *network, size_t horizon);
tk_calibration tk_calibration_of(const tk_network *network, const tk_buffer *buffer);

/* Gives a state that has none the calibration from a file, unless no calibration looks like that. */
tkgcn_status tk_calibration_adopt(tk_model_state *state, const float *values, size_t length);

/* Says how to get one. */
tkgcn_status tk_fail_uncalibrated(void);
