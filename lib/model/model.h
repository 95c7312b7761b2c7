/* A model: a network, its weights, and how far its training has come. */
#pragma once

#include "model/network.h"

#include <tkgcn/model.h>

/* Floats that are shared until someone writes to them. */
typedef struct {
    tk_references references;
    size_t length;
    _Alignas(TK_ALIGNMENT) float values[];
} tk_buffer;

/* Sets the message and returns NULL on failure. `values` may be NULL for zeros. */
tk_buffer *tk_buffer_create(const float *values, size_t length);
tk_buffer *tk_buffer_retain(const tk_buffer *buffer);
void tk_buffer_release(tk_buffer *buffer);

/* Replaces the buffer by a copy if anyone else holds it. */
tkgcn_status tk_buffer_own(tk_buffer **buffer);

/* The history of losses is [stage][bin][field]. A bin holds consecutive steps, or none. */
enum { TK_MOST_STAGES = 4, TK_LOSS_BINS = 128 };
enum { TK_BIN_LAST_STEP, TK_BIN_STEPS, TK_BIN_MEAN, TK_BIN_LENGTH };
enum { TK_STAGE_LOSSES = TK_LOSS_BINS * TK_BIN_LENGTH, TK_LOSSES = TK_MOST_STAGES * TK_STAGE_LOSSES };

/* All that training changes. A copy made with tk_model_state_copy() costs nothing, and undoes a failed call.
 */
typedef struct {
    tk_network *network;
    tk_buffer *weights;
    tk_buffer *calibration; /* of these weights, or NULL */
    tk_buffer *losses;      /* NULL until a fit takes a step */
    double time_step;
    bool trained;        /* it can forecast */
    size_t stages_begun; /* ever; what a stage fits in closed form on its first run is kept afterwards */

    /* The stage under way. With no optimizer state there is none. */
    tk_buffer *optimizer_state;
    size_t stage;
    int64_t step;
    uint64_t dataset_hash;
    uint64_t optimizer_number; /* tells the newest optimizer from those that it replaced */
} tk_model_state;

/* Fills a state that is all zero with first weights. Takes over `hierarchy`, also on failure. */
tkgcn_status tk_model_state_create(const tkgcn_config *config, tk_hierarchy *hierarchy, size_t channel_count,
                                   tk_input_shape inputs, tk_model_state *state);
tk_model_state tk_model_state_copy(const tk_model_state *state);
void tk_model_state_free(tk_model_state *state);

/* Readies the weights to be written: makes them the state's own, and drops their calibration. */
tkgcn_status tk_model_state_unlock(tk_model_state *state);

/* Rebuilds the network, with the same codec. Weights, or only the codec's, keep their values if they keep
 * their name and shape, and the progress of training stays. A failure changes nothing. */
tkgcn_status tk_model_state_rebuild(tk_model_state *state, const tkgcn_config *config, tk_input_shape inputs,
                                    bool codec_only);

/* The same for one numeric key. */
tkgcn_status tk_model_state_set(tk_model_state *state, const char *key, double value);

struct tkgcn_model {
    tk_references references;
    tkgcn_context context;
    tk_model_state state;
};

/* Makes a model that takes over `state`, also on failure. */
tkgcn_status tk_model_wrap(const tkgcn_context *context, tk_model_state *state, tkgcn_model **model);

/* Frees the state that is not kept: `before` after success, and otherwise the model's own, which returns to
 * `before`. Returns `status`. */
tkgcn_status tk_model_settle(tkgcn_model *model, tk_model_state *before, tkgcn_status status);
