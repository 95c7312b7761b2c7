/* The keys and presets of a model. */
#include "model/settings.h"

#include "base/failure.h"
#include "base/memory.h"

#include <tkgcn/model.h>

#define AT(field) offsetof(tk_settings, field)

static const char *const scalings[] = {"none", "range", "standard", NULL};
static const char *const codecs[] = {"graph", NULL};
static const char *const steppers[] = {"transformer", NULL};
static const char *const norm_places[] = {"post", "pre", NULL};
static const char *const schedules[] = {"one-cycle", "constant", NULL};

static const tk_setting settings_table[] = {
    {"preset", TK_PRESET, AT(preset), "paper", .help = "The recipe that supplies every key that is not set."},
    {"seed", TK_INTEGER, AT(seed), "0", "Seeds the first weights and the choice of batches.", 0,
     .high = INT32_MAX},
    {"scaling", TK_CHOICE, AT(scaling), "range",
     "Maps each channel of the training frames to 0..1 (range), or to mean 0 and deviation 1 (standard).",
     .choices = scalings},

    {"codec.kind", TK_CHOICE, AT(codec.kind), "graph", "What maps a frame to a latent vector and back.",
     .choices = codecs},
    {"codec.latent", TK_INTEGER, AT(codec.latent), "64", "The length of a latent vector.", 1, .high = 8192},
    {"codec.channels", TK_INTEGERS, AT(codec.channels), "[8, 16]",
     "The channels of each convolution block. Pooling follows each, so their number is the hierarchy's "
     "depth.",
     1, .high = 512},
    {"codec.bottleneck", TK_INTEGERS, AT(codec.bottleneck), "[16, 4]",
     "The channels of the pointwise layers on the coarsest level.", 1, .high = 512},
    {"codec.kernel_size", TK_INTEGER, AT(codec.kernel_size), "3", "The spline's control points per axis.", 2,
     .high = 32},
    {"codec.degree", TK_INTEGER, AT(codec.degree), "1", "The spline's degree.", 1, .high = 3},
    {"codec.neighbours", TK_INTEGER, AT(codec.neighbours), "6",
     "Joins each coarse node to this many nearest ones; 0 contracts the finer edges instead.", 0, .high = 64},
    {"codec.steps", TK_INTEGER, AT(codec.budget.steps), "2250", "Optimizer steps for the codec.", 1,
     .high = 1e9},
    {"codec.batch", TK_INTEGER, AT(codec.budget.batch), "32", "Clips in each of them.", 1, .high = 65536},
    {"codec.rate", TK_REAL, AT(codec.budget.rate), "5e-3", "Their highest learning rate.", 0, .high = 1e6},

    {"koopman.horizon", TK_INTEGER, AT(koopman.horizon), "4",
     "The steps ahead that the dynamics loss covers (Eq. 12).", 0, .high = 256},
    {"koopman.dynamics_weight", TK_REAL, AT(koopman.dynamics_weight), "1",
     "The weight of that loss (Eq. 14).", 0, .high = 1e6},
    {"koopman.decay_weight", TK_REAL, AT(koopman.decay_weight), "1e-6",
     "The weight of the squared norm of K (Eq. 14).", 0, .high = 1e6},

    {"stepper.kind", TK_CHOICE, AT(stepper.kind), "transformer", "What advances a latent vector.",
     .choices = steppers},
    {"stepper.window", TK_INTEGER, AT(stepper.window), "128", "The frames that a step looks back on.", 1,
     .high = 16384},
    {"stepper.steps", TK_INTEGER, AT(stepper.budget.steps), "2000", "Optimizer steps for the stepper.", 1,
     .high = 1e9},
    {"stepper.batch", TK_INTEGER, AT(stepper.budget.batch), "16", "Windows in each of them.", 1,
     .high = 65536},
    {"stepper.rate", TK_REAL, AT(stepper.budget.rate), "2e-3", "Their highest learning rate.", 0,
     .high = 1e6},

    {"transformer.width", TK_INTEGER, AT(transformer.width), "128", "The features of each position.", 1,
     .high = 8192},
    {"transformer.heads", TK_INTEGER, AT(transformer.heads), "4",
     "Attention heads; they must divide the width.", 1, .high = 256},
    {"transformer.layers", TK_INTEGER, AT(transformer.layers), "2", "Decoder layers.", 1, .high = 64},
    {"transformer.hidden", TK_INTEGER, AT(transformer.hidden), "512",
     "The width inside a feed-forward block.", 1, .high = 32768},
    {"transformer.norm", TK_CHOICE, AT(transformer.norm), "post",
     "Normalizes after each residual sum (Eqs. 19-20), or before each block.", .choices = norm_places},

    {"optimizer.schedule", TK_CHOICE, AT(optimizer.schedule), "one-cycle",
     "One-cycle rises from 1/25 of the rate to all of it, then falls to 1/2500, along cosines.",
     .choices = schedules},
    {"optimizer.warmup", TK_REAL, AT(optimizer.warmup), "0.05",
     "The share of the steps in which the rate rises.", 0, .high = 0.9},
    {"optimizer.beta1", TK_REAL, AT(optimizer.beta1), "0.9", "AdamW's decay of the mean gradient.", 0,
     .high = 0.9999},
    {"optimizer.beta2", TK_REAL, AT(optimizer.beta2), "0.999", "AdamW's decay of the mean squared gradient.",
     0, .high = 0.999999},
    {"optimizer.epsilon", TK_REAL, AT(optimizer.epsilon), "1e-8", "Keeps AdamW's denominator from 0.", 1e-30,
     .high = 1},
    {"optimizer.weight_decay", TK_REAL, AT(optimizer.weight_decay), "0", "AdamW's decoupled weight decay.", 0,
     .high = 100},
    {"optimizer.clip", TK_REAL, AT(optimizer.clip), "1", "The largest norm of a gradient; 0 for no limit.", 0,
     .high = 1e30},
};

static const tk_preset presets[] = {
    {"paper", "TK-GCN as published: a graph autoencoder with a Koopman loss, then a Transformer.", "{}"},
};

const tk_schema tk_model_schema = {
    "model", sizeof(tk_settings), settings_table, TK_COUNT(settings_table), presets, TK_COUNT(presets),
};

tkgcn_status tk_settings_check(const tk_settings *settings)
{
    if (settings->codec.kernel_size <= settings->codec.degree)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "codec.kernel_size is %d, but must be above codec.degree, which is %d",
                       settings->codec.kernel_size, settings->codec.degree);
    if (settings->codec.channels.count == 0 || settings->codec.channels.count >= TK_MOST_ITEMS)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "codec.channels lists %zu blocks, but must list from 1 to %d",
                       settings->codec.channels.count, TK_MOST_ITEMS - 1);
    if (settings->transformer.width % settings->transformer.heads != 0)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "transformer.width is %d, which transformer.heads, %d, does not divide",
                       settings->transformer.width, settings->transformer.heads);
    return TKGCN_OK;
}

tkgcn_status tkgcn_model_config_create(tkgcn_config **config)
{
    TK_REQUIRE(config);
    return tk_config_create(&tk_model_schema, config);
}
