/* The named recipes. Each lists what differs from the keys' defaults, which are the paper's. */
#include "model/settings.h"

#include "base/failure.h"
#include "base/memory.h"

#include <string.h>

#define WITHOUT_CODEC "codec.kind: identity\n"
#define ON_POD "codec.kind: pod\nstepper.kind: none\n"
#define SKIP_OR_NOT "regression.skip: [0, 0.17]\n"
#define LINEAR "regression.kind: linear\nregression.ridge: [1e-3, 1e-6, 1e-1]\n" SKIP_OR_NOT
#define KERNEL                                                                                               \
    "codec.latent: 320\n"                                                                                    \
    "regression: {kind: matern, whitening: 0.25, sharpness: 0.15}\n"                                         \
    "regression.order: [6, 16]\n"                                                                            \
    "regression.stride: [0, 8, 16]\n"                                                                        \
    "regression.ridge: [1e-8, 1e-5, 1e-2]\n"                                                                 \
    "regression.input_weight: [5, 0.5]\n"                                                                    \
    "validation.margin: 0.5\n"

const tk_preset tk_presets[TK_PRESET_COUNT] = {
    {"tkgcn",
     "The default: POD with a graph correction, a Transformer, and a Koopman operator on kernel observables.",
     "codec: {kind: pod-graph, channels: [8, 8, 8], steps: 6000, batch: 16, rate: 0.02, loss: root}\n"
     "koopman.horizon: 0\n"
     "inputs.gain: 10\n"
     "transformer: {layers: 1, norm: pre, positions: rotary}\n"
     "stepper: {steps: 1200, batch: 4, rate: 3e-3, weight_decay: 1, loss: root, window: 64, warm_up: 24,\n"
     "  share: [0.5, 0], whitening: 0.6, noise: 0.2, recency: 0.06}\n" KERNEL},
    {"paper", "TK-GCN as published: a graph autoencoder with a Koopman loss, then a Transformer.", ""},
    {"local",
     "One rule at every node, over its neighbours and its own past. It carries over to other rhythms.",
     "stepper: {kind: local, steps: 11000, batch: 2, rate: 0.008, loss: root, warm_up: 96}\n"
     "optimizer: {beta2: 0.99, soap: true}\n" WITHOUT_CODEC},
    {"auto", "Tries the promising presets on validation frames, then trains the best.",
     "auto.enabled: true\nstepper.kind: replay\nreplay.period: 1\n" WITHOUT_CODEC},

    {"lstm", "The paper's baseline: an LSTM on its codec.",
     "stepper: {kind: lstm, noise: [0, 0.1], warm_up: 16, rate: 5e-3}\nvalidation.interval: 200\n"},
    {"koopman", "The paper's baseline: K alone on its codec, corrected in closed form as far as that helps.",
     "stepper.kind: koopman\nregression: {kind: linear, ridge: [1e-3, 1e-6, 1e-1, 10, 1e6]}\n" SKIP_OR_NOT},
    {"dmd", "The paper's baseline: dynamic mode decomposition.",
     "codec.latent: 256\nregression.modes: [32, 16, 96, 256]\n" ON_POD LINEAR},
    {"var", "The paper's baseline: a vector autoregression on POD modes.",
     "codec.latent: 96\nregression: {order: [2, 4, 8, 16], modes: [32, 16, 96]}\n" ON_POD LINEAR},

    {"gcn-transformer", "The paper's ablation with no Koopman loss.", "koopman.horizon: 0\n"},
    {"transformer", "The paper's ablation with no codec.", "koopman.horizon: 0\n" WITHOUT_CODEC},
    {"cnn-transformer", "The paper's ablation with a 1-D CNN over the node numbers as its codec.",
     "koopman.horizon: 0\ncodec.kind: cnn\n"},

    {"persistence", "Repeats the newest frame.",
     "scaling: none\nstepper.kind: replay\nreplay.period: 1\n" WITHOUT_CODEC},
    {"replay", "Repeats the latest period, which it finds from the training frames.",
     "scaling: none\nstepper.kind: replay\n" WITHOUT_CODEC},
    {"delay-dmd", "A linear map from POD modes at several delays.",
     "codec.latent: 256\nregression: {order: [4, 15], stride: [2, 9], modes: [32, 96]}\n" ON_POD LINEAR},
    {"delay-kernel", "Kernel regression on POD modes at several delays.", ON_POD KERNEL},
};

/* With the whole state in view, `local` has nothing to remember and short roll-outs are enough. The time that
 * this saves goes into precision, which the edges' weights limit. */
tkgcn_status tk_adapt_preset(tkgcn_config *config, size_t channel_count)
{
    static const char *const whole_state[][2] = {
        {"local.hidden", "0"},       {"local.first_unroll", "1"}, {"local.unroll", "6"},
        {"local.substeps", "6"},     {"local.edge_gain", "3"},    {"stepper.rate", "0.007"},
        {"stepper.steps", "120000"},
    };
    const tk_settings *settings = tk_config_values(config);
    const bool applies =
        strcmp(tk_presets[settings->preset].name, "local") == 0 &&
        (tk_config_is_set(config, "local.hidden") ? settings->local.hidden == 0 : channel_count > 1);
    for (size_t i = 0; applies && i < TK_COUNT(whole_state); i++)
        if (!tk_config_is_set(config, whole_state[i][0]))
            TK_TRY(tkgcn_config_set(config, whole_state[i][0], whole_state[i][1]));
    return TKGCN_OK;
}
