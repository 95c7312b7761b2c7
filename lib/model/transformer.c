/* The Transformer stepper (Eqs. 15-20). */
#include "model/network.h"

static bool is_rotary(const tk_settings *settings)
{
    return settings->transformer.positions == TK_POSITIONS_ROTARY;
}

static tk_memory memory(const tk_network *network)
{
    const tk_settings *settings = network->settings;
    const size_t window = (size_t)settings->stepper.window, fewest = (size_t)settings->stepper.warm_up + 1;
    return is_rotary(settings)
               ? (tk_memory){fewest, tk_max(fewest, window * (size_t)settings->transformer.layers)}
               : (tk_memory){window, window};
}

/* What goes through a layer: sequences of `length` rows, of which the last `count` come out. If `cached`, the
 * one row is a stream's newest, and the keys and values of its past are remembered. */
typedef struct {
    size_t length, count;
    bool cached;
} extent;

static tk_tensor *attend(tk_tape *tape, const tk_settings *settings, size_t index, tk_tensor *x, extent rows)
{
    const size_t width = (size_t)settings->transformer.width, window = (size_t)settings->stepper.window;
    const tk_attention_shape shape = {(size_t)settings->transformer.heads, rows.cached ? window : rows.length,
                                      window};
    tk_tensor *keys_values =
        tk_linear(tape, TK_LAYER("transformer", index, "key_value"), x, 2 * width, (tk_linear_parts){0});
    x = tk_newest(tape, x, rows.length, rows.count);
    tk_tensor *queries =
        tk_linear(tape, TK_LAYER("transformer", index, "query"), x, width, (tk_linear_parts){0});
    if (rows.cached)
        keys_values = tk_history(tape, keys_values, window);
    if (is_rotary(settings)) {
        keys_values = tk_rotate(tape, keys_values, width, shape.length, shape);
        queries = tk_rotate(tape, queries, width, rows.count, shape);
    }
    return tk_attend(tape, queries, keys_values, shape);
}

static tk_tensor *decoder_layer(tk_tape *tape, const tk_settings *settings, size_t index, tk_tensor *y,
                                extent rows)
{
    const size_t width = (size_t)settings->transformer.width;
    const bool before = settings->transformer.norm == TK_NORM_PRE;

    tk_tensor *x = before ? tk_normalize(tape, TK_LAYER("transformer", index, "norm1"), y) : y;
    x = attend(tape, settings, index, x, rows);
    y = tk_newest(tape, y, rows.length, rows.count);
    y = tk_linear(tape, TK_LAYER("transformer", index, "merge"), x, width, (tk_linear_parts){.residual = y});

    x = tk_normalize(tape, TK_LAYER("transformer", index, before ? "norm2" : "norm1"), y);
    y = before ? y : x;
    x = tk_linear(tape, TK_LAYER("transformer", index, "widen"), x, (size_t)settings->transformer.hidden,
                  (tk_linear_parts){.rectify = true});
    y = tk_linear(tape, TK_LAYER("transformer", index, "narrow"), x, width, (tk_linear_parts){.residual = y});
    return before ? y : tk_normalize(tape, TK_LAYER("transformer", index, "norm2"), y);
}

static tk_tensor *predict(tk_tape *tape, const tk_network *network, tk_tensor *z, extent rows)
{
    const tk_settings *settings = network->settings;
    const size_t layers = (size_t)settings->transformer.layers;
    tk_tensor *y = is_rotary(settings) ? z : tk_add_positions(tape, z, rows.length);
    y = tk_linear(tape, "transformer.embed", y, (size_t)settings->transformer.width, (tk_linear_parts){0});
    for (size_t i = 0; i < layers; i++)
        y = decoder_layer(tape, settings, i, y,
                          (extent){rows.length, i + 1 == layers ? rows.count : rows.length, rows.cached});
    if (settings->transformer.norm == TK_NORM_PRE)
        y = tk_normalize(tape, "transformer.norm", y);
    return tk_linear(tape, "transformer.head", y, network->latent, (tk_linear_parts){0});
}

/* Sinusoidal positions count from the start of the window, so nothing of one step's pass holds for the next.
 */
static tk_tensor *stream(tk_tape *tape, const tk_network *network, tk_tensor *z)
{
    const size_t window = (size_t)network->settings->stepper.window;
    return is_rotary(network->settings)
               ? predict(tape, network, z, (extent){1, 1, true})
               : predict(tape, network, tk_history(tape, z, window), (extent){window, 1, false});
}

static tk_tensor *sequences(tk_tape *tape, const tk_network *network, tk_tensor *z, size_t length)
{
    return predict(tape, network, z, (extent){length, length, false});
}

const tk_stepper tk_transformer_stepper = {memory, stream, sequences};
