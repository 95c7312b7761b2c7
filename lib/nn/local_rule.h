/* One substep of the rule of local.h, and its gradient. */
#pragma once

#include "nn/local.h"

enum { TK_RULE_LAYERS = 3, TK_RULE_TILE = 80 };

typedef struct {
    size_t inputs, outputs;
    tk_tensor *weight, *bias;
    float *tiled, *transposed;
    size_t sums_at; /* where its gradient, and then its bias's, start among a sample's sums */
} tk_rule_layer;

/* A state is [u, h, flux][padded node]; a drive is [node drive][padded node]. */
typedef struct {
    const tk_tape *tape;
    tk_local_shape shape;
    size_t nodes, padded, edges, features;
    size_t state_length, work_length, sums_length;
    size_t edge_sums_at, embedding_sums_at;
    tk_rule_layer layers[TK_RULE_LAYERS];
    tk_tensor *edge_changes, *embedding;
    tk_tensor *lowest, *highest; /* [channel] */
    float *prior, *conductances; /* [edge] */
} tk_rule;

/* What stays the same through a frame's substeps. */
typedef struct {
    const float *shared, *per_node;
} tk_rule_drive;

void tk_rule_declare(tk_tape *tape, const tk_local_shape *shape, tk_rule *rule);

/* After the weights change. */
void tk_rule_prepare(const tk_rule *rule);

/* Writes the flux of `state` and the u and h of `next`, for nodes from `begin`, a multiple of the tile. */
void tk_rule_forward(const tk_rule *rule, tk_rule_drive drive, float *state, float *next, size_t begin,
                     size_t end, float *work);

/* Turns `gradient`, laid out as a state, from that of the next state into that of `state`. */
void tk_rule_backward(const tk_rule *rule, tk_rule_drive drive, const float *state, float *gradient,
                      float *sums, float *work);

/* Adds one set of sums to the weights' gradients. */
void tk_rule_add_gradients(const tk_rule *rule, const float *sums);
