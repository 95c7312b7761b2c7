/* Operations on sequences, [sequence x position][feature]. Each has a file of its own. */
#pragma once

#include "nn/tape.h"

/* y = x W + bias + residual, with W as [input][output]. */
typedef struct {
    tk_tensor *weight;
    tk_tensor *bias, *residual; /* may be NULL */
    bool rectify;               /* ReLU. Only one other linear operation may read such an output. */
    bool transposed;            /* the weight, which must be fixed, is [output][input] */
    bool silent;                /* its weights start at zero */
} tk_linear_parts;

tk_tensor *tk_linear_with(tk_tape *tape, tk_tensor *x, tk_linear_parts parts);

/* A layer with the weights "layer.weight" and "layer.bias". Their fields in `parts` are filled in. */
tk_tensor *tk_linear(tk_tape *tape, const char *layer, tk_tensor *x, size_t outputs, tk_linear_parts parts);

/* Those two weights, drawn as PyTorch draws a linear layer's, or zero if `silent`. */
void tk_dense_weights(tk_tape *tape, const char *layer, size_t inputs, size_t outputs, bool silent,
                      tk_tensor **weight, tk_tensor **bias);

/* a x + b y. y may be NULL. */
tk_tensor *tk_mix(tk_tape *tape, double a, tk_tensor *x, double b, tk_tensor *y);

/* Layer normalization, with the weights "layer.gain" and "layer.bias". */
tk_tensor *tk_normalize(tk_tape *tape, const char *layer, tk_tensor *x);

/* Adds sines and cosines of the position within each sequence of `length` rows (Eq. 15). */
tk_tensor *tk_add_positions(tk_tape *tape, tk_tensor *x, size_t length);

/* The last `count` rows of each sequence of `length`. */
tk_tensor *tk_newest(tk_tape *tape, tk_tensor *x, size_t length, size_t count);

/* In a stream, where x is one row per run: the latest `length` rows, oldest first, zero before the first. */
tk_tensor *tk_history(tk_tape *tape, tk_tensor *x, size_t length);

typedef struct {
    size_t heads;
    size_t length; /* of each sequence of keys; its queries are its last positions */
    size_t band;   /* a query sees this many keys: its own position's and those before */
} tk_attention_shape;

/* Causal multi-head attention (Eqs. 16-18). A row of `keys_values` is a key and then a value. */
tk_tensor *tk_attend(tk_tape *tape, tk_tensor *queries, tk_tensor *keys_values, tk_attention_shape shape);

/* Rotary positions for the first `width` columns. x holds the last `count` positions of each sequence. */
tk_tensor *tk_rotate(tk_tape *tape, tk_tensor *x, size_t width, size_t count, tk_attention_shape shape);

/* An LSTM's hidden states, for gates of drive + the previous hidden state x matrix. Each sequence of `length`
 * rows starts from zero; a length of 0 means a stream. */
tk_tensor *tk_lstm(tk_tape *tape, tk_tensor *drive, tk_tensor *matrix, size_t length);

/* The rows of z, then each advanced by K, and so on up to K^steps (Eq. 10): [power x row][latent]. */
tk_tensor *tk_koopman(tk_tape *tape, tk_tensor *z, tk_tensor *matrix, size_t steps);

/* A row's term. Values whose target is NaN count as right. */
typedef enum {
    TK_LOSS_SQUARED,  /* its mean squared error */
    TK_LOSS_ROOT,     /* the root of that plus a floor, so that easy rows count as much as hard ones */
    TK_LOSS_ABSOLUTE, /* its mean absolute error */
} tk_loss;

/* Adds a weighted sum of the rows' terms to the loss. The target is constant, or NULL for zeros. Returns the
 * weights, for the caller to fill once the tape is planned. */
tk_tensor *tk_error(tk_tape *tape, tk_tensor *prediction, tk_tensor *target, tk_loss kind, double floor);
