/* The codecs whose encoder is linear: none at all, POD, and POD with a graph correction in its decoder. */
#include "base/failure.h"
#include "model/network.h"

static tkgcn_status prepare_identity(tk_network *network)
{
    network->latent = network->frame_length;
    return TKGCN_OK;
}

static tk_tensor *unchanged(tk_tape *tape, const tk_network *network, tk_tensor *x)
{
    (void)tape, (void)network;
    return x;
}

static tkgcn_status prepare_pod(tk_network *network)
{
    network->latent = tk_min((size_t)network->settings->codec.latent, network->frame_length);
    return TKGCN_OK;
}

static tk_tensor *basis(tk_tape *tape, const tk_network *network)
{
    return tk_tape_fixed(tape, "pod", "basis", network->latent, network->frame_length);
}

static tk_tensor *project(tk_tape *tape, const tk_network *network, tk_tensor *frames)
{
    tk_tensor *shift = tk_tape_fixed(tape, "pod", "shift", 1, network->latent); /* less the projected mean */
    return tk_linear_with(tape, frames, (tk_linear_parts){basis(tape, network), shift, .transposed = true});
}

static tk_tensor *expand(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    tk_tensor *mean = tk_tape_fixed(tape, "pod", "mean", 1, network->frame_length);
    return tk_linear_with(tape, z, (tk_linear_parts){basis(tape, network), .bias = mean});
}

static tkgcn_status prepare_pod_graph(tk_network *network)
{
    const tk_spline spline = {network->settings->codec.degree, network->settings->codec.kernel_size};
    TK_TRY(prepare_pod(network));
    TK_TRY(tk_levels_build(&network->arena, &network->hierarchy, network->levels));
    return tk_stencil_build(&network->arena, network->hierarchy.graphs[0], network->levels, NULL, spline,
                            network->down);
}

/* Truncation blurs a wavefront and rings around it. Both are local, so a small network can undo them. */
static tk_tensor *expand_and_correct(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    const double input_gain = 2,
                 output_gain = 0.25; /* the correction is small and depends sharply on its input */
    const tk_integers *channels = &network->settings->codec.channels;
    tk_tensor *blurred = expand(tape, network, z);
    tk_tensor *x = tk_to_field(tape, tk_mix(tape, input_gain, blurred, 0, NULL), network->levels);
    for (size_t i = 0; i < channels->count; i++)
        x = tk_residual_block(tape, "decoder", i, network->down, x, (size_t)channels->items[i]);
    x = tk_pointwise(tape, "decoder.head", network->levels, x, network->channel_count, TK_SILENT);
    return tk_mix(tape, 1, blurred, output_gain, tk_to_frames(tape, x, network->levels, z->rows));
}

const tk_codec tk_identity_codec = {NULL, prepare_identity, unchanged, unchanged};
const tk_codec tk_pod_codec = {NULL, prepare_pod, project, expand};
const tk_codec tk_pod_graph_codec = {NULL, prepare_pod_graph, project, expand_and_correct};
