/* Plans and runs a network's passes for inference. */
#include "model/runner.h"

#include "base/failure.h"

tkgcn_status tk_runner_start(tk_runner *runner, const tkgcn_context *context, const tk_network *network,
                             const float *weights, tk_pass *pass, size_t rows, size_t columns)
{
    tk_tape_start(&runner->tape, context, &network->catalog, false);
    runner->input = tk_tape_tensor(&runner->tape, rows, columns, TK_LASTING);
    runner->output = pass(&runner->tape, network, runner->input);
    TK_TRY(tk_tape_plan(&runner->tape, runner->output));
    tk_tape_bind(&runner->tape, weights);
    return TKGCN_OK;
}

tkgcn_status tk_encoder_start(tk_runner *runner, const tkgcn_context *context, const tk_network *network,
                              const float *weights)
{
    runner->input_scaler = tk_frame_scaler(network, weights);
    runner->output_scaler = tk_latent_scaler(network, weights);
    return tk_runner_start(runner, context, network, weights, network->codec->encode, TK_BATCH_MULTIPLE,
                           network->frame_length);
}

tkgcn_status tk_decoder_start(tk_runner *runner, const tkgcn_context *context, const tk_network *network,
                              const float *weights)
{
    runner->input_scaler = tk_latent_scaler(network, weights);
    runner->output_scaler = tk_frame_scaler(network, weights);
    return tk_runner_start(runner, context, network, weights, network->codec->decode, TK_BATCH_MULTIPLE,
                           network->latent);
}

typedef void scaling(const tk_tape *tape, tk_scaler scaler, float *target, const float *source, size_t rows);

static void run_rows(tk_runner *runner, scaling *scale, float *target, const float *source, size_t count)
{
    for (size_t done = 0; done < count; done += runner->input->rows) {
        size_t rows = tk_min(runner->input->rows, count - done);
        scale(&runner->tape, runner->input_scaler, runner->input->value,
              source + done * runner->input->columns, rows);
        tk_tape_forward(&runner->tape);
        scale(&runner->tape, runner->output_scaler, target + done * runner->output->columns,
              runner->output->value, rows);
    }
}

void tk_encode(tk_runner *encoder, float *latents, const float *frames, size_t count)
{
    run_rows(encoder, tk_scaler_apply, latents, frames, count);
}

void tk_decode(tk_runner *decoder, float *frames, const float *latents, size_t count)
{
    run_rows(decoder, tk_scaler_undo, frames, latents, count);
}
