/* Reads a model's calibration. */
#include "model/calibration.h"

#include "base/failure.h"
#include "base/float_state.h"

#include <tkgcn/trust.h>

#include <float.h>
#include <math.h>

size_t tk_calibration_length(const tk_network *network, size_t horizon)
{
    return TK_MISFIT_COUNT + network->frame_length + horizon * network->channel_count * TK_LEVEL_COUNT;
}

static size_t horizon_of(const tk_network *network, size_t length)
{
    return (length - tk_min(length, tk_calibration_length(network, 0))) / network->channel_count /
           TK_LEVEL_COUNT;
}

tk_calibration tk_calibration_of(const tk_network *network, const tk_buffer *buffer)
{
    float *values = (float *)buffer->values;
    return (tk_calibration){horizon_of(network, buffer->length), values, values + TK_MISFIT_COUNT,
                            values + tk_calibration_length(network, 0)};
}

tkgcn_status tk_calibration_adopt(tk_model_state *state, const float *values, size_t length)
{
    const size_t horizon = horizon_of(state->network, length);
    if (horizon == 0 || length != tk_calibration_length(state->network, horizon))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "a calibration of %zu values does not fit the model", length);
    for (size_t i = 0; i < length; i++)
        if (!isfinite(values[i]) || values[i] < (i < TK_MISFIT_COUNT ? FLT_MIN : 0))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "value %zu of the calibration is %g", i, values[i]);
    state->calibration = tk_buffer_create(values, length);
    return state->calibration ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

tkgcn_status tk_fail_uncalibrated(void)
{
    return TK_FAIL(TKGCN_ERROR_STATE, "the model is not calibrated; calibrate it on frames that it was not "
                                      "trained on, or train it with a validation.interval above 0");
}

size_t tkgcn_model_calibrated_horizon(const tkgcn_model *model)
{
    return model && model->state.calibration
               ? horizon_of(model->state.network, model->state.calibration->length)
               : 0;
}

static void write_margins(const tk_network *network, const tk_calibration *calibration, size_t step,
                          double level, float *margins)
{
    const double place = fmax(0, 100 * level - TK_LEAST_PERCENT);
    const size_t below = tk_min((size_t)place, TK_LEVEL_COUNT - 2), channels = network->channel_count;
    for (size_t channel = 0; channel < channels; channel++) {
        const float *pair = calibration->quantiles + (step * channels + channel) * TK_LEVEL_COUNT + below;
        const double quantile = pair[0] + (place - (double)below) * (pair[1] - pair[0]);
        for (size_t at = channel; at < network->frame_length; at += channels)
            margins[at] = (float)(quantile * calibration->scale[at]);
    }
}

tkgcn_status tkgcn_model_get_margins(const tkgcn_model *model, double level, size_t first, float *margins,
                                     size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(model);
    const tk_network *network = model->state.network;
    const size_t count = tk_max(1, length / network->frame_length);
    TK_TRY(tk_check_array("margins", margins, length, count, network->frame_length));
    if (!(level >= 0.5 && level <= 0.99))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the level is %g, but must be from 0.5 to 0.99", level);
    if (!model->state.calibration)
        return tk_fail_uncalibrated();
    const tk_calibration calibration = tk_calibration_of(network, model->state.calibration);
    if (first >= calibration.horizon || count > calibration.horizon - first)
        return TK_FAIL(
            TKGCN_ERROR_STATE,
            "the model is calibrated for %zu steps, so it has no intervals for %zu from step %zu on",
            calibration.horizon, count, first);
    for (size_t step = 0; step < count; step++)
        write_margins(network, &calibration, first + step, level, margins + step * network->frame_length);
    return TKGCN_OK;
}
