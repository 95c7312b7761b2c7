/* The keys and presets of a model. */
#include "model/settings.h"

#include "base/failure.h"
#include "base/memory.h"

#include <tkgcn/model.h>

#define AT(field) offsetof(tk_settings, field)

static const char *const scalings[] = {"none", "range", "standard", NULL};
static const char *const codecs[] = {"identity", "pod", "pod-graph", "graph", "cnn", NULL};
static const char *const steppers[] = {"none", "transformer", "lstm", "koopman", "replay", "local", NULL};
static const char *const regressions[] = {"none", "linear", "gaussian", "matern", NULL};
static const char *const positions[] = {"sinusoidal", "rotary", NULL};
static const char *const losses[] = {"squared", "root", "absolute", NULL};
static const char *const norm_places[] = {"post", "pre", NULL};
static const char *const schedules[] = {"one-cycle", "constant", NULL};

static const tk_setting settings_table[] = {
    {"preset", TK_PRESET, AT(preset), "tkgcn", .help = "The recipe that supplies every key that is not set."},
    {"seed", TK_INTEGER, AT(seed), "0", "Seeds the first weights and the choice of batches.", 0,
     .high = INT32_MAX},
    {"scaling", TK_CHOICE, AT(scaling), "standard",
     "Maps each channel of the training frames to 0..1 (range), or to mean 0 and deviation 1 (standard).",
     .choices = scalings},

    {"period", TK_REAL, AT(period), "0",
     "The frames in a day or another cycle. Above 0, the time within it is an input.", 0, .high = 1e12},
    {"inputs.harmonics", TK_INTEGER, AT(inputs.harmonics), "4",
     "The pairs of sine and cosine that tell that time.", 1, .high = 256},
    {"inputs.modes", TK_INTEGER, AT(inputs.modes), "16",
     "The POD modes through which a stepper of the whole mesh reads per-node inputs.", 1, .high = 1024},
    {"inputs.memory", TK_REAL, AT(inputs.memory), "40",
     "The frames over which the trace of an input to the whole mesh fades by e; 0 for no trace.", 0,
     .high = 1e6},
    {"inputs.profile", TK_FLAG, AT(inputs.profile), "true",
     .help = "With a period, the local rule also reads each node's mean at that time of the cycle."},
    {"inputs.gain", TK_REAL, AT(inputs.gain), "1", "Inputs and parameters are scaled to run from 0 to this.",
     1e-6, .high = 1e6},

    {"codec.kind", TK_CHOICE, AT(codec.kind), "graph", "What maps a frame to a latent vector and back.",
     .choices = codecs},
    {"codec.latent", TK_INTEGER, AT(codec.latent), "64", "The length of a latent vector.", 1, .high = 8192},
    {"codec.centred", TK_FLAG, AT(codec.centred), "true", .help = "POD subtracts the mean frame first."},
    {"codec.channels", TK_INTEGERS, AT(codec.channels), "[8, 16]",
     "The channels of each convolution block. In the graph and cnn codecs, pooling follows each.", 1,
     .high = 512},
    {"codec.bottleneck", TK_INTEGERS, AT(codec.bottleneck), "[16, 4]",
     "The channels of the pointwise layers on the coarsest level.", 1, .high = 512},
    {"codec.kernel_size", TK_INTEGER, AT(codec.kernel_size), "3", "The spline's control points per axis.", 2,
     .high = 32},
    {"codec.degree", TK_INTEGER, AT(codec.degree), "1", "The spline's degree.", 1, .high = 3},
    {"codec.neighbours", TK_INTEGER, AT(codec.neighbours), "6",
     "Joins each coarse node to this many nearest ones; 0 contracts the finer edges instead.", 0, .high = 64},
    {"codec.steps", TK_INTEGER, AT(codec.budget.steps), "4000",
     "Optimizer steps for the codec; 0 leaves a trained codec as it is.", 0, .high = 1e9},
    {"codec.batch", TK_INTEGER, AT(codec.budget.batch), "32", "Clips in each of them.", 1, .high = 65536},
    {"codec.rate", TK_REAL, AT(codec.budget.rate), "1e-2", "Their highest learning rate.", 0, .high = 1e6},

    {"codec.weight_decay", TK_REAL, AT(codec.budget.weight_decay), "0", "Their decoupled weight decay.", 0,
     .high = 100},
    {"codec.loss", TK_CHOICE, AT(codec.budget.loss), "squared",
     "Averages each frame's mean squared error, its root, or the mean absolute error.", .choices = losses},

    {"koopman.horizon", TK_INTEGER, AT(koopman.horizon), "4",
     "The steps ahead that the dynamics loss covers (Eq. 12); with 0 there is no learned K.", 0, .high = 256},
    {"koopman.dynamics_weight", TK_REAL, AT(koopman.dynamics_weight), "1",
     "The weight of that loss (Eq. 14).", 0, .high = 1e6},
    {"koopman.decay_weight", TK_REAL, AT(koopman.decay_weight), "1e-6",
     "The weight of the squared norm of K (Eq. 14).", 0, .high = 1e6},

    {"stepper.kind", TK_CHOICE, AT(stepper.kind), "transformer", "What advances a latent vector.",
     .choices = steppers},
    {"stepper.window", TK_INTEGER, AT(stepper.window), "128", "The frames that a step looks back on.", 1,
     .high = 16384},
    {"stepper.sequence", TK_INTEGER, AT(stepper.sequence), "128",
     "The most frames in a training sample of an LSTM or a rotary Transformer.", 1, .high = 16384},
    {"stepper.warm_up", TK_INTEGER, AT(stepper.warm_up), "0",
     "The first positions of such a sample, which the loss leaves out and a prompt must cover. A local rule "
     "sees half to all of this many before a sample.",
     0, .high = 16383},
    {"stepper.share", TK_REALS, AT(stepper.share), "1",
     "Candidates for the weight of the stepper's prediction, to which a regression adds the rest.", 0,
     .high = 1},
    {"stepper.whitening", TK_REAL, AT(stepper.whitening), "0",
     "Divides each latent feature by this power of its deviation.", 0, .high = 1},
    {"stepper.noise", TK_REALS, AT(stepper.noise), "0",
     "Candidates for the deviation of the noise added to training inputs.", 0, .high = 100},
    {"stepper.recency", TK_REAL, AT(stepper.recency), "0",
     "The share of samples that are the newest one, whose last frames few others cover.", 0, .high = 1},
    {"stepper.steps", TK_INTEGER, AT(stepper.budget.steps), "2000", "Optimizer steps for the stepper.", 0,
     .high = 1e9},
    {"stepper.batch", TK_INTEGER, AT(stepper.budget.batch), "16", "Windows in each of them.", 1,
     .high = 65536},
    {"stepper.rate", TK_REAL, AT(stepper.budget.rate), "2e-3", "Their highest learning rate.", 0,
     .high = 1e6},

    {"stepper.weight_decay", TK_REAL, AT(stepper.budget.weight_decay), "0", "Their decoupled weight decay.",
     0, .high = 100},
    {"stepper.loss", TK_CHOICE, AT(stepper.budget.loss), "squared",
     "Averages each position's mean squared error, its root, or the mean absolute error.", .choices = losses},

    {"transformer.width", TK_INTEGER, AT(transformer.width), "128", "The features of each position.", 1,
     .high = 8192},
    {"transformer.heads", TK_INTEGER, AT(transformer.heads), "4",
     "Attention heads; they must divide the width.", 1, .high = 256},
    {"transformer.layers", TK_INTEGER, AT(transformer.layers), "2", "Decoder layers.", 1, .high = 64},
    {"transformer.hidden", TK_INTEGER, AT(transformer.hidden), "512",
     "The width inside a feed-forward block.", 1, .high = 32768},
    {"transformer.norm", TK_CHOICE, AT(transformer.norm), "post",
     "Normalizes after each residual sum (Eqs. 19-20), or before each block.", .choices = norm_places},

    {"transformer.positions", TK_CHOICE, AT(transformer.positions), "sinusoidal",
     "Sinusoidal positions (Eq. 15) recompute the window at each step; rotary ones allow an exact cache.",
     .choices = positions},

    {"lstm.width", TK_INTEGER, AT(lstm.width), "128", "The length of a hidden state.", 1, .high = 8192},
    {"lstm.layers", TK_INTEGER, AT(lstm.layers), "1", "Stacked layers.", 1, .high = 64},

    {"local.width", TK_INTEGER, AT(local.width), "16", "The units in each of the rule's two layers.", 1,
     .high = 512},
    {"local.hidden", TK_INTEGER, AT(local.hidden), "4",
     "The hidden values at each node. The preset takes several channels to be the whole state, and then has "
     "none.",
     0, .high = 256},
    {"local.embedding", TK_INTEGER, AT(local.embedding), "0",
     "Learned constants at each node, for nodes that differ.", 0, .high = 256},
    {"local.substeps", TK_INTEGER, AT(local.substeps), "4",
     "Steps of the rule per frame. A wave moves at most one edge in each.", 1, .high = 1024},
    {"local.diffusing", TK_INTEGER, AT(local.diffusing), "1",
     "How many of the first channels flow along the edges.", 0, .high = 256},
    {"local.diffusion", TK_REAL, AT(local.diffusion), "0.6",
     "The first guess at the share of a difference from the neighbours that flows in a frame.", 0,
     .high = 1e3},
    {"local.edge_gain", TK_REAL, AT(local.edge_gain), "2",
     "How fast the edges' weights are learned, relative to the rule.", 0, .high = 100},
    {"local.margin", TK_REAL, AT(local.margin), "0.02",
     "Forecasts stay within the range of the training frames, widened by this share of it.", 0, .high = 1e6},
    {"local.forced", TK_INTEGER, AT(local.forced), "40",
     "With hidden values, the steps of a sample that start from true frames.", 1, .high = 4096},
    {"local.first_unroll", TK_INTEGER, AT(local.first_unroll), "3",
     "The steps that follow the last true frame when training starts.", 1, .high = 4096},
    {"local.unroll", TK_INTEGER, AT(local.unroll), "26", "The same when it ends.", 1, .high = 4096},

    {"replay.period", TK_INTEGER, AT(replay.period), "0",
     "The frames that are repeated; 0 finds the number from the data.", 0, .high = 1e6},
    {"replay.longest", TK_INTEGER, AT(replay.longest), "600", "The longest period to consider.", 1,
     .high = 1e6},

    {"regression.kind", TK_CHOICE, AT(regression.kind), "none",
     "A map from delayed latent vectors, fitted in closed form to what the stepper leaves.",
     .choices = regressions},
    {"regression.order", TK_INTEGERS, AT(regression.order), "1", "Candidates for the number of delays.", 1,
     .high = 64},
    {"regression.stride", TK_INTEGERS, AT(regression.stride), "1",
     "Candidates for the frames between delays; 0 doubles them: 1, 2, 4 and so on.", 0, .high = 1024},
    {"regression.modes", TK_INTEGERS, AT(regression.modes), "8192",
     "Candidates for the most latent features that it reads.", 1, .high = 8192},
    {"regression.ridge", TK_REALS, AT(regression.ridge), "1e-6",
     "Candidates for the penalty on its weights, relative to a feature's mean energy.", 1e-15, .high = 1e12},
    {"regression.sharpness", TK_REALS, AT(regression.sharpness), "1",
     "Candidates for the factor on a kernel's squared distances, relative to the data's variance.", 1e-9,
     .high = 1e6},
    {"regression.skip", TK_REALS, AT(regression.skip), "0",
     "Candidates for the share of each run that is left out as a transient.", 0, .high = 0.9},
    {"regression.input_weight", TK_REALS, AT(regression.input_weight), "1",
     "Candidates for the size of a full input, relative to that of a latent vector.", 1e-6, .high = 1e6},
    {"regression.whitening", TK_REAL, AT(regression.whitening), "0",
     "Divides each feature that it reads by this power of its deviation.", 0, .high = 1},
    {"regression.intercept", TK_FLAG, AT(regression.intercept), "true",
     .help = "A linear map has a constant term."},
    {"regression.most_centres", TK_INTEGER, AT(regression.most_centres), "3000",
     "A kernel is fitted on at most this many frames, the newest.", 2, .high = 20000},
    {"regression.centres", TK_INTEGER, AT(regression.centres), "1",
     "The number that it was fitted on. Training sets it.", 1, .high = 20000},

    {"validation.frames", TK_INTEGER, AT(validation.frames), "200",
     "The last frames, at most a quarter, that are held out to choose settings. 0 takes each first "
     "candidate.",
     0, .high = 1e9},
    {"validation.origins", TK_INTEGER, AT(validation.origins), "4",
     "The roll-outs into them that are scored.", 1, .high = 1e4},
    {"validation.horizon", TK_INTEGER, AT(validation.horizon), "200", "The most steps in each.", 1,
     .high = 1e9},
    {"validation.margin", TK_REAL, AT(validation.margin), "0",
     "The share by which a candidate must beat the first one.", 0, .high = 0.99},
    {"validation.interval", TK_INTEGER, AT(validation.interval), "0",
     "Above 0, the stepper trains without those frames, is scored at this interval, and keeps its best "
     "weights.",
     0, .high = 1e9},
    {"validation.patience", TK_INTEGER, AT(validation.patience), "0",
     "Above 0, it stops after this many scores with no new best.", 0, .high = 1e6},

    {"intervals.horizon", TK_INTEGER, AT(intervals.horizon), "100",
     "A fit whose last stage is closed-form or stops early calibrates intervals for this many steps, or for "
     "half of the validation frames if that is less. 0 turns that off.",
     0, .high = 1e6},
    {"intervals.twin", TK_FLAG, AT(intervals.twin), "false",
     .help = "Any other fit does so too, by training a second stepper without the validation frames."},
    {"intervals.steps", TK_INTEGER, AT(intervals.steps), "4800",
     "The steps in all the roll-outs of a calibration, which sets their number.", 1, .high = 1e9},

    {"auto.enabled", TK_FLAG, AT(automatic.enabled), "false", .help = "Training first chooses the preset."},
    {"auto.seconds", TK_REAL, AT(automatic.seconds), "600",
     "The time for the choice. Presets that it does not reach are left out.", 0, .high = 1e9},

    {"optimizer.schedule", TK_CHOICE, AT(optimizer.schedule), "one-cycle",
     "One-cycle rises from 1/25 of the rate to all of it, then falls to 1/2500, along cosines.",
     .choices = schedules},
    {"optimizer.soap", TK_FLAG, AT(optimizer.soap), "false",
     .help = "Runs AdamW in the eigenvectors of the gradients of each small matrix (SOAP)."},
    {"optimizer.warmup", TK_REAL, AT(optimizer.warmup), "0.05",
     "The share of the steps in which the rate rises.", 0, .high = 0.9},
    {"optimizer.beta1", TK_REAL, AT(optimizer.beta1), "0.9", "AdamW's decay of the mean gradient.", 0,
     .high = 0.9999},
    {"optimizer.beta2", TK_REAL, AT(optimizer.beta2), "0.999", "AdamW's decay of the mean squared gradient.",
     0, .high = 0.999999},
    {"optimizer.epsilon", TK_REAL, AT(optimizer.epsilon), "1e-8", "Keeps AdamW's denominator from 0.", 1e-30,
     .high = 1},
    {"optimizer.clip", TK_REAL, AT(optimizer.clip), "1", "The largest norm of a gradient; 0 for no limit.", 0,
     .high = 1e30},
};

const tk_schema tk_model_schema = {
    "model", sizeof(tk_settings), settings_table, TK_COUNT(settings_table), tk_presets, TK_PRESET_COUNT,
};

static tkgcn_status check_stepping(const tk_settings *settings)
{
    if (settings->stepper.kind == TK_STEPPER_NONE && settings->regression.kind == TK_REGRESSION_NONE)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "stepper.kind and regression.kind are both none");
    if (settings->stepper.kind == TK_STEPPER_KOOPMAN &&
        (settings->koopman.horizon == 0 || settings->codec.kind < TK_CODEC_POD_GRAPH))
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "stepper.kind koopman needs a learned codec and a koopman.horizon above 0");
    if (settings->transformer.positions == TK_POSITIONS_ROTARY &&
        settings->transformer.width / settings->transformer.heads % 2 != 0)
        return TK_FAIL(TKGCN_ERROR_CONFIG, "rotary positions need an even transformer.width per head, not %d",
                       settings->transformer.width / settings->transformer.heads);
    if (settings->stepper.kind == TK_STEPPER_LOCAL && settings->codec.kind != TK_CODEC_IDENTITY)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "stepper.kind local works on the nodes themselves, so codec.kind must be identity");
    if (settings->stepper.kind != TK_STEPPER_LOCAL && settings->stepper.warm_up >= settings->stepper.sequence)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "stepper.warm_up is %d, but must be below stepper.sequence, which is %d",
                       settings->stepper.warm_up, settings->stepper.sequence);
    for (const tk_setting *key = settings_table; key < settings_table + TK_COUNT(settings_table); key++)
        if (tk_list_count(key, settings) == 0 && key->offset != AT(codec.bottleneck))
            return TK_FAIL(TKGCN_ERROR_CONFIG, "%s is an empty list", key->key);
    return TKGCN_OK;
}

size_t tk_list_count(const tk_setting *key, const tk_settings *settings)
{
    const void *field = (const char *)settings + key->offset;
    return key->type == TK_INTEGERS ? ((const tk_integers *)field)->count
           : key->type == TK_REALS  ? ((const tk_reals *)field)->count
                                    : 1;
}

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
    return check_stepping(settings);
}

tkgcn_status tkgcn_model_config_create(tkgcn_config **config)
{
    TK_REQUIRE(config);
    return tk_config_create(&tk_model_schema, config);
}
