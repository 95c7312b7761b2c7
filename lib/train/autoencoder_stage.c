/* Stage 1: the autoencoder and K together (Eqs. 11-14). Each term is a mean over its values. */
#include "base/failure.h"
#include "train/stage.h"

static const tk_budget *budget(const tk_settings *settings)
{
    return &settings->codec.budget;
}

static size_t span(const tk_settings *settings)
{
    return (size_t)settings->koopman.horizon + 1;
}

static tkgcn_status build(tkgcn_optimizer *optimizer)
{

    tk_tape *tape = &optimizer->tape;
    const tk_network *network = optimizer->network;
    const tk_settings *settings = network->settings;
    const size_t batch = (size_t)budget(settings)->batch, ahead = span(settings) - 1;
    optimizer->span = ahead + 1;
    const size_t clips = optimizer->part_size = batch % TK_BATCH_MULTIPLE ? batch : TK_BATCH_MULTIPLE;

    optimizer->input = tk_tape_tensor(tape, clips, network->frame_length, TK_LASTING);
    optimizer->target = tk_tape_tensor(tape, (ahead + 1) * clips, network->frame_length, TK_LASTING);
    tk_tensor *z = network->codec->encode(tape, network, optimizer->input), *decay_weights = NULL;
    if (ahead > 0) {
        tk_tensor *matrix = tk_koopman_matrix(tape, network);
        z = tk_koopman(tape, z, matrix, ahead);
        decay_weights = tk_error(tape, matrix, NULL, TK_LOSS_SQUARED, 0);
    }
    tk_tensor *frame_weights = tk_add_loss(optimizer, network->codec->decode(tape, network, z), 1e-12);
    TK_TRY(tk_tape_plan(tape, NULL));

    const double each = 1 / (double)batch;
    tk_fill(frame_weights, 0, clips, each);
    if (decay_weights) {
        tk_fill(frame_weights, clips, frame_weights->rows,
                each * settings->koopman.dynamics_weight / (double)ahead);
        tk_fill(decay_weights, 0, decay_weights->rows,
                settings->koopman.decay_weight * (double)(network->latent * clips) / (double)batch);
    }
    return TKGCN_OK;
}

typedef struct {
    const tkgcn_optimizer *optimizer;
    const size_t *starts;
    tk_scaler scaler;
} loading;

static void load_rows(const void *argument, tk_chunk chunk)
{
    const loading *job = argument;
    const tkgcn_optimizer *optimizer = job->optimizer;
    const size_t length = job->scaler.length, clips = optimizer->part_size;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        const size_t index = job->starts[row % clips] + row / clips;
        const float *frame = optimizer->dataset->frames + index * length;
        tk_scaler_apply(&optimizer->tape, job->scaler, optimizer->target->value + row * length, frame, 1);
        tk_mark_missing(optimizer->dataset, index, optimizer->target->value + row * length);
        if (row < clips)
            tk_scaler_apply(&optimizer->tape, job->scaler, optimizer->input->value + row * length, frame, 1);
    }
}

static void load(tkgcn_optimizer *optimizer, size_t first_sample)
{
    loading job = {optimizer, optimizer->starts + first_sample,
                   tk_frame_scaler(optimizer->network, optimizer->model->state.weights->values)};
    tk_parallel_for(&optimizer->tape.context, optimizer->target->rows, 8, load_rows, &job);
}

const tk_stage tk_autoencoder_stage = {"codec", "koopman.horizon", span, NULL, budget, build, load};
