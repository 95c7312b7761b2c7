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

size_t tk_profile_bins(const tk_settings *settings)
{
    const double most = 4096;
    return settings->stepper.kind == TK_STEPPER_LOCAL && settings->inputs.profile
               ? (size_t)fmin(ceil(settings->period), most)
               : 0;
}

int64_t tk_profile_lead(const tk_settings *settings, size_t look)
{
    return (int64_t)look * (int64_t)ceil(settings->period / 48);
}

/* From 0 up to 1. */
static double phase_of(const tk_settings *settings, int64_t frame_number)
{
    double phase = fmod((double)frame_number, settings->period) / settings->period;
    return phase < 0 ? phase + 1 : phase;
}

float *tk_profile_row(const tk_driver *driver, int64_t frame_number)
{
    const size_t bins = tk_max(1, tk_profile_bins(driver->network->settings));
    const size_t bin =
        (size_t)llround(phase_of(driver->network->settings, frame_number) * (double)bins) % bins;
    return driver->profile + bin * (driver->network->frame_length + 1);
}

tkgcn_status tk_drive_prepare(tk_network *network)
{
    const tk_settings *settings = network->settings;
    const tk_input_shape shape = network->inputs;
    const size_t modes = mode_count(network), length = tk_input_length(shape, network->node_count);
    if (length > INT32_MAX || shape.parameter_count > INT32_MAX)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "a frame's inputs and parameters must each be at most %d values",
                       INT32_MAX);
    const size_t shared_inputs = shape.per_node ? modes : shape.count;
    network->trace_count = settings->inputs.memory > 0 ? shared_inputs : 0;
    network->profile_count = tk_profile_bins(settings) ? TK_PROFILE_LOOKS * network->channel_count : 0;
    network->shared_drive =
        shape.parameter_count + clock_length(settings) + shared_inputs + network->trace_count;
    network->drive = network->shared_drive + network->node_count * network->profile_count +
                     (shape.per_node && !modes ? length : 0);
    if (network->trace_count > 0) /* until a trace is below rounding */
        network->memory.most =
            tk_max(network->memory.most, network->memory.fewest + (size_t)(16 * settings->inputs.memory));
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
    if (network->profile_count > 0)
        tk_tape_fixed(tape, "drive", "profile", tk_profile_bins(network->settings),
                      network->frame_length + 1);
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
    if (network->profile_count > 0)
        driver.profile = tk_weight_values(network, weights, "drive.profile");
    return driver;
}

/* `count` values, which take the scaler's entries from `first` on. */
static float *write_scaled(const tk_driver *driver, float *features, const float *values, size_t first,
                           size_t count)
{
    const float gain = (float)driver->network->settings->inputs.gain;
    for (size_t i = 0; i < count; i++)
        features[i] = (values[i] - driver->scaler.offset[first + i]) * gain / driver->scaler.scale[first + i];
    return features + count;
}

/* A trace holds an input's latest peak and lets it fade, so it tells the time since a pulse. */
static float *write_traces(const tk_network *network, float *features, float *traces)
{
    const float share = 0.4F, *inputs = features - network->trace_count;
    for (size_t i = 0; i < network->trace_count; i++) {
        traces[i] *= expf(-1 / (float)network->settings->inputs.memory);
        features[i] = traces[i] = fabsf(share * inputs[i]) > fabsf(traces[i]) ? share * inputs[i] : traces[i];
    }
    return features + network->trace_count;
}

static void write_per_node(const tk_driver *driver, tk_drive drive, float *features)
{
    const tk_network *network = driver->network;
    const size_t channels = network->channel_count,
                 count = network->inputs.per_node ? network->inputs.count : 0;
    const size_t stride = network->profile_count + count;
    for (size_t look = 0; driver->profile && look < TK_PROFILE_LOOKS; look++) {
        const float *row =
            tk_profile_row(driver, drive.frame_number + tk_profile_lead(network->settings, look));
        for (size_t node = 0; node < network->node_count; node++)
            for (size_t c = 0; c < channels; c++)
                features[node * stride + look * channels + c] = row[node * channels + c];
    }
    for (size_t node = 0; count > 0 && node < network->node_count; node++)
        write_scaled(driver, features + node * stride + network->profile_count, drive.inputs + node * count,
                     0, count);
}

void tk_drive_features(const tk_driver *driver, tk_drive drive, float *traces, float *features)
{
    const tk_network *network = driver->network;
    const tk_input_shape shape = network->inputs;
    const size_t length = tk_input_length(shape, network->node_count), modes = mode_count(network);
    features = write_scaled(driver, features, drive.parameters, shape.count, shape.parameter_count);
    for (size_t harmonic = 1; 2 * harmonic <= clock_length(network->settings); harmonic++) {
        double angle = 2 * M_PI * (double)harmonic * phase_of(network->settings, drive.frame_number);
        *features++ = (float)sin(angle);
        *features++ = (float)cos(angle);
    }
    if (modes > 0)
        driver->dense->multiply(&(tk_matrix_product){modes, 1, length, driver->basis, length, 1, drive.inputs,
                                                     1, features, 1, .addend = driver->shift});
    features = write_scaled(driver, features + modes, drive.inputs, 0, shape.per_node ? 0 : shape.count);
    features = write_traces(network, features, traces);
    if (network->drive > network->shared_drive)
        write_per_node(driver, drive, features);
}
