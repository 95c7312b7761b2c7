/* The streaming forecaster (Eqs. 22-23). The stepper's tape has seen every latent vector but the newest, so
 * observing never pays for a prediction that nobody asks for. */
#include "forecast/forecaster.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/random.h"
#include "forecast/frames.h"
#include "model/runner.h"

#include <string.h>

enum { BATCH = TK_BATCH_MULTIPLE };

struct tkgcn_forecaster {
    tk_network *network;
    tk_buffer *weights;
    uint64_t weights_hash;
    tk_runner encoder, stepper, decoder; /* the stepper's input is the newest latent vector */
    uint64_t frame_count;
    tk_arena arena;
    float *latents; /* [BATCH][latent] */
    float *frame;
    char *backup; /* the state before the call under way */
};

/* The state is the frame count, the newest latent vector and the stepper's own. A snapshot puts a checksum
 * before it. */
static size_t state_size(const tkgcn_forecaster *f)
{
    return sizeof f->frame_count + (f->network->latent + f->stepper.tape.state_length) * sizeof(float);
}

static void save_state(const tkgcn_forecaster *f, char *state)
{
    state = mempcpy(state, &f->frame_count, sizeof f->frame_count);
    state = mempcpy(state, f->stepper.input->value, f->network->latent * sizeof(float));
    memcpy(state, f->stepper.tape.state, f->stepper.tape.state_length * sizeof(float));
}

static void load_state(tkgcn_forecaster *f, const char *state)
{
    const size_t latent_size = f->network->latent * sizeof(float);
    memcpy(&f->frame_count, state, sizeof f->frame_count);
    f->stepper.tape.seen = f->frame_count;
    memcpy(f->stepper.input->value, state + sizeof f->frame_count, latent_size);
    memcpy(f->stepper.tape.state, state + sizeof f->frame_count + latent_size,
           f->stepper.tape.state_length * sizeof(float));
}

static tkgcn_status set_up(tkgcn_forecaster *f, const tkgcn_context *context)
{
    const tk_network *network = f->network;
    const float *weights = f->weights->values;
    TK_TRY(tk_encoder_start(&f->encoder, context, network, weights));
    TK_TRY(tk_decoder_start(&f->decoder, context, network, weights));
    TK_TRY(tk_runner_start(&f->stepper, context, network, weights, tk_step, 1, network->latent));
    f->weights_hash = tk_hash(0, weights, f->weights->length * sizeof(float));
    f->latents = tk_arena_allocate(&f->arena, BATCH * network->latent, sizeof(float));
    f->frame = tk_arena_allocate(&f->arena, network->frame_length, sizeof(float));
    f->backup = tk_arena_allocate(&f->arena, state_size(f), 1);
    return f->arena.failed ? TKGCN_ERROR_MEMORY : TKGCN_OK;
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
    return tk_forecaster_create(context ? context : &model->context, model->state.network,
                                model->state.weights, forecaster);
}

tkgcn_status tkgcn_forecaster_clone(const tkgcn_forecaster *forecaster, tkgcn_forecaster **clone)
{
    TK_REQUIRE(clone);
    *clone = NULL;
    TK_REQUIRE(forecaster);
    TK_TRY(tk_forecaster_create(&forecaster->stepper.tape.context, forecaster->network, forecaster->weights,
                                clone));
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
    tk_network_release(forecaster->network);
    tk_free(forecaster);
}

tkgcn_status tkgcn_forecaster_reset(tkgcn_forecaster *forecaster)
{
    TK_REQUIRE(forecaster);
    load_state(forecaster, memset(forecaster->backup, 0, state_size(forecaster)));
    return TKGCN_OK;
}

static void accept_latent(tkgcn_forecaster *f, const float *latent)
{
    memmove(f->stepper.input->value, latent, f->network->latent * sizeof(float));
    f->stepper.tape.seen = ++f->frame_count;
}

tkgcn_status tkgcn_forecaster_observe(tkgcn_forecaster *forecaster, const float *frames, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecaster);
    TK_REQUIRE(frames);
    const tk_network *network = forecaster->network;
    TK_TRY(tk_check_frames(frames, length, network->node_count, network->channel_count));
    save_state(forecaster, forecaster->backup);
    const size_t count = length / network->frame_length,
                 skipped = count - tk_min(count, network->memory.most);
    for (size_t done = skipped; done < count; done += BATCH) {
        size_t some = tk_min(BATCH, count - done);
        tk_encode(&forecaster->encoder, forecaster->latents, frames + done * network->frame_length, some);
        if (!forecaster->encoder.tape.array->all_finite(forecaster->latents, some * network->latent)) {
            load_state(forecaster, forecaster->backup);
            return TK_FAIL(TKGCN_ERROR_DIVERGED, "one of frames %zu to %zu is too large to encode", done,
                           done + some - 1);
        }
        for (size_t i = 0; i < some; i++) {
            if (forecaster->frame_count > 0)
                tk_tape_remember(&forecaster->stepper.tape);
            accept_latent(forecaster, forecaster->latents + i * network->latent);
        }
    }
    return TKGCN_OK;
}

/* `frames` may be NULL. */
static tkgcn_status roll_out(tkgcn_forecaster *f, float *frames, size_t count)
{
    TK_FLOAT_SCOPE;
    const tk_network *network = f->network;
    const tk_array_kernels *array = f->stepper.tape.array;
    const size_t needed = network->memory.fewest;
    if (f->frame_count < needed)
        return TK_FAIL(TKGCN_ERROR_STATE, "the prompt has %zu frames, but the model needs at least %zu",
                       (size_t)f->frame_count, needed);
    save_state(f, f->backup);
    for (size_t done = 0; done < count; done += BATCH) {
        const size_t some = tk_min(BATCH, count - done);
        for (size_t i = 0; i < some; i++) {
            tk_tape_forward(&f->stepper.tape);
            accept_latent(f, f->stepper.output->value);
            memcpy(f->latents + i * network->latent, f->stepper.input->value,
                   network->latent * sizeof(float));
        }
        float *decoded = frames ? frames + done * network->frame_length : NULL;
        if (decoded)
            tk_decode(&f->decoder, decoded, f->latents, some);
        if (!array->all_finite(f->latents, some * network->latent) ||
            (decoded && !array->all_finite(decoded, some * network->frame_length))) {
            load_state(f, f->backup);
            return TK_FAIL(TKGCN_ERROR_DIVERGED, "the forecast diverged: it is not finite by step %zu",
                           done + some);
        }
    }
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_step(tkgcn_forecaster *forecaster, float *frames, size_t length)
{
    TK_REQUIRE(forecaster);
    TK_REQUIRE(frames);
    TK_TRY(
        tk_check_frame_length(length, forecaster->network->node_count, forecaster->network->channel_count));
    return roll_out(forecaster, frames, length / forecaster->network->frame_length);
}

tkgcn_status tkgcn_forecaster_advance(tkgcn_forecaster *forecaster, size_t step_count)
{
    TK_REQUIRE(forecaster);
    return roll_out(forecaster, NULL, step_count);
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
    if (forecaster->frame_count == 0)
        return TK_FAIL(TKGCN_ERROR_STATE, "no frame has been observed yet");
    tk_decode(&forecaster->decoder, forecaster->frame, forecaster->stepper.input->value, 1);
    if (!forecaster->decoder.tape.array->all_finite(forecaster->frame, network->frame_length))
        return TK_FAIL(TKGCN_ERROR_DIVERGED, "the forecast diverged: the newest frame is not finite");
    for (size_t i = 0; i < count; i++)
        for (size_t channel = 0; channel < channels; channel++)
            values[i * channels + channel] =
                forecaster->frame[(nodes ? (size_t)nodes[i] : i) * channels + channel];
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
