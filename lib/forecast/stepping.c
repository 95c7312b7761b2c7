/* Moves a forecaster through time: by observed frames, by its own (Eqs. 22-23), or by a mixture. */
#include "base/failure.h"
#include "base/float_state.h"
#include "forecast/forecaster.h"
#include "forecast/frames.h"
#include "forecast/gaps.h"

#include <math.h>
#include <string.h>

enum { INTERPOLATION_REACH = 4 };

static size_t input_length(const tkgcn_forecaster *f)
{
    return tk_input_length(f->network->inputs, f->network->node_count);
}

static const float *input_row(const tkgcn_forecaster *f, const float *inputs, size_t row)
{
    return inputs ? inputs + row * input_length(f) : NULL;
}

static bool is_finite(const tkgcn_forecaster *f, const float *values, size_t length)
{
    return f->stepper.tape.array->all_finite(values, length);
}

static tkgcn_status check_drive(const tkgcn_forecaster *f, const float *inputs, size_t length, size_t rows)
{
    if (f->network->inputs.parameter_count > 0 && !f->stream->has_parameters)
        return TK_FAIL(TKGCN_ERROR_STATE,
                       "the model was trained with %zu parameters, which have not been set",
                       f->network->inputs.parameter_count);
    if ((length == 0) != (input_length(f) == 0 || rows == 0))
        return TK_FAIL(
            TKGCN_ERROR_SHAPE,
            "the model was trained with %zu input values per frame, but %zu were given for %zu frames",
            input_length(f), length, rows);
    return tk_check_known("inputs", inputs, length, rows, input_length(f));
}

static void present_token(tkgcn_forecaster *f, const float *inputs)
{
    float *token = f->stepper.input->value;
    tk_drive_features(&f->driver, (tk_drive){inputs, f->parameters, f->stream->next_number}, f->traces,
                      token);
    memcpy(token + f->network->drive, f->newest, f->network->latent * sizeof(float));
    f->stepper.tape.seen = f->stream->frame_count;
}

static void accept_latent(tkgcn_forecaster *f, const float *latent)
{
    const size_t size = f->network->latent * sizeof(float);
    memcpy(f->previous, f->stream->frame_count > 0 ? f->newest : latent, size);
    memcpy(f->newest, latent, size);
    f->stream->frame_count++;
    f->stream->next_number++;
}

static void predict(tkgcn_forecaster *f, const float *inputs)
{
    present_token(f, inputs);
    tk_tape_forward(&f->stepper.tape);
    accept_latent(f, f->stepper.output->value);
}

static tkgcn_status encode(tkgcn_forecaster *f, float *latents, const float *frames, size_t count)
{
    tk_encode(&f->encoder, latents, frames, count);
    return is_finite(f, latents, count * f->network->latent)
               ? TKGCN_OK
               : TK_FAIL(
                     TKGCN_ERROR_DIVERGED,
                     "an observed frame is too large to encode, or the forecast that fills it has diverged");
}

static tkgcn_status observe_whole(tkgcn_forecaster *f, const float *frames, const float *inputs, size_t count)
{
    TK_TRY(encode(f, f->latents, frames, count));
    for (size_t i = 0; i < count; i++) {
        if (f->stream->frame_count > 0) {
            present_token(f, input_row(f, inputs, i));
            tk_tape_remember(&f->stepper.tape);
        }
        accept_latent(f, f->latents + i * f->network->latent);
    }
    return TKGCN_OK;
}

/* Uses the first two of the forecaster's frames. */
static tkgcn_status correct_newest(tkgcn_forecaster *f, const float *observed)
{
    const tk_network *network = f->network;
    if (is_finite(f, observed, network->frame_length))
        return encode(f, f->newest, observed, 1);
    size_t unknown = 0;
    while (unknown < network->frame_length && isnan(observed[unknown]))
        unknown++;
    if (unknown == network->frame_length) /* decoding and encoding again would only add the codec's error */
        return TKGCN_OK;
    /* A shift in time would put the frame out of step with whatever else a stepper remembers. */
    const float *previous = network->memory.most == 1 ? f->frames + network->frame_length : NULL;
    const tk_assimilation job = {network->hierarchy.graphs[0], network->channel_count,
                                 f->encoder.input_scaler.scale, f->work, previous};
    tk_decode(&f->decoder, f->frames, f->newest, 2);
    tk_assimilate(&job, f->frames, observed);
    return encode(f, f->newest, f->frames, 1);
}

/* A missing value is interpolated within the call if it can be, and otherwise forecast. Before the model can
 * forecast, it is held. */
static tkgcn_status observe_with_gaps(tkgcn_forecaster *f, const float *frames, const float *inputs,
                                      size_t count, size_t index)
{
    const tk_network *network = f->network;
    const size_t length = network->frame_length;
    float *frame = memcpy(f->frames + 2 * length, frames + index * length, length * sizeof(float));
    for (size_t at = 0; at < length; at++)
        if (isnan(frame[at]))
            frame[at] = tk_interpolate((tk_track){frames + at, count, length}, index, INTERPOLATION_REACH);
    if (is_finite(f, frame, length))
        return observe_whole(f, frame, inputs, 1);
    if (f->stream->frame_count >= network->memory.fewest) {
        predict(f, inputs);
        return correct_newest(f, frame);
    }
    if (f->stream->frame_count > 0)
        tk_decode(&f->decoder, f->frames, f->newest, 1);
    for (size_t at = 0; at < length; at++)
        if (isnan(frame[at]))
            frame[at] = f->stream->frame_count > 0
                            ? f->frames[at]
                            : tk_nearest_known((tk_track){frames + at, count, length}, index);
    tk_fill_from_channel(frame, network->node_count, network->channel_count, f->encoder.input_scaler.offset);
    return observe_whole(f, frame, inputs, 1);
}

static tkgcn_status observe(tkgcn_forecaster *f, const float *frames, const float *inputs, size_t count)
{
    const size_t length = f->network->frame_length, most = f->network->memory.most;
    size_t done = count - tk_min(count, most); /* older frames cannot reach the next step */
    if (done > 0 && !is_finite(f, frames + done * length, most * length))
        done -= tk_min(done, most); /* except through the forecasts that fill gaps */
    if (done > 0)
        tk_forecaster_forget(f);
    f->stream->next_number += (int64_t)done;
    while (done < count) {
        size_t whole = 0;
        while (whole < TK_FRAMES_AT_ONCE && done + whole < count &&
               is_finite(f, frames + (done + whole) * length, length))
            whole++;
        TK_TRY(whole > 0 ? observe_whole(f, frames + done * length, input_row(f, inputs, done), whole)
                         : observe_with_gaps(f, frames, input_row(f, inputs, done), count, done));
        done += tk_max(whole, 1);
    }
    return TKGCN_OK;
}

/* Millivolts given to a model of values from 0 to 1 would be forecast as nonsense, with no other sign. */
static tkgcn_status check_units(const tkgcn_forecaster *f, const float *frames, size_t count)
{
    const float farthest = 50; /* in the scaler's deviations or ranges */
    const tk_scaler scaler = f->encoder.input_scaler;
    size_t known = 0, far = 0;
    for (size_t frame = count - tk_min(count, f->network->memory.fewest); frame < count; frame++)
        for (size_t i = 0; i < scaler.length; i++) {
            const float gap = fabsf(frames[frame * scaler.length + i] - scaler.offset[i]);
            known += !isnan(gap);
            far += gap > farthest * scaler.scale[i];
        }
    if (2 * far > known && f->network->settings->scaling != TK_SCALING_NONE)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                       "most of the newest values lie over %g times the spread of the training frames away "
                       "from them; are they in other units?",
                       farthest);
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_observe_driven(tkgcn_forecaster *forecaster, const float *frames, size_t length,
                                             const float *inputs, size_t inputs_length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecaster);
    TK_REQUIRE(frames);
    const tk_network *network = forecaster->network;
    TK_TRY(tk_check_frames(frames, NULL, length, network->node_count, network->channel_count));
    TK_TRY(check_drive(forecaster, inputs, inputs_length, length / network->frame_length));
    TK_TRY(check_units(forecaster, frames, length / network->frame_length));
    tk_forecaster_begin(forecaster);
    return tk_forecaster_end(forecaster, observe(forecaster, frames, inputs, length / network->frame_length));
}

tkgcn_status tkgcn_forecaster_observe(tkgcn_forecaster *forecaster, const float *frames, size_t length)
{
    return tkgcn_forecaster_observe_driven(forecaster, frames, length, NULL, 0);
}

static tkgcn_status check_one_frame(const tk_network *network, const float *frame, size_t length)
{
    TK_TRY(tk_check_array("frame", frame, length, network->node_count, network->channel_count));
    return tk_check_frames(frame, NULL, length, network->node_count, network->channel_count);
}

static tkgcn_status observe_beside_forecast(tkgcn_forecaster *f, const float *frame, const float *inputs)
{
    const size_t latent = f->network->latent;
    if (f->stream->frame_count < f->network->memory.fewest)
        return observe(f, frame, inputs, 1);
    predict(f, inputs);
    memcpy(f->latents + latent, f->newest, latent * sizeof(float));
    TK_TRY(correct_newest(f, frame));
    memcpy(f->latents, f->newest, latent * sizeof(float));
    return TKGCN_OK;
}

tkgcn_status tk_observe_beside_forecast(tkgcn_forecaster *forecaster, const float *frame, size_t length,
                                        const float *inputs, size_t inputs_length)
{
    TK_TRY(check_one_frame(forecaster->network, frame, length));
    TK_TRY(check_drive(forecaster, inputs, inputs_length, 1));
    tk_forecaster_begin(forecaster);
    return tk_forecaster_end(forecaster, observe_beside_forecast(forecaster, frame, inputs));
}

tkgcn_status tkgcn_forecaster_correct(tkgcn_forecaster *forecaster, const float *frame, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecaster);
    TK_TRY(check_one_frame(forecaster->network, frame, length));
    if (forecaster->stream->frame_count == 0)
        return TK_FAIL(TKGCN_ERROR_STATE, "no frame has been observed yet");
    tk_forecaster_begin(forecaster);
    return tk_forecaster_end(forecaster, correct_newest(forecaster, frame));
}

static tkgcn_status roll_out(tkgcn_forecaster *f, float *frames, const float *inputs, size_t count)
{
    const tk_network *network = f->network;
    for (size_t done = 0; done < count; done += TK_FRAMES_AT_ONCE) {
        const size_t some = tk_min(TK_FRAMES_AT_ONCE, count - done);
        for (size_t i = 0; i < some; i++) {
            predict(f, input_row(f, inputs, done + i));
            memcpy(f->latents + i * network->latent, f->newest, network->latent * sizeof(float));
        }
        float *decoded = frames ? frames + done * network->frame_length : NULL;
        if (decoded)
            tk_decode(&f->decoder, decoded, f->latents, some);
        if (!is_finite(f, f->latents, some * network->latent) ||
            (decoded && !is_finite(f, decoded, some * network->frame_length)))
            return TK_FAIL(TKGCN_ERROR_DIVERGED, "the forecast diverged: it is not finite by step %zu",
                           done + some);
    }
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_step_driven(tkgcn_forecaster *forecaster, size_t step_count,
                                          const float *inputs, size_t inputs_length, float *frames,
                                          size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecaster);
    const tk_network *network = forecaster->network;
    if (frames || length > 0)
        TK_TRY(tk_check_array("frames", frames, length, step_count, network->frame_length));
    TK_TRY(check_drive(forecaster, inputs, inputs_length, step_count));
    if (forecaster->stream->frame_count < network->memory.fewest)
        return TK_FAIL(TKGCN_ERROR_STATE, "the prompt has %zu frames, but the model needs at least %zu",
                       (size_t)forecaster->stream->frame_count, network->memory.fewest);
    tk_forecaster_begin(forecaster);
    return tk_forecaster_end(forecaster, roll_out(forecaster, frames, inputs, step_count));
}

tkgcn_status tkgcn_forecaster_step(tkgcn_forecaster *forecaster, float *frames, size_t length)
{
    TK_REQUIRE(forecaster);
    TK_REQUIRE(frames);
    TK_TRY(
        tk_check_frame_length(length, forecaster->network->node_count, forecaster->network->channel_count));
    return tkgcn_forecaster_step_driven(forecaster, length / forecaster->network->frame_length, NULL, 0,
                                        frames, length);
}

tkgcn_status tkgcn_forecaster_advance(tkgcn_forecaster *forecaster, size_t step_count)
{
    return tkgcn_forecaster_step_driven(forecaster, step_count, NULL, 0, NULL, 0);
}
