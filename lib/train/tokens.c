/* A dataset as a stepper reads it. */
#include "train/tokens.h"

#include "base/failure.h"
#include "linalg/pod.h"
#include "model/runner.h"
#include "train/profile.h"
#include "train/scaling.h"

#include <math.h>
#include <string.h>

tkgcn_status tk_adopt_inputs(tk_model_state *state, const tkgcn_dataset *dataset)
{
    const tk_input_shape has = state->network->inputs, given = dataset->input_shape;
    if (has.count == given.count && has.per_node == given.per_node &&
        has.parameter_count == given.parameter_count)
        return TKGCN_OK;
    if (state->trained || state->stages_begun > tk_codec_stage_count(state->network->settings))
        return TK_FAIL(
            TKGCN_ERROR_SHAPE,
            "the dataset has %zu inputs%s and %zu parameters, but the model was trained with %zu%s and %zu",
            given.count, given.per_node ? " per node" : "", given.parameter_count, has.count,
            has.per_node ? " per node" : "", has.parameter_count);
    return tk_model_state_rebuild(state, state->network->config, given, false);
}

/* The basis takes in the scaler and the gain, and the largest input has features of norm `gain`. */
static tkgcn_status fit_input_modes(const tkgcn_model *model, const tkgcn_dataset *dataset,
                                    const tk_driver *driver)
{
    TK_SCOPED_ARENA(arena);
    const tk_network *network = driver->network;
    const size_t length = tk_input_length(network->inputs, network->node_count),
                 count = network->inputs.count;
    const size_t modes = tk_catalog_find(&network->catalog, "drive.basis")->form.rows;
    float *offset = tk_arena_allocate(&arena, 2 * length, sizeof(float));
    if (!offset)
        return TKGCN_ERROR_MEMORY;
    float *scale = offset + length;
    for (size_t i = 0; i < length; i++)
        offset[i] = driver->scaler.offset[i % count], scale[i] = driver->scaler.scale[i % count];
    TK_TRY(tk_pod(&model->context, (tk_samples){dataset->inputs, offset, scale, dataset->frame_count, length},
                  modes, driver->basis));

    double largest = 0;
    for (size_t frame = 0; frame < dataset->frame_count; frame++) {
        double squares = 0;
        for (size_t i = 0; i < length; i++) {
            double value = ((double)dataset->inputs[frame * length + i] - offset[i]) / scale[i];
            squares += value * value;
        }
        largest = fmax(largest, sqrt(squares));
    }
    for (size_t mode = 0; mode < modes; mode++) {
        double shift = 0;
        for (size_t i = 0; i < length && largest > 0; i++) {
            float *value = &driver->basis[mode * length + i];
            *value = (float)(*value * network->settings->inputs.gain / largest / scale[i]);
            shift -= (double)*value * offset[i];
        }
        driver->shift[mode] = (float)shift;
    }
    return TKGCN_OK;
}

tkgcn_status tk_fit_drive(const tkgcn_model *model, const tkgcn_dataset *dataset, bool first_time)
{
    const tk_driver driver =
        tk_driver_of(&model->context, model->state.network, model->state.weights->values);
    const tk_input_shape shape = dataset->input_shape;
    const tk_scaler s = driver.scaler;
    if (first_time && shape.count > 0)
        tk_fit_frame_scaler((tk_scaler){s.offset, s.scale, shape.count}, TK_SCALING_RANGE, dataset->inputs,
                            dataset->frame_count * (shape.per_node ? dataset->node_count : 1), shape.count);
    if (first_time && shape.parameter_count > 0)
        tk_fit_frame_scaler((tk_scaler){s.offset + shape.count, s.scale + shape.count, shape.parameter_count},
                            TK_SCALING_RANGE, dataset->parameters, dataset->run_count, shape.parameter_count);
    if (driver.profile)
        tk_fit_profile(&driver, tk_frame_scaler(model->state.network, model->state.weights->values), dataset);
    return first_time && driver.basis ? fit_input_modes(model, dataset, &driver) : TKGCN_OK;
}

/* Encodes into the start of `tokens`, then spreads the rows out from the last to the first. */
static tkgcn_status fill_tokens(const tkgcn_model *model, const tkgcn_dataset *dataset, tk_runner *encoder,
                                float *tokens)
{
    const tk_network *network = model->state.network;
    const tk_driver driver = tk_driver_of(&model->context, network, model->state.weights->values);
    tk_encode(encoder, tokens, dataset->frames, dataset->frame_count);
    if (!encoder->tape.array->all_finite(tokens, dataset->frame_count * network->latent))
        return TK_FAIL(TKGCN_ERROR_DIVERGED, "training diverged: the codec's latent vectors are not finite");
    for (size_t frame = dataset->frame_count; network->drive > 0 && frame-- > 0;) {
        float *token = tokens + frame * tk_token_length(network);
        memmove(token + network->drive, tokens + frame * network->latent, network->latent * sizeof(float));
        memset(token, 0, network->drive * sizeof(float));
    }
    TK_SCOPED_ARENA(arena);
    float *traces = tk_arena_allocate(&arena, network->trace_count, sizeof *traces);
    for (size_t run = 0; traces && network->drive > 0 && run < dataset->run_count; run++) {
        memset(traces, 0, network->trace_count * sizeof *traces);
        for (size_t frame = dataset->runs[run].start + 1; frame < tk_run_end(dataset, run); frame++) {
            float *token = tokens + (frame - 1) * tk_token_length(network);
            tk_drive_features(&driver, tk_dataset_drive(dataset, frame), traces, token);
            if (driver.profile)
                tk_leave_own_cycle_out(&driver, encoder->input_scaler, dataset, frame, token);
        }
    }
    return traces ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

tkgcn_status tk_tokenize(const tkgcn_model *model, const tkgcn_dataset *dataset, tk_arena *arena,
                         float **tokens)
{
    const tk_network *network = model->state.network;
    *tokens = tk_arena_allocate(arena, dataset->frame_count, tk_token_length(network) * sizeof(float));
    if (!*tokens)
        return TKGCN_ERROR_MEMORY;
    tk_runner encoder;
    tkgcn_status status = tk_encoder_start(&encoder, &model->context, network, model->state.weights->values);
    if (status == TKGCN_OK)
        status = fill_tokens(model, dataset, &encoder, *tokens);
    tk_tape_free(&encoder.tape);
    return status;
}
