/* Stage 2: the stepper on the frozen codec's latent vectors, at every position of a window (Eq. 21). */
#include "base/failure.h"
#include "model/runner.h"
#include "train/scaling.h"
#include "train/stage.h"

#include <string.h>

enum { PART_ROWS = 512 };

static const tk_budget *budget(const tk_settings *settings)
{
    return &settings->stepper.budget;
}

static size_t span(const tk_settings *settings)
{
    return (size_t)settings->stepper.window + 1;
}

static tkgcn_status encode_dataset(tkgcn_optimizer *optimizer, bool fit_scaler)
{
    const tk_network *network = optimizer->network;
    const tkgcn_dataset *dataset = optimizer->dataset;
    float *weights = optimizer->model->state.weights->values;
    optimizer->latents =
        tk_arena_allocate(&optimizer->tape.arena, dataset->frame_count, network->latent * sizeof(float));
    if (!optimizer->latents)
        return TKGCN_ERROR_MEMORY;
    tk_runner encoder;
    tkgcn_status status = tk_encoder_start(&encoder, &optimizer->tape.context, network, weights);
    if (status == TKGCN_OK)
        tk_encode(&encoder, optimizer->latents, dataset->frames, dataset->frame_count);
    if (status == TKGCN_OK && fit_scaler) {
        tk_fit_latent_scaler(encoder.output_scaler, optimizer->latents, dataset->frame_count);
        tk_scaler_apply(&encoder.tape, encoder.output_scaler, optimizer->latents, optimizer->latents,
                        dataset->frame_count);
    }
    tk_tape_free(&encoder.tape);
    if (status == TKGCN_OK &&
        !optimizer->tape.array->all_finite(optimizer->latents, dataset->frame_count * network->latent))
        return TK_FAIL(TKGCN_ERROR_DIVERGED, "training diverged: the codec's latent vectors are not finite");
    return status;
}

static tkgcn_status build(tkgcn_optimizer *optimizer, bool first_time)
{
    tk_tape *tape = &optimizer->tape;
    const tk_network *network = optimizer->network;
    const size_t batch = (size_t)budget(network->settings)->batch, window = span(network->settings) - 1;
    TK_TRY(encode_dataset(optimizer, first_time));

    optimizer->part_size = tk_part_size(batch, PART_ROWS / window);
    optimizer->input = tk_tape_tensor(tape, optimizer->part_size * window, network->latent, TK_LASTING);
    optimizer->target = tk_tape_tensor(tape, optimizer->part_size * window, network->latent, TK_LASTING);
    tk_tensor *weights =
        tk_squared_error(tape, network->stepper->windows(tape, network, optimizer->input), optimizer->target);
    TK_TRY(tk_tape_plan(tape, NULL));
    tk_fill(weights, 0, weights->rows, 1 / (double)(batch * window * network->latent));
    return TKGCN_OK;
}

static void load(tkgcn_optimizer *optimizer, const size_t *starts)
{
    const size_t latent = optimizer->network->latent,
                 length = tk_tensor_length(optimizer->input) / optimizer->part_size;
    for (size_t i = 0; i < optimizer->part_size; i++) {
        const float *first = optimizer->latents + starts[i] * latent;
        memcpy(optimizer->input->value + i * length, first, length * sizeof(float));
        memcpy(optimizer->target->value + i * length, first + latent, length * sizeof(float));
    }
}

const tk_stage tk_stepper_stage = {"stepper", "stepper.window", budget, span, build, load};
