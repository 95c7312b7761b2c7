/* The steppers with no training of their own: the codec's K, and repetition. */
#include "model/network.h"

static tk_memory koopman_memory(const tk_network *network)
{
    (void)network;
    return (tk_memory){1, 1};
}

static tk_tensor *koopman_stream(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    z = tk_delays(tape, z, &(tk_lags){.count = 1}, network->drive, network->latent);
    return tk_newest(tape, tk_koopman(tape, z, tk_koopman_matrix(tape, network), 1), 2, 1);
}

static tk_memory replay_memory(const tk_network *network)
{
    const size_t period = tk_max((size_t)network->settings->replay.period, 1);
    return (tk_memory){period, period};
}

static tk_tensor *replay_stream(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    return tk_delays(tape, z, &(tk_lags){1, {replay_memory(network).most - 1}}, network->drive,
                     network->latent);
}

const tk_stepper tk_koopman_stepper = {koopman_memory, koopman_stream, NULL};
const tk_stepper tk_replay_stepper = {replay_memory, replay_stream, NULL};
