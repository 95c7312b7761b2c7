/* Pairs a codec with a stepper. */
#include "model/network.h"

#include "base/failure.h"
#include "model/drive.h"

static const tk_codec *const codecs[] = {
    [TK_CODEC_IDENTITY] = &tk_identity_codec,
    [TK_CODEC_POD] = &tk_pod_codec,
    [TK_CODEC_POD_GRAPH] = &tk_pod_graph_codec,
    [TK_CODEC_GRAPH] = &tk_graph_codec,
    [TK_CODEC_CNN] = &tk_cnn_codec,
};

static const tk_stepper *const steppers[] = {
    [TK_STEPPER_TRANSFORMER] = &tk_transformer_stepper,
    [TK_STEPPER_LSTM] = &tk_lstm_stepper,
    [TK_STEPPER_KOOPMAN] = &tk_koopman_stepper,
    [TK_STEPPER_REPLAY] = &tk_replay_stepper,
    [TK_STEPPER_LOCAL] = &tk_local_stepper,
};

tk_tensor *tk_koopman_matrix(tk_tape *tape, const tk_network *network)
{
    return tk_tape_weight(tape, "koopman", "matrix",
                          (tk_weight_form){network->latent, network->latent, TK_IDENTITY, .size = 1});
}

tk_tensor *tk_step(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    tk_tensor *next = network->stepper ? network->stepper->stream(tape, network, z) : NULL;
    if (network->settings->regression.kind == TK_REGRESSION_NONE)
        return next;
    return tk_regression(tape, network, z,
                         next ? tk_mix(tape, network->settings->stepper.share.items[0], next, 0, NULL)
                              : NULL);
}

static tkgcn_status find_memory(tk_network *network)
{
    const size_t longest_delay = 1 << 16;
    const tk_settings *settings = network->settings;
    tk_memory memory = network->stepper ? network->stepper->memory(network) : (tk_memory){1, 1};
    tk_lags lags = tk_regression_lags(settings);
    size_t reach = settings->regression.kind == TK_REGRESSION_NONE ? 1 : tk_reach(&lags);
    if (reach > longest_delay)
        return TK_FAIL(TKGCN_ERROR_CONFIG,
                       "regression.order and regression.stride reach back more than %zu frames",
                       longest_delay);
    network->memory = (tk_memory){tk_max(memory.fewest, reach), tk_max(memory.most, reach)};
    return TKGCN_OK;
}

void tk_declare_scaler(tk_tape *tape, const char *layer, size_t length)
{
    tk_tape_weight(tape, layer, "offset", (tk_weight_form){1, length, .size = 0, .fixed = true});
    tk_tape_weight(tape, layer, "scale", (tk_weight_form){1, length, .size = 1, .fixed = true});
}

/* The forward passes are the only statement of which weights exist, so build them once without running them.
 */
static tkgcn_status collect_weights(tk_network *network)
{
    tk_tape tape;
    tk_tape_start(&tape, &(tkgcn_context){.threads = 1}, &network->catalog, false);
    tk_declare_scaler(&tape, "frame", network->frame_length);
    tk_declare_scaler(&tape, "latent", network->latent);
    tk_tensor *frame = tk_tape_tensor(&tape, 1, network->frame_length, TK_LASTING);
    tk_tensor *latent = network->codec->encode(&tape, network, frame);
    network->codec->decode(&tape, network, latent);
    if (network->settings->koopman.horizon > 0 && network->settings->codec.kind >= TK_CODEC_POD_GRAPH)
        tk_koopman_matrix(&tape, network);
    tk_drive_declare(&tape, network);
    tk_step(&tape, network, tk_tape_tensor(&tape, 1, tk_token_length(network), TK_LASTING));
    tkgcn_status status = tape.status == TKGCN_OK && tape.arena.failed ? TKGCN_ERROR_MEMORY : tape.status;
    tk_tape_free(&tape);
    tk_catalog_seal(&network->catalog);
    return status;
}

static tkgcn_status assemble(tk_network *network, const tkgcn_config *config, size_t channel_count)
{
    network->node_count = network->hierarchy.graphs[0]->node_count;
    network->channel_count = channel_count;
    network->frame_length = tk_product(network->node_count, channel_count);
    if (channel_count == 0 || network->frame_length > INT32_MAX)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "%zu nodes x %zu channels: a frame must hold from 1 to %d values",
                       network->node_count, channel_count, INT32_MAX);
    TK_TRY(tk_config_adopt(&tk_model_schema, config, &network->config));
    TK_TRY(tk_adapt_preset(network->config, channel_count));
    const tk_settings *settings = network->settings = tk_config_values(network->config);
    TK_TRY(tk_settings_check(settings));
    network->codec = codecs[settings->codec.kind];
    network->stepper = steppers[settings->stepper.kind];
    TK_TRY(find_memory(network));
    TK_TRY(tk_drive_prepare(network));
    TK_TRY(tk_hierarchy_deepen(&network->hierarchy,
                               network->codec->depth ? network->codec->depth(settings) : 0,
                               (size_t)settings->codec.neighbours));
    TK_TRY(network->codec->prepare(network));
    return collect_weights(network);
}

tkgcn_status tk_network_create(const tkgcn_config *config, tk_hierarchy *hierarchy, size_t channel_count,
                               tk_input_shape inputs, tk_network **network)
{
    *network = tk_allocate(1, sizeof **network);
    if (!*network) {
        tk_hierarchy_free(hierarchy);
        return TKGCN_ERROR_MEMORY;
    }
    (*network)->hierarchy = *hierarchy;
    (*network)->inputs = inputs;
    tkgcn_status status = assemble(*network, config, channel_count);
    if (status != TKGCN_OK) {
        tk_network_release(*network);
        *network = NULL;
    }
    return status;
}

tk_network *tk_network_retain(const tk_network *network)
{
    tk_retain(&network->references);
    return (tk_network *)network;
}

void tk_network_release(tk_network *network)
{
    if (!network || !tk_drop(&network->references))
        return;
    tk_catalog_free(&network->catalog);
    tk_hierarchy_free(&network->hierarchy);
    tkgcn_config_release(network->config);
    tk_arena_free(&network->arena);
    tk_free(network);
}

float *tk_weight_values(const tk_network *network, const float *weights, const char *name)
{
    return (float *)weights + tk_catalog_find(&network->catalog, name)->offset;
}

tk_scaler tk_frame_scaler(const tk_network *network, const float *weights)
{
    return (tk_scaler){tk_weight_values(network, weights, "frame.offset"),
                       tk_weight_values(network, weights, "frame.scale"), network->frame_length};
}

tk_scaler tk_latent_scaler(const tk_network *network, const float *weights)
{
    return (tk_scaler){tk_weight_values(network, weights, "latent.offset"),
                       tk_weight_values(network, weights, "latent.scale"), network->latent};
}

void tk_scaler_apply(const tk_tape *tape, tk_scaler scaler, float *target, const float *source, size_t rows)
{
    for (size_t at = 0; at < rows * scaler.length; at += scaler.length)
        tape->array->standardize(target + at, source + at, scaler.offset, scaler.scale, scaler.length);
}

void tk_scaler_undo(const tk_tape *tape, tk_scaler scaler, float *target, const float *source, size_t rows)
{
    for (size_t at = 0; at < rows * scaler.length; at += scaler.length)
        tape->array->restore(target + at, source + at, scaler.offset, scaler.scale, scaler.length);
}
