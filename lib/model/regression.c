/* The closed-form part of a step: a linear map of observables of the delayed latent vectors. With the delays
 * themselves as observables this is DMD or VAR; with a kernel around each training frame it is the Koopman
 * operator of kernel DMD. */
#include "model/network.h"

tk_lags tk_regression_lags(const tk_settings *settings)
{
    const size_t stride = (size_t)settings->regression.stride.items[0];
    tk_lags lags = {.count = (size_t)settings->regression.order.items[0]};
    for (size_t i = 1; i < lags.count; i++)
        lags.items[i] = stride ? i * stride : 2 * lags.items[i - 1] + 1;
    return lags;
}

size_t tk_regression_modes(const tk_network *network)
{
    return network->drive + tk_min((size_t)network->settings->regression.modes.items[0], network->latent);
}

tk_kernel_shape tk_regression_shape(const tk_settings *settings)
{
    return settings->regression.kind == TK_REGRESSION_MATERN ? TK_MATERN : TK_GAUSSIAN;
}

tk_tensor *tk_regression(tk_tape *tape, const tk_network *network, tk_tensor *z, tk_tensor *prediction)
{
    const tk_settings *settings = network->settings;
    const tk_lags lags = tk_regression_lags(settings);
    const size_t modes = tk_regression_modes(network), centres = (size_t)settings->regression.centres;
    tk_tensor *bias = tk_tape_fixed(tape, "regression", "bias", 1, network->latent);
    if (settings->regression.kind == TK_REGRESSION_LINEAR) {
        tk_tensor *weight = tk_tape_fixed(tape, "regression", "weight", lags.count * modes, network->latent);
        return tk_linear_with(tape, tk_delays(tape, z, &lags, 0, modes),
                              (tk_linear_parts){weight, bias, .residual = prediction});
    }
    tk_kernel_parts parts = {lags, .shape = tk_regression_shape(settings)};
    parts.centres = tk_tape_fixed(tape, "regression", "centres", modes, centres);
    parts.metric = tk_tape_fixed(tape, "regression", "metric", 1, modes);
    parts.coefficients = tk_tape_fixed(tape, "regression", "coefficients", centres, 2 * network->latent);
    parts.addend = tk_mix(tape, 1, bias, 1, prediction);
    return tk_kernel_regression(tape, z, &parts);
}
