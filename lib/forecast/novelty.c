/* How unlike the training data an observed frame is. */
#include "base/failure.h"
#include "base/float_state.h"
#include "forecast/forecaster.h"

#include <tkgcn/trust.h>

#include <math.h>

/* The root mean square, in the model's units, over the values that are known. */
static double distance(const float *frame, const float *other, tk_scaler scaler)
{
    double squares = 0, count = 0;
    for (size_t i = 0; i < scaler.length; i++)
        if (!isnan(frame[i])) {
            const double gap = ((double)frame[i] - other[i]) / scaler.scale[i];
            squares += gap * gap;
            count++;
        }
    return sqrt(squares / count);
}

tkgcn_status tk_measure_misfits(tkgcn_forecaster *f, const float *frame, size_t length, const float *inputs,
                                size_t inputs_length, double misfits[TK_MISFIT_COUNT])
{
    const tk_scaler scaler = f->encoder.input_scaler;
    const bool forecasts = f->stream->frame_count >= f->network->memory.fewest;
    TK_TRY(tk_observe_beside_forecast(f, frame, length, inputs, inputs_length));
    tk_decode(&f->decoder, f->frames, f->latents, 1 + forecasts);
    /* The identity holds any frame, so there the distance from the scaler's centre stands in. */
    const bool is_identity = f->network->settings->codec.kind == TK_CODEC_IDENTITY;
    misfits[TK_CODEC_MISFIT] = distance(frame, is_identity ? scaler.offset : f->frames, scaler);
    misfits[TK_STEP_MISFIT] = forecasts ? distance(frame, f->frames + length, scaler) : NAN;
    return TKGCN_OK;
}

tkgcn_status tkgcn_forecaster_observe_scored(tkgcn_forecaster *forecaster, const float *frame, size_t length,
                                             const float *inputs, size_t inputs_length, double *novelty)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecaster);
    TK_REQUIRE(novelty);
    if (!forecaster->calibration)
        return tk_fail_uncalibrated();
    double misfits[TK_MISFIT_COUNT];
    TK_TRY(tk_measure_misfits(forecaster, frame, length, inputs, inputs_length, misfits));
    const float *usual = tk_calibration_of(forecaster->network, forecaster->calibration).usual;
    const double codec = misfits[TK_CODEC_MISFIT] / usual[TK_CODEC_MISFIT],
                 step = misfits[TK_STEP_MISFIT] / usual[TK_STEP_MISFIT];
    *novelty = isnan(step) ? codec : (codec + step) / 2;
    return TKGCN_OK;
}
