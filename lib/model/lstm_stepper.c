/* The LSTM stepper. */
#include "model/network.h"

#include <math.h>

static tk_memory memory(const tk_network *network)
{
    return (tk_memory){(size_t)network->settings->stepper.warm_up + 1, SIZE_MAX};
}

static tk_tensor *sequences(tk_tape *tape, const tk_network *network, tk_tensor *z, size_t length)
{
    const size_t width = (size_t)network->settings->lstm.width;
    const tk_weight_form form = {width, 4 * width, TK_UNIFORM, .size = 1 / sqrt((double)width)};
    tk_tensor *y = z;
    for (size_t i = 0; i < (size_t)network->settings->lstm.layers; i++) {
        y = tk_linear(tape, TK_LAYER("lstm", i, "input"), y, 4 * width, (tk_linear_parts){0});
        y = tk_lstm(tape, y, tk_tape_weight(tape, TK_LAYER("lstm", i, "hidden"), "weight", form), length);
    }
    return tk_linear(tape, "lstm.head", y, network->latent, (tk_linear_parts){0});
}

static tk_tensor *stream(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    return sequences(tape, network, z, 0);
}

const tk_stepper tk_lstm_stepper = {memory, stream, sequences};
