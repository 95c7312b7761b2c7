/* The first stage of a linear codec. The frames' scaler is fitted before any first stage. */
#include "base/failure.h"
#include "linalg/pod.h"
#include "train/stage.h"

static size_t one_frame(const tk_settings *settings)
{
    (void)settings;
    return 1;
}

static void find_mean(const tkgcn_dataset *dataset, double *sums, float *mean, size_t length)
{
    for (size_t frame = 0; frame < dataset->frame_count; frame++)
        for (size_t i = 0; i < length; i++)
            sums[i] += dataset->frames[frame * length + i];
    for (size_t i = 0; i < length; i++)
        mean[i] = (float)(sums[i] / (double)dataset->frame_count);
}

/* New frames need not lie in the old basis, so a further fit finds another, unless the codec is frozen. */
static tkgcn_status fit_basis(const tk_training *training, bool first_time)
{
    tk_model_state *state = &training->model->state;
    const tk_network *network = state->network;
    if (!first_time && network->settings->codec.budget.steps == 0)
        return TKGCN_OK;
    TK_SCOPED_ARENA(arena);
    const size_t length = network->frame_length;
    const tk_scaler scaler = tk_frame_scaler(network, state->weights->values);
    float *basis = tk_weight_values(network, state->weights->values, "pod.basis");
    float *mean = tk_weight_values(network, state->weights->values, "pod.mean");
    float *shift = tk_weight_values(network, state->weights->values, "pod.shift");
    float *centre = tk_arena_duplicate(&arena, scaler.offset, length, sizeof *centre);
    double *sums = tk_arena_allocate(&arena, length, sizeof *sums);
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;
    if (network->settings->codec.centred)
        find_mean(training->dataset, sums, centre, length);

    const tk_samples samples = {training->dataset->frames, centre, scaler.scale,
                                training->dataset->frame_count, length};
    TK_TRY(tk_pod(&training->model->context, samples, network->latent, basis));
    tk_array_baseline.standardize(mean, centre, scaler.offset, scaler.scale, length);
    for (size_t mode = 0; mode < network->latent; mode++) {
        double projected = 0;
        for (size_t i = 0; i < length; i++)
            projected += (double)basis[mode * length + i] * mean[i];
        shift[mode] = (float)-projected;
    }
    state->stages_begun = 0; /* what the later stages fitted was in the old coordinates */
    return TKGCN_OK;
}

const tk_stage tk_scaling_stage = {"scaling", "scaling", .fewest_frames = one_frame};
const tk_stage tk_basis_stage = {"basis", "codec.kind", one_frame, .prepare = fit_basis};
