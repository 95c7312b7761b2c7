/* A rule that all nodes share. Each node has its observed channels u and a hidden state h. In each substep
 * dt:
 *
 *     flux   = the sum over edges of weight x (the neighbour's u - u), for the first channels
 *     a      = two smooth layers of [u, h, flux, embedding, shared drive]
 *     change, target, gate = a linear map of a, of those features, and of the node's own drive
 *     u     += dt (flux + change), within bounds that the gradient ignores
 *     h     += dt sigmoid(gate) (target - h)
 *
 * Nodes fill the vector lanes. A frame is read from a token: [shared drive][node x drive][node x channel]. */
#pragma once

#include "graph/graph.h"
#include "nn/tape.h"

typedef struct {
    const tkgcn_graph *graph;
    size_t channels, diffusing, hidden, embedding, shared_drive, node_drive;
    size_t width, substeps;
    double diffusion;   /* the first weight of a typical edge is this over the typical degree */
    float edge_gain;    /* an edge's weight is its first one times 1 + this x its parameter */
    size_t mixed_drive; /* how many of a node's first drives the two layers read too */
} tk_local_shape;

/* One step of a stream, from a token to the next frame. */
tk_tensor *tk_local_step(tk_tape *tape, const tk_local_shape *shape, tk_tensor *token);

/* Consecutive tokens. The `warm_up` before `first` set the hidden state, without a gradient. */
typedef struct {
    const float *first;
    size_t warm_up;
    size_t length; /* steps to take, at most those that were planned */
    size_t forced; /* how many of them start from a true frame, and not from the step before */
} tk_local_sample;

/* [sample x step][node x channel]: the frames that follow. The caller fills in the samples before each
 * run, and each is one thread's work. */
tk_tensor *tk_local_unroll(tk_tape *tape, const tk_local_shape *shape, size_t sample_count, size_t most_steps,
                           const tk_local_sample *samples);
