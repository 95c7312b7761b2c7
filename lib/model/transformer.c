/* The Transformer stepper (Eqs. 15-20). */
#include "model/network.h"

static size_t shortest_prompt(const tk_settings *settings)
{
    return (size_t)settings->stepper.window;
}

/* One decoder layer, for the last `count` positions of each window. */
static tk_tensor *decoder_layer(tk_tape *tape, const tk_settings *settings, size_t index, tk_tensor *y,
                                size_t count)
{
    const size_t width = (size_t)settings->transformer.width, window = (size_t)settings->stepper.window;
    const bool before = settings->transformer.norm == TK_NORM_PRE;
    const tk_linear_parts plain = {0};

    tk_tensor *x = before ? tk_normalize(tape, TK_LAYER("transformer", index, "norm1"), y) : y;
    tk_tensor *keys_values =
        tk_linear(tape, TK_LAYER("transformer", index, "key_value"), x, 2 * width, plain);
    y = tk_newest(tape, y, window, count);
    x = before ? tk_newest(tape, x, window, count) : y;
    x = tk_linear(tape, TK_LAYER("transformer", index, "query"), x, width, plain);
    x = tk_attend(tape, x, keys_values,
                  (tk_attention_shape){(size_t)settings->transformer.heads, window, window});
    y = tk_linear(tape, TK_LAYER("transformer", index, "merge"), x, width, (tk_linear_parts){.residual = y});

    x = tk_normalize(tape, TK_LAYER("transformer", index, before ? "norm2" : "norm1"), y);
    y = before ? y : x;
    x = tk_linear(tape, TK_LAYER("transformer", index, "widen"), x, (size_t)settings->transformer.hidden,
                  (tk_linear_parts){.rectify = true});
    y = tk_linear(tape, TK_LAYER("transformer", index, "narrow"), x, width, (tk_linear_parts){.residual = y});
    return before ? y : tk_normalize(tape, TK_LAYER("transformer", index, "norm2"), y);
}

/* The successors of the last `count` positions of each window. */
static tk_tensor *predict(tk_tape *tape, const tk_network *network, tk_tensor *z, size_t count)
{
    const tk_settings *settings = network->settings;
    const size_t window = (size_t)settings->stepper.window, layers = (size_t)settings->transformer.layers;
    tk_tensor *y = tk_add_positions(tape, z, window);
    y = tk_linear(tape, "transformer.embed", y, (size_t)settings->transformer.width, (tk_linear_parts){0});
    for (size_t i = 0; i < layers; i++)
        y = decoder_layer(tape, settings, i, y, i + 1 == layers ? count : window);
    if (settings->transformer.norm == TK_NORM_PRE)
        y = tk_normalize(tape, "transformer.norm", y);
    return tk_linear(tape, "transformer.head", y, network->latent, (tk_linear_parts){0});
}

/* Positions count from the start of the window, so nothing of one step's pass holds for the next. */
static tk_tensor *stream(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    return predict(tape, network, tk_history(tape, z, (size_t)network->settings->stepper.window), 1);
}

static tk_tensor *windows(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    return predict(tape, network, z, (size_t)network->settings->stepper.window);
}

const tk_stepper tk_transformer_stepper = {shortest_prompt, stream, windows};
