/* Turns inputs, parameters and the frame number into features. */
#include "model/drive.h"

#include "base/failure.h"
#include "kernel/dispatch.h"

#include <math.h>

static size_t clock_length(const tk_settings *settings)
{
    return settings->period > 0 ? 2 * (size_t)settings->inputs.harmonics : 0;
}

/* A stepper of the whole mesh reads per-node inputs through their leading modes. */
static size_t mode_count(const tk_network *network)
{
    const bool reduces = network->inputs.per_node && network->settings->stepper.kind != TK_STEPPER_LOCAL;
    return reduces ? tk_min((size_t)network->settings->inputs.modes,
                            tk_input_length(network->inputs, network->node_count))
                   : 0;
}

tkgcn_status tk_drive_prepare(tk_network *network)
{
    const tk_settings *settings = network->settings;
    const tk_input_shape shape = network->inputs;
    const size_t modes = mode_count(network), length = tk_input_length(shape, network->node_count);
    if (length > INT32_MAX || shape.parameter_count > INT32_MAX)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "a frame's inputs and parameters must each be at most %d values",
                       INT32_MAX);
    network->shared_drive =
        shape.parameter_count + clock_length(settings) + (shape.per_node ? modes : shape.count);
    network->drive = network->shared_drive + (shape.per_node && !modes ? length : 0);
    const bool is_blind =
        settings->stepper.kind == TK_STEPPER_KOOPMAN || settings->stepper.kind == TK_STEPPER_REPLAY;
    if (network->drive > 0 && is_blind && settings->regression.kind == TK_REGRESSION_NONE &&
        !settings->automatic.enabled)
        return TK_FAIL(
            TKGCN_ERROR_CONFIG,
            "the preset %s cannot use inputs, parameters or a period: its stepper reads the past alone",
            tk_presets[settings->preset].name);
    return TKGCN_OK;
}

void tk_drive_declare(tk_tape *tape, const tk_network *network)
{
    const size_t length = network->inputs.count + network->inputs.parameter_count,
                 modes = mode_count(network);
    if (length > 0)
        tk_declare_scaler(tape, "drive", length);
    if (modes > 0) {
        tk_tape_fixed(tape, "drive", "basis", modes, tk_input_length(network->inputs, network->node_count));
        tk_tape_fixed(tape, "drive", "shift", 1, modes);
    }
}

tk_driver tk_driver_of(const tkgcn_context *context, const tk_network *network, const float *weights)
{
    tk_driver driver = {network, .dense = TK_DISPATCH(tk_dense, context)};
    const size_t length = network->inputs.count + network->inputs.parameter_count;
    if (length > 0)
        driver.scaler = (tk_scaler){tk_weight_values(network, weights, "drive.offset"),
                                    tk_weight_values(network, weights, "drive.scale"), length};
    if (mode_count(network) > 0) {
        driver.basis = tk_weight_values(network, weights, "drive.basis");
        driver.shift = tk_weight_values(network, weights, "drive.shift");
    }
    return driver;
}

/* `rows` rows of `count` values, which take the scaler's entries from `first` on. */
static float *write_scaled(const tk_driver *driver, float *features, const float *values, size_t rows,
                           size_t first, size_t count)
{
    const float gain = (float)driver->network->settings->inputs.gain;
    for (size_t i = 0; i < count; i++) {
        const float offset = driver->scaler.offset[first + i],
                    factor = gain / driver->scaler.scale[first + i];
        for (size_t at = i; at < rows * count; at += count)
            features[at] = (values[at] - offset) * factor;
    }
    return features + rows * count;
}

void tk_drive_features(const tk_driver *driver, tk_drive drive, float *features)
{
    const tk_network *network = driver->network;
    const tk_input_shape shape = network->inputs;
    const double period = network->settings->period;
    features = write_scaled(driver, features, drive.parameters, 1, shape.count, shape.parameter_count);
    for (size_t harmonic = 1; 2 * harmonic <= clock_length(network->settings); harmonic++) {
        double angle = 2 * M_PI * (double)harmonic * fmod((double)drive.frame_number, period) / period;
        *features++ = (float)sin(angle);
        *features++ = (float)cos(angle);
    }
    const size_t length = tk_input_length(shape, network->node_count);
    if (driver->basis)
        driver->dense->multiply(&(tk_matrix_product){mode_count(network), 1, length, driver->basis, length, 1,
                                                     drive.inputs, 1, features, 1, .addend = driver->shift});
    else
        write_scaled(driver, features, drive.inputs, shape.per_node ? network->node_count : 1, 0,
                     shape.count);
}
