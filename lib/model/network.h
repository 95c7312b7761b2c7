/* The part of a model that never changes: its settings, geometry, codec, stepper and the catalog of weights.
 */
#pragma once

#include "base/number.h"
#include "model/settings.h"
#include "nn/delays.h"
#include "nn/field.h"
#include "nn/local.h"
#include "nn/sequence.h"

typedef struct tk_network tk_network;

/* A forward pass that maps each row of `input` to a row of its result. */
typedef tk_tensor *tk_pass(tk_tape *tape, const tk_network *network, tk_tensor *input);

typedef struct {
    size_t (*depth)(const tk_settings *settings); /* of the mesh's hierarchy; NULL for 0 */
    tkgcn_status (*prepare)(tk_network *network); /* sets the latent length, and builds any stencils */
    tk_pass *encode, *decode;
} tk_codec;

/* How many frames a step needs before it, and how many can affect it. */
typedef struct {
    size_t fewest, most;
} tk_memory;

typedef struct {
    tk_memory (*memory)(const tk_network *network);
    tk_pass *stream; /* from a token to the next latent vector; what it needs of earlier ones is the tape's
                        state */
    /* The same for every position of whole sequences, for training. NULL if it is not trained so. */
    tk_tensor *(*sequences)(tk_tape *tape, const tk_network *network, tk_tensor *z, size_t length);
} tk_stepper;

typedef struct {
    size_t count, parameter_count;
    bool per_node;
} tk_input_shape;

struct tk_network {
    tk_references references;
    tk_arena arena;
    tkgcn_config *config;
    const tk_settings *settings;
    const tk_codec *codec;
    const tk_stepper *stepper; /* NULL if the regression stands alone */
    tk_memory memory;          /* of the two together */
    size_t node_count, channel_count, frame_length, latent;
    tk_input_shape inputs;
    size_t drive,
        shared_drive; /* the features before the latent vector in a token, and those of the whole mesh */
    size_t trace_count, profile_count; /* among the shared features, and among those of each node */
    tk_hierarchy hierarchy;
    tk_level levels[TK_MOST_LEVELS];
    tk_stencil down[TK_MOST_LEVELS], up[TK_MOST_LEVELS]; /* by the level of their output */
    tk_catalog catalog;
};

extern const tk_codec tk_identity_codec, tk_pod_codec, tk_pod_graph_codec, tk_graph_codec, tk_cnn_codec;
extern const tk_stepper tk_transformer_stepper, tk_lstm_stepper, tk_koopman_stepper, tk_replay_stepper,
    tk_local_stepper;

tk_local_shape tk_local_shape_of(const tk_network *network);

/* A whole step of a stream: the stepper's share, plus the regression. */
tk_pass tk_step;

/* Adds the regression to `prediction`, which may be NULL. */
tk_tensor *tk_regression(tk_tape *tape, const tk_network *network, tk_tensor *z, tk_tensor *prediction);
tk_lags tk_regression_lags(const tk_settings *settings);
tk_kernel_shape tk_regression_shape(const tk_settings *settings);
size_t tk_regression_modes(const tk_network *network); /* the features of a token that it reads */

/* skip + ELU(SplineConv(x)) (Eq. 5), where the skip is x, or a pointwise layer if the widths differ. */
tk_tensor *tk_residual_block(tk_tape *tape, const char *part, size_t index, const tk_stencil *stencil,
                             tk_tensor *x, size_t outputs);

/* The values of a weight that exists. */
float *tk_weight_values(const tk_network *network, const float *weights, const char *name);

/* Takes over `hierarchy`, also on failure, and deepens it as far as the codec needs. */
tkgcn_status tk_network_create(const tkgcn_config *config, tk_hierarchy *hierarchy, size_t channel_count,
                               tk_input_shape inputs, tk_network **network);
tk_network *tk_network_retain(const tk_network *network);
void tk_network_release(tk_network *network);

static inline size_t tk_token_length(const tk_network *network)
{
    return network->drive + network->latent;
}

/* K, as [next][current]. */
tk_tensor *tk_koopman_matrix(tk_tape *tape, const tk_network *network);

/* Value = offset + scale x standardized value, for each value of a frame or of a latent vector. */
typedef struct {
    float *offset, *scale;
    size_t length;
} tk_scaler;

void tk_declare_scaler(tk_tape *tape, const char *layer, size_t length);
tk_scaler tk_frame_scaler(const tk_network *network, const float *weights);
tk_scaler tk_latent_scaler(const tk_network *network, const float *weights);

void tk_scaler_apply(const tk_tape *tape, tk_scaler scaler, float *target, const float *source, size_t rows);
void tk_scaler_undo(const tk_tape *tape, tk_scaler scaler, float *target, const float *source, size_t rows);

/* "part.index.layer", for as long as the enclosing block lasts. */
#define TK_LAYER(part, index, layer) tk_layer_name((char[TK_NAME_SIZE]){0}, (part), (index), (layer))

static inline const char *tk_layer_name(char *name, const char *part, size_t index, const char *layer)
{
    tk_format(name, TK_NAME_SIZE, "%s.%zu.%s", part, index, layer);
    return name;
}
