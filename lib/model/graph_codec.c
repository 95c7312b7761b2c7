/* The graph autoencoder (Section 4.1 of the paper), on the mesh or on a chain of its node numbers. */
#include "base/failure.h"
#include "model/network.h"

static size_t depth(const tk_settings *settings)
{
    return settings->codec.channels.count;
}

static tkgcn_status build_stencils(tk_network *network, const tk_hierarchy *hierarchy, tk_spline spline)
{
    network->latent = (size_t)network->settings->codec.latent;
    TK_TRY(tk_levels_build(&network->arena, hierarchy, network->levels));
    for (size_t i = 0; i < depth(network->settings); i++) {
        const tkgcn_graph *graph = hierarchy->graphs[i];
        const tk_level *level = &network->levels[i];
        TK_TRY(tk_stencil_build(&network->arena, graph, level, NULL, spline, &network->down[i]));
        TK_TRY(tk_stencil_build(&network->arena, graph, level, level + 1, spline, &network->up[i]));
    }
    return TKGCN_OK;
}

static tkgcn_status prepare_mesh(tk_network *network)
{
    const tk_settings *settings = network->settings;
    return build_stencils(network, &network->hierarchy,
                          (tk_spline){settings->codec.degree, settings->codec.kernel_size});
}

/* On an evenly spaced chain, a spline convolution is a 1-D convolution of width 3, and matching pairs
 * neighbours as strided pooling does. */
static tkgcn_status prepare_chain(tk_network *network)
{
    TK_SCOPED_ARENA(arena);
    const size_t count = network->node_count;
    double *points = tk_arena_allocate(&arena, count, 3 * sizeof *points);
    int32_t *edges = tk_arena_allocate(&arena, count, 2 * sizeof *edges);
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t node = 0; node < count; node++) {
        points[3 * node] = (double)node;
        edges[2 * node] = (int32_t)node, edges[2 * node + 1] = (int32_t)node + 1;
    }
    tkgcn_graph *chain = NULL;
    TK_TRY(tk_graph_create(points, count, (tk_cells){count - 1, 2, edges}, &chain));
    tk_hierarchy hierarchy;
    tk_hierarchy_start(&hierarchy, chain);
    tkgcn_graph_release(chain);
    tkgcn_status status = tk_hierarchy_deepen(&hierarchy, depth(network->settings), 0);
    if (status == TKGCN_OK)
        status = build_stencils(network, &hierarchy, (tk_spline){1, 2});
    tk_hierarchy_free(&hierarchy);
    return status;
}

/* The skip is taken before unpooling, which gives the same values on fewer nodes. */
tk_tensor *tk_residual_block(tk_tape *tape, const char *part, size_t index, const tk_stencil *stencil,
                             tk_tensor *x, size_t outputs)
{
    const tk_level *source = stencil->coarse ? stencil->coarse : stencil->level;
    tk_tensor *skip = x->rows == source->node_count * outputs
                          ? x
                          : tk_pointwise(tape, TK_LAYER(part, index, "skip"), source, x, outputs, TK_PLAIN);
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
        x = tk_residual_block(tape, "encoder", i, &network->down[i], x,
                              (size_t)settings->codec.channels.items[i]);
        x = tk_pool(tape, x, &network->levels[i + 1]);
    }
    for (size_t i = 0; i < settings->codec.bottleneck.count; i++)
        x = tk_pointwise(tape, TK_LAYER("encoder", i, "squeeze"), coarsest, x,
                         bottleneck_width(settings, i + 1), TK_ELU);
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
                         TK_ELU);
    for (size_t i = depth(settings); i-- > 0;)
        x = tk_residual_block(tape, "decoder", i, &network->up[i], x,
                              (size_t)settings->codec.channels.items[i ? i - 1 : 0]);
    x = tk_pointwise(tape, "decoder.head", &network->levels[0], x, network->channel_count, TK_PLAIN);
    return tk_to_frames(tape, x, &network->levels[0], z->rows);
}

const tk_codec tk_graph_codec = {depth, prepare_mesh, encode, decode};
const tk_codec tk_cnn_codec = {NULL, prepare_chain, encode, decode};
