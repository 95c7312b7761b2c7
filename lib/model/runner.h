/* One of a network's passes, planned for inference. */
#pragma once

#include "model/network.h"

typedef struct {
    tk_tape tape;
    tk_tensor *input, *output;
    tk_scaler input_scaler, output_scaler; /* of a codec's pass */
} tk_runner;

/* A runner must not move, and the weights must outlive it. Free its tape, also after a failure. */
tkgcn_status tk_runner_start(tk_runner *runner, const tkgcn_context *context, const tk_network *network,
                             const float *weights, tk_pass *pass, size_t rows, size_t columns);

/* From frames in the user's units to standardized latent vectors, and back. */
tkgcn_status tk_encoder_start(tk_runner *runner, const tkgcn_context *context, const tk_network *network,
                              const float *weights);
tkgcn_status tk_decoder_start(tk_runner *runner, const tkgcn_context *context, const tk_network *network,
                              const float *weights);

/* Runs an encoder or a decoder on any number of rows. A row's result does not depend on the others. */
void tk_encode(tk_runner *encoder, float *latents, const float *frames, size_t count);
void tk_decode(tk_runner *decoder, float *frames, const float *latents, size_t count);
