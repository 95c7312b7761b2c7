/* Block-sparse products on fields, and their gradients. */
#include "kernel/field.h"

#include "kernel/lanes.h"

enum {
    MOST_CHANNELS = 2 * TK_TILE,
    MOST_VECTORS = REGISTERS > 16 ? 5 : 3
};

INLINE const float *skip_of(const tk_field_product *p, size_t node)
{
    return p->skip ? p->skip + (p->skip_nodes ? (size_t)p->skip_nodes[node] : node) * p->outputs * p->batch
                   : NULL;
}

/* Computes `channels` outputs from `first` on, for `vectors` of the batch from `lane` on. */
INLINE void multiply_tile(const tk_field_product *p, size_t node, size_t first, size_t lane, size_t channels,
                          size_t vectors, bool transposed)
{
    const size_t batch = p->batch, inputs = p->inputs, outputs = p->outputs;
    const size_t size = tk_tiled(inputs) * tk_tiled(outputs),
                 tile_stride = tk_tiled(transposed ? outputs : inputs) * TK_TILE;
    vector sums[MOST_CHANNELS][MOST_VECTORS], x[MOST_VECTORS];
    UNROLL
    for (size_t c = 0; c < channels; c++) {
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[c][v] = splat(p->bias && first + c < outputs ? p->bias[first + c] : 0);
    }

    const tk_links *links = &p->links;
    const size_t begin = links->offsets ? links->offsets[node] : 0,
                 end = links->offsets ? links->offsets[node + 1] : 1;
    for (size_t link = begin; link < end; link++) {
        const float *source =
            p->x + (links->offsets ? (size_t)links->nodes[link] : node) * inputs * batch + lane;
        const float *matrix = p->matrices + (links->matrices ? links->matrices[link] : link) * size +
                              (transposed ? first * TK_TILE : first / TK_TILE * tile_stride);
        for (size_t i = 0; i < inputs; i++) {
            const float *row = matrix + (transposed ? i / TK_TILE * tile_stride + i % TK_TILE : i * TK_TILE);
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                x[v] = load(source + i * batch + v * LANES);
            UNROLL
            for (size_t c = 0; c < channels; c++) {
                vector weight =
                    splat(row[transposed ? c * TK_TILE : c / TK_TILE * tile_stride + c % TK_TILE]);
                UNROLL
                for (size_t v = 0; v < vectors; v++)
                    sums[c][v] += weight * x[v];
            }
        }
    }

    const float *skip = skip_of(p, node);
    float *y = p->y + node * outputs * batch;
    const bool activate = !transposed && p->elu;
    UNROLL
    for (size_t c = 0; c < channels; c++) {
        if (first + c >= outputs)
            break;
        UNROLL
        for (size_t v = 0; v < vectors; v++) {
            size_t at = (first + c) * batch + lane + v * LANES;
            vector value = activate ? elu(sums[c][v]) : sums[c][v];
            store(y + at, skip ? value + load(skip + at) : value);
        }
    }
}

/* Covers the batch from `lane` on with as many tiles of this width as fit. Returns where they end. */
INLINE size_t multiply_lanes(const tk_field_product *p, size_t node, size_t lane, size_t vectors,
                             bool transposed)
{
    const bool room_for_two = vectors * MOST_CHANNELS <= REGISTERS / 2;
    for (; lane + vectors * LANES <= p->batch; lane += vectors * LANES) {
        size_t first = 0;
        for (; room_for_two && first + TK_TILE < p->outputs; first += MOST_CHANNELS)
            multiply_tile(p, node, first, lane, MOST_CHANNELS, vectors, transposed);
        for (; first < p->outputs; first += TK_TILE)
            multiply_tile(p, node, first, lane, TK_TILE, vectors, transposed);
    }
    return lane;
}

INLINE void multiply_nodes(const tk_field_product *product, size_t begin, size_t end, bool transposed)
{
    const tk_field_product p = *product;
    for (size_t node = begin; node < end; node++) {
        size_t lane = multiply_lanes(&p, node, 0, MOST_VECTORS, transposed);
        lane = multiply_lanes(&p, node, lane, 2, transposed);
        multiply_lanes(&p, node, lane, 1, transposed);
    }
}

static void multiply(const tk_field_product *product, size_t begin, size_t end)
{
    if (product->transposed)
        multiply_nodes(product, begin, end, true);
    else
        multiply_nodes(product, begin, end, false);
}

INLINE void blend_vectors(float *matrix, const float *shared, size_t size, tk_terms terms, size_t link,
                          size_t vectors)
{
    vector sums[4] = {0};
    for (size_t term = terms.offsets[link]; term < terms.offsets[link + 1]; term++) {
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[v] += terms.weights[term] * load(shared + terms.indices[term] * size + v * LANES);
    }
    UNROLL
    for (size_t v = 0; v < vectors; v++)
        store(matrix + v * LANES, sums[v]);
}

static void blend(float *matrices, const float *shared, size_t size, tk_terms terms, size_t begin, size_t end)
{
    for (size_t link = begin; link < end; link++) {
        size_t at = 0;
        for (; at + (size_t)4 * LANES <= size; at += (size_t)4 * LANES)
            blend_vectors(matrices + link * size + at, shared + at, size, terms, link, 4);
        for (; at < size; at += LANES)
            blend_vectors(matrices + link * size + at, shared + at, size, terms, link, 1);
    }
}

INLINE void unblend_vectors(float *shared, const float *matrix, size_t size, tk_terms terms, size_t link,
                            size_t vectors)
{
    vector values[4];
    UNROLL
    for (size_t v = 0; v < vectors; v++)
        values[v] = load(matrix + v * LANES);
    for (size_t term = terms.offsets[link], end = terms.offsets[link + 1]; term < end; term++) {
        float *target = shared + terms.indices[term] * size, weight = terms.weights[term];
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            store(target + v * LANES, load(target + v * LANES) + weight * values[v]);
    }
}

static void unblend(float *shared, const float *matrix, size_t size, tk_terms terms, size_t link)
{
    size_t at = 0;
    for (; at + (size_t)4 * LANES <= size; at += (size_t)4 * LANES)
        unblend_vectors(shared + at, matrix + at, size, terms, link, 4);
    for (; at < size; at += LANES)
        unblend_vectors(shared + at, matrix + at, size, terms, link, 1);
}

enum {
    TILE_INPUTS = LANES / TK_TILE
};

/* One vector of the matrix. Past the last channel it reads that channel again, into the matrix's padding. */
INLINE vector correlate_tile(const tk_field_product *shape, const float *x, const float *dy, size_t count,
                             size_t input, size_t output)
{
    const size_t batch = shape->batch, inputs = shape->inputs, outputs = shape->outputs;
    vector sums[LANES] = {0};
    for (size_t node = 0; node < count; node++, x += inputs * batch, dy += outputs * batch)
        for (size_t lane = 0; lane < batch; lane += LANES) {
            vector g[TK_TILE];
            UNROLL
            for (size_t o = 0; o < TK_TILE; o++)
                g[o] = load(dy + (output + o < outputs ? output + o : output) * batch + lane);
            UNROLL
            for (size_t i = 0; i < TILE_INPUTS; i++) {
                vector value = load(x + (input + i < inputs ? input + i : inputs - 1) * batch + lane);
                UNROLL
                for (size_t o = 0; o < TK_TILE; o++)
                    sums[i * TK_TILE + o] += value * g[o];
            }
        }
    return sum_each(sums);
}

static void correlate(const tk_field_product *shape, float *matrix, const float *x, const float *dy,
                      size_t count)
{
    const tk_field_product s = *shape;
    for (size_t output = 0; output < s.outputs; output += TK_TILE)
        for (size_t input = 0; input < tk_tiled(s.inputs); input += TILE_INPUTS, matrix += LANES)
            store(matrix, count == 1 ? correlate_tile(&s, x, dy, 1, input, output)
                                     : correlate_tile(&s, x, dy, count, input, output));
}

static void activation_backward(const tk_field_product *product, size_t node, float *dy, float *bias_sums)
{
    const tk_field_product p = *product;
    const float *skip = skip_of(&p, node), *y = p.y + node * p.outputs * p.batch;
    for (size_t c = 0; c < p.outputs; c++, bias_sums += TK_BATCH_MULTIPLE) {
        vector sum = load(bias_sums);
        for (size_t at = c * p.batch; at < (c + 1) * p.batch; at += LANES) {
            vector g = load(dy + at);
            if (p.elu) { /* ELU's slope is its value plus 1, up to 1 */
                g *= minimum(splat(1), (skip ? load(y + at) - load(skip + at) : load(y + at)) + 1);
                store(dy + at, g);
            }
            sum += g;
        }
        store(bias_sums, sum);
    }
}

const tk_field_kernels TK_VARIANT(tk_field) = {multiply, blend, correlate, unblend, activation_backward};
