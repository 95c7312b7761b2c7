/* The graph autoencoder (Section 4.1 of the paper). */
#include "base/failure.h"
#include "model/network.h"

static size_t depth(const tk_settings *settings)
{
    return settings->codec.channels.count;
}

static tkgcn_status prepare(tk_network *network)
{
    const tk_settings *settings = network->settings;
    const tk_spline spline = {settings->codec.degree, settings->codec.kernel_size};
    network->latent = (size_t)settings->codec.latent;
    TK_TRY(tk_levels_build(&network->arena, &network->hierarchy, network->levels));
    for (size_t i = 0; i < depth(settings); i++) {
        const tkgcn_graph *graph = network->hierarchy.graphs[i];
        const tk_level *level = &network->levels[i];
        TK_TRY(tk_stencil_build(&network->arena, graph, level, NULL, spline, &network->down[i]));
        TK_TRY(tk_stencil_build(&network->arena, graph, level, level + 1, spline, &network->up[i]));
    }
    return TKGCN_OK;
}

/* Eq. 5. The skip is taken before unpooling, which gives the same values on fewer nodes. */
static tk_tensor *residual_block(tk_tape *tape, const char *part, size_t index, const tk_stencil *stencil,
                                 tk_tensor *x, size_t outputs)
{
    const tk_level *source = stencil->coarse ? stencil->coarse : stencil->level;
    tk_tensor *skip = x->rows == source->node_count * outputs
                          ? x
                          : tk_pointwise(tape, TK_LAYER(part, index, "skip"), source, x, outputs, false);
    return tk_convolve(tape, TK_LAYER(part, index, "spline"), stencil, x, outputs, skip, true);
}

/* The channels after `layers` of the bottleneck. */
static size_t bottleneck_width(const tk_settings *settings, size_t layers)
{
    return (size_t)(layers ? settings->codec.bottleneck.items[layers - 1]
                           : settings->codec.channels.items[depth(settings) - 1]);
}

static tk_tensor *encode(tk_tape *tape, const tk_network *network, tk_tensor *frames)
{
    const tk_settings *settings = network->settings;
    const tk_level *coarsest = &network->levels[depth(settings)];
    tk_tensor *x = tk_to_field(tape, frames, &network->levels[0]);
    for (size_t i = 0; i < depth(settings); i++) {
        x = residual_block(tape, "encoder", i, &network->down[i], x,
                           (size_t)settings->codec.channels.items[i]);
        x = tk_pool(tape, x, &network->levels[i + 1]);
    }
    for (size_t i = 0; i < settings->codec.bottleneck.count; i++)
        x = tk_pointwise(tape, TK_LAYER("encoder", i, "squeeze"), coarsest, x,
                         bottleneck_width(settings, i + 1), true);
    x = tk_to_frames(tape, x, coarsest, frames->rows);
    return tk_linear(tape, "encoder.latent", x, network->latent, (tk_linear_parts){0});
}

static tk_tensor *decode(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    const tk_settings *settings = network->settings;
    const tk_level *coarsest = &network->levels[depth(settings)];
    const size_t layers = settings->codec.bottleneck.count;
    tk_tensor *x = tk_linear(tape, "decoder.latent", z,
                             coarsest->node_count * bottleneck_width(settings, layers), (tk_linear_parts){0});
    x = tk_to_field(tape, x, coarsest);
    for (size_t i = layers; i-- > 0;)
        x = tk_pointwise(tape, TK_LAYER("decoder", i, "expand"), coarsest, x, bottleneck_width(settings, i),
                         true);
    for (size_t i = depth(settings); i-- > 0;)
        x = residual_block(tape, "decoder", i, &network->up[i], x,
                           (size_t)settings->codec.channels.items[i ? i - 1 : 0]);
    x = tk_pointwise(tape, "decoder.head", &network->levels[0], x, network->channel_count, false);
    return tk_to_frames(tape, x, &network->levels[0], z->rows);
}

const tk_codec tk_graph_codec = {depth, prepare, encode, decode};
