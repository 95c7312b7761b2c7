/* The stepper of the preset `local`: one rule at every node. */
#include "model/network.h"

tk_local_shape tk_local_shape_of(const tk_network *network)
{
    const tk_settings *settings = network->settings;
    return (tk_local_shape){
        .graph = network->hierarchy.graphs[0],
        .channels = network->channel_count,
        .diffusing = tk_min((size_t)settings->local.diffusing, network->channel_count),
        .hidden = (size_t)settings->local.hidden,
        .embedding = (size_t)settings->local.embedding,
        .shared_drive = network->shared_drive,
        .node_drive = (network->drive - network->shared_drive) / network->node_count,
        .width = (size_t)settings->local.width,
        .substeps = (size_t)settings->local.substeps,
        .diffusion = settings->local.diffusion,
        .mixed_drive = network->profile_count,

        .edge_gain = (float)settings->local.edge_gain,
    };
}

/* The hidden state forgets, so twice the longest past that training gives it is all that counts. */
static tk_memory memory(const tk_network *network)
{
    const tk_settings *settings = network->settings;
    const size_t warm_up = (size_t)settings->stepper.warm_up, forced = (size_t)settings->local.forced;
    const size_t fewest = warm_up / 2 + 1;
    return settings->local.hidden ? (tk_memory){fewest, 2 * (warm_up + forced)} : (tk_memory){1, 1};
}

static tk_tensor *stream(tk_tape *tape, const tk_network *network, tk_tensor *token)
{
    const tk_local_shape shape = tk_local_shape_of(network);
    return tk_local_step(tape, &shape, token);
}

const tk_stepper tk_local_stepper = {memory, stream, NULL};
