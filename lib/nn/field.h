/* Operations on fields, [position x channel][batch]. The batch is padded to fill the vector lanes. */
#pragma once

#include "nn/stencil.h"
#include "nn/tape.h"

typedef enum {
    TK_PLAIN,
    TK_ELU,
    TK_SILENT, /* plain, with weights that start at zero */
} tk_pointwise_kind;

/* From frames, [frame][node x channel] in the graph's own order, to a field on `level`, and back. */
tk_tensor *tk_to_field(tk_tape *tape, tk_tensor *frames, const tk_level *level);
tk_tensor *tk_to_frames(tk_tape *tape, tk_tensor *field, const tk_level *level, size_t frame_count);

/* skip + ELU(SplineConv(x)) (Eqs. 4-5), with "layer.weight" as [matrix x input][output] and "layer.bias".
 * `skip` lies on the level of x, and may be NULL. */
tk_tensor *tk_convolve(tk_tape *tape, const char *layer, const tk_stencil *stencil, tk_tensor *x,
                       size_t outputs, tk_tensor *skip, bool elu);

/* The same dense layer at every node. */
tk_tensor *tk_pointwise(tk_tape *tape, const char *layer, const tk_level *level, tk_tensor *x, size_t outputs,
                        tk_pointwise_kind kind);

/* The mean over each cluster (Eq. 8). `coarse` is the level of the result. */
tk_tensor *tk_pool(tk_tape *tape, tk_tensor *x, const tk_level *coarse);
