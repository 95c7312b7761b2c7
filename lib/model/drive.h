/* What drives a step besides the latent vector: known inputs, a run's parameters, and the time of day. A
 * stepper reads a token, which is these features followed by the latent vector. */
#pragma once

#include "model/network.h"

/* The pointers may be NULL where the model has nothing of the kind. */
typedef struct {
    const float *inputs, *parameters;
    int64_t frame_number; /* of the frame that the step leads to */
} tk_drive;

/* Where a network's weights for the features lie. */
typedef struct {
    const tk_network *network;
    const tk_dense_kernels *dense;
    tk_scaler scaler; /* of each input, then each parameter */
    float *basis;     /* [mode][node x input], if per-node inputs are reduced to modes; otherwise NULL */
    float *shift;     /* [mode] */
    float *profile;   /* [bin][value, then the count of frames], if there is one */
} tk_driver;

/* Sets the network's feature counts, or fails if its stepper cannot use them. */
tkgcn_status tk_drive_prepare(tk_network *network);
void tk_drive_declare(tk_tape *tape, const tk_network *network);

tk_driver tk_driver_of(const tkgcn_context *context, const tk_network *network, const float *weights);

/* Writes network->drive values: those that all nodes share, then any of each node. `traces` carries
 * network->trace_count values from one step of a run to the next, and starts as zeros. */
void tk_drive_features(const tk_driver *driver, tk_drive drive, float *traces, float *features);

/* A step reads the profile at its own time, and a little ahead. */
enum { TK_PROFILE_LOOKS = 2 };

size_t tk_profile_bins(const tk_settings *settings); /* 0 if there is no profile */
int64_t tk_profile_lead(const tk_settings *settings, size_t look);
float *tk_profile_row(const tk_driver *driver, int64_t frame_number);

/* The values in one frame's inputs. */
static inline size_t tk_input_length(tk_input_shape shape, size_t node_count)
{
    return shape.per_node ? tk_product(shape.count, node_count) : shape.count;
}
