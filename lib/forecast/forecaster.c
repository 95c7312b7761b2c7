/* The forecaster handle and its state. */
#include "forecast/forecaster.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/random.h"
#include "forecast/frames.h"

#include <string.h>

/* A snapshot is a checksum and then this. */
static size_t state_size(const tkgcn_forecaster *f)
{
    return f->stream_size + f->stepper.tape.state_length * sizeof(float);
}

static void save_state(const tkgcn_forecaster *f, char *state)
{
    memcpy(mempcpy(state, f->stream, f->stream_size), f->stepper.tape.state, state_size(f) - f->stream_size);
}

static void load_state(tkgcn_forecaster *f, const char *state)
{
    memcpy(f->stream, state, f->stream_size);
    memcpy(f->stepper.tape.state, state + f->stream_size, state_size(f) - f->stream_size);
}

void tk_forecaster_begin(tkgcn_forecaster *forecaster)
{
    save_state(forecaster, forecaster->backup);
}

tkgcn_status tk_forecaster_end(tkgcn_forecaster *forecaster, tkgcn_status status)
{
    if (status != TKGCN_OK)
        load_state(forecaster, forecaster->backup);
    return status;
}

void tk_forecaster_forget(tkgcn_forecaster *forecaster)
{
    forecaster->stream->frame_count = 0;
    memset(forecaster->traces, 0, forecaster->network->trace_count * sizeof(float));
    memset(forecaster->stepper.tape.state, 0, state_size(forecaster) - forecaster->stream_size);
}

static tkgcn_status set_up(tkgcn_forecaster *f, const tkgcn_context *context)
{
    const tk_network *network = f->network;
    const float *weights = f->weights->values;
    TK_TRY(tk_encoder_start(&f->encoder, context, network, weights));
    TK_TRY(tk_decoder_start(&f->decoder, context, network, weights));
    TK_TRY(tk_runner_start(&f->stepper, context, network, weights, tk_step, 1, tk_token_length(network)));
    f->driver = tk_driver_of(context, network, weights);
    f->weights_hash = tk_hash(0, weights, f->weights->length * sizeof(float));
    f->stream_size =
        sizeof(tk_stream) +
        (2 * network->latent + network->inputs.parameter_count + network->trace_count) * sizeof(float);
    f->stream = tk_arena_allocate(&f->arena, f->stream_size, 1);
    f->latents = tk_arena_allocate(&f->arena, TK_FRAMES_AT_ONCE * network->latent, sizeof(float));
    f->frames = tk_arena_allocate(&f->arena, 3 * network->frame_length, sizeof(float));
    f->work = tk_arena_allocate(&f->arena, 3 * network->node_count, sizeof(float));
    f->backup = tk_arena_allocate(&f->arena, state_size(f), 1);
    if (f->arena.failed)
        return TKGCN_ERROR_MEMORY;
    f->newest = f->stream->values;
    f->previous = f->newest + network->latent;
    f->parameters = f->previous + network->latent;
    f->traces = f->parameters + network->inputs.parameter_count;
    return TKGCN_OK;
}

tkgcn_status tk_forecaster_create(const tkgcn_context *context, const tk_network *network,
                                  const tk_buffer *weights, tkgcn_forecaster **forecaster)
{
    TK_FLOAT_SCOPE;
    tkgcn_forecaster *f = tk_allocate(1, sizeof *f);
    if (!f)
        return TKGCN_ERROR_MEMORY;
    f->network = tk_network_retain(network);
    f->weights = tk_buffer_retain(weights);
    tkgcn_status status = set_up(f, context);
    if (status == TKGCN_OK)
        *forecaster = f;
    else
        tkgcn_forecaster_release(f);
    return status;
}

tkgcn_status tkgcn_forecaster_create(const tkgcn_context *context, const tkgcn_model *model,
                                     tkgcn_forecaster **forecaster)
{
    TK_REQUIRE(forecaster);
    *forecaster = NULL;
    TK_REQUIRE(model);
    if (!model->state.trained)
        return TK_FAIL(TKGCN_ERROR_STATE,
                       "the model is not trained yet, or its training stopped before the last stage");
    TK_TRY(tk_forecaster_create(context ? context : &model->context, model->state.network,
                                model->state.weights, forecaster));
    (*forecaster)->calibration = tk_buffer_retain(model->state.calibration);
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_clone(const tkgcn_forecaster *forecaster, tkgcn_forecaster **clone)
{
    TK_REQUIRE(clone);
    *clone = NULL;
    TK_REQUIRE(forecaster);
    TK_TRY(tk_forecaster_create(&forecaster->stepper.tape.context, forecaster->network, forecaster->weights,
                                clone));
    (*clone)->calibration = tk_buffer_retain(forecaster->calibration);
    save_state(forecaster, (*clone)->backup);
    load_state(*clone, (*clone)->backup);
    return TKGCN_OK;
}

void tkgcn_forecaster_release(tkgcn_forecaster *forecaster)
{
    if (!forecaster)
        return;
    tk_tape_free(&forecaster->encoder.tape);
    tk_tape_free(&forecaster->stepper.tape);
    tk_tape_free(&forecaster->decoder.tape);
    tk_arena_free(&forecaster->arena);
    tk_buffer_release(forecaster->weights);
    tk_buffer_release(forecaster->calibration);
    tk_network_release(forecaster->network);
    tk_free(forecaster);
}

tkgcn_status tkgcn_forecaster_reset(tkgcn_forecaster *forecaster)
{
    TK_REQUIRE(forecaster);
    tk_forecaster_forget(forecaster);
    memset(forecaster->stream, 0, forecaster->stream_size);
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_set_parameters(tkgcn_forecaster *forecaster, const float *parameters,
                                             size_t count)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecaster);
    TK_TRY(tk_check_known("parameters", parameters, count, 1, forecaster->network->inputs.parameter_count));
    for (size_t i = 0; i < count; i++)
        forecaster->parameters[i] = parameters[i];
    forecaster->stream->has_parameters = true;
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_set_frame_number(tkgcn_forecaster *forecaster, int64_t number)
{
    TK_REQUIRE(forecaster);
    TK_TRY(tk_check_frame_number(number));
    forecaster->stream->next_number = number;
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_decode(tkgcn_forecaster *forecaster, const int32_t *nodes, size_t node_count,
                                     float *values, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecaster);
    if (node_count > 0)
        TK_REQUIRE(nodes);
    const tk_network *network = forecaster->network;
    const size_t channels = network->channel_count, count = nodes ? node_count : network->node_count;
    TK_TRY(tk_check_array("values", values, length, count, channels));
    for (size_t i = 0; i < node_count; i++)
        if (nodes[i] < 0 || (size_t)nodes[i] >= network->node_count)
            return TK_FAIL(TKGCN_ERROR_ARGUMENT, "node %d is out of range: the model has %zu nodes", nodes[i],
                           network->node_count);
    if (forecaster->stream->frame_count == 0)
        return TK_FAIL(TKGCN_ERROR_STATE, "no frame has been observed yet");
    tk_decode(&forecaster->decoder, forecaster->frames, forecaster->newest, 1);
    if (!forecaster->decoder.tape.array->all_finite(forecaster->frames, network->frame_length))
        return TK_FAIL(TKGCN_ERROR_DIVERGED, "the forecast diverged: the newest frame is not finite");
    for (size_t i = 0; i < count; i++)
        for (size_t channel = 0; channel < channels; channel++)
            values[i * channels + channel] =
                forecaster->frames[(nodes ? (size_t)nodes[i] : i) * channels + channel];
    return TKGCN_OK;
}

size_t tkgcn_forecaster_snapshot_size(const tkgcn_forecaster *forecaster)
{
    return forecaster ? sizeof(uint64_t) + state_size(forecaster) : 0;
}

static tkgcn_status check_snapshot(const tkgcn_forecaster *forecaster, const void *snapshot, size_t size)
{
    TK_REQUIRE(forecaster);
    TK_REQUIRE(snapshot);
    if (size != tkgcn_forecaster_snapshot_size(forecaster))
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the snapshot has %zu bytes, but this forecaster's have %zu", size,
                       tkgcn_forecaster_snapshot_size(forecaster));
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_snapshot(const tkgcn_forecaster *forecaster, void *snapshot, size_t size)
{
    TK_TRY(check_snapshot(forecaster, snapshot, size));
    char *state = (char *)snapshot + sizeof(uint64_t);
    save_state(forecaster, state);
    uint64_t checksum = tk_hash(forecaster->weights_hash, state, state_size(forecaster));
    memcpy(snapshot, &checksum, sizeof checksum);
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_restore(tkgcn_forecaster *forecaster, const void *snapshot, size_t size)
{
    TK_TRY(check_snapshot(forecaster, snapshot, size));
    const char *state = (const char *)snapshot + sizeof(uint64_t);
    uint64_t checksum = tk_hash(forecaster->weights_hash, state, state_size(forecaster));
    if (memcmp(snapshot, &checksum, sizeof checksum) != 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the snapshot is damaged, or comes from other weights");
    load_state(forecaster, state);
    return TKGCN_OK;
}
