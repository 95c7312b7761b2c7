/* Block-sparse products on fields, and their gradients. */
#include "kernel/field.h"

#include "kernel/lanes.h"

enum { CACHE_LINE = 16, MOST_CHANNELS = 2 * TK_TILE, MOST_VECTORS = REGISTERS > 16 ? 5 : 3 };

INLINE const float *skip_of(const tk_field_product *p, size_t node)
{
    return p->skip ? p->skip + (p->skip_nodes ? (size_t)p->skip_nodes[node] : node) * p->outputs * p->batch
                   : NULL;
}

INLINE vector activate(tk_activation activation, vector x)
{
    return activation == TK_ACTIVATION_NONE  ? x
           : activation == TK_ACTIVATION_ELU ? elu(x)
                                             : 0.5F * (x + square_root(x * x + 1));
}

/* From the activation's value. */
INLINE vector slope(tk_activation activation, vector y)
{
    return activation == TK_ACTIVATION_ELU ? minimum(splat(1), y + 1) : y * y / (y * y + 0.25F);
}

/* Computes `channels` outputs from `first` on, for `vectors` of the batch from `lane` on. */
INLINE void multiply_tile(const tk_field_product *p, size_t node, size_t first, size_t lane, size_t channels,
                          size_t vectors)
{
    const size_t batch = p->batch, inputs = p->inputs, outputs = p->outputs;
    const size_t size = tk_tiled(inputs) * tk_tiled(outputs), tile_stride = tk_tiled(inputs) * TK_TILE;
    vector sums[MOST_CHANNELS][MOST_VECTORS], x[MOST_VECTORS];
    UNROLL
    for (size_t c = 0; c < channels; c++) {
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[c][v] = splat(p->bias && first + c < outputs ? p->bias[first + c] : 0);
    }

    const size_t *offsets = p->links.offsets, end = offsets ? offsets[node + 1] : 1;
    for (size_t link = offsets ? offsets[node] : 0; link < end; link++) {
        const float *source = p->x + (offsets ? (size_t)p->links.nodes[link] : node) * inputs * batch + lane;
        const float *row = p->matrices + link * size + first / TK_TILE * tile_stride;
        for (size_t i = 0; i < inputs; i++, row += TK_TILE, source += batch) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                x[v] = load(source + v * LANES);
            UNROLL
            for (size_t c = 0; c < channels; c++) {
                vector weight = splat(row[c / TK_TILE * tile_stride + c % TK_TILE]);
                UNROLL
                for (size_t v = 0; v < vectors; v++)
                    sums[c][v] += weight * x[v];
            }
        }
    }

    const float *skip = skip_of(p, node);
    float *y = p->y + node * outputs * batch;
    UNROLL
    for (size_t c = 0; c < channels; c++) {
        if (first + c >= outputs)
            break;
        UNROLL
        for (size_t v = 0; v < vectors; v++) {
            size_t at = (first + c) * batch + lane + v * LANES;
            vector value = activate(p->activation, sums[c][v]);
            store(y + at, skip ? value + load(skip + at) : value);
        }
    }
}

/* Covers the batch from `lane` on with as many tiles of this width as fit. Returns where they end. */
INLINE size_t multiply_lanes(const tk_field_product *p, size_t node, size_t lane, size_t vectors)
{
    const bool room_for_two = vectors * MOST_CHANNELS <= REGISTERS / 2;
    for (; lane + vectors * LANES <= p->batch; lane += vectors * LANES) {
        size_t first = 0;
        for (; room_for_two && first + TK_TILE < p->outputs; first += MOST_CHANNELS)
            multiply_tile(p, node, first, lane, MOST_CHANNELS, vectors);
        for (; first < p->outputs; first += TK_TILE)
            multiply_tile(p, node, first, lane, TK_TILE, vectors);
    }
    return lane;
}

/* The matrices are read once per pass and outgrow the caches, so ask for them a little ahead. */
INLINE void prefetch_matrices(const tk_field_product *p, size_t node)
{
    const size_t size = tk_tiled(p->inputs) * tk_tiled(p->outputs);
    for (size_t at = p->links.offsets[node] * size; at < p->links.offsets[node + 1] * size; at += CACHE_LINE)
        __builtin_prefetch(p->matrices + at);
}

static void multiply(const tk_field_product *product, size_t begin, size_t end)
{
    const tk_field_product p = *product;
    for (size_t node = begin; node < end; node++) {
        if (p.links.offsets && node + 1 < end)
            prefetch_matrices(&p, node + 1);
        size_t lane = multiply_lanes(&p, node, 0, MOST_VECTORS);
        lane = multiply_lanes(&p, node, lane, 2);
        multiply_lanes(&p, node, lane, 1);
    }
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

static void blend(float *matrix, const float *shared, size_t size, tk_terms terms, size_t link)
{
    size_t at = 0;
    for (; at + (size_t)4 * LANES <= size; at += (size_t)4 * LANES)
        blend_vectors(matrix + at, shared + at, size, terms, link, 4);
    for (; at < size; at += LANES)
        blend_vectors(matrix + at, shared + at, size, terms, link, 1);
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

/* Correlating in the layout of a field would end in a sum across all lanes for each entry of a matrix.
 * Instead a vector holds GROUP lanes of the batch for each of TK_TILE outputs, and x is repeated to match. */
enum { GROUP = LANES / TK_TILE, MOST_INPUTS = REGISTERS / 4 };

INLINE vector repeat_group(const float *source)
{
#if LANES == 16
    return _mm512_broadcast_f32x4(_mm_loadu_ps(source));
#elif LANES == 8
    return (vector)_mm256_broadcastq_epi64(_mm_loadu_si64(source));
#else
    return splat(*source);
#endif
}

static void interleave(const tk_field_product *shape, float *interleaved, const float *dy)
{
    const size_t batch = shape->batch, outputs = shape->outputs;
    for (size_t output = 0; output < outputs; output += TK_TILE)
        for (size_t lane = 0; lane < batch; lane += GROUP, interleaved += LANES) {
            vector value = splat(0);
            UNROLL
            for (size_t o = 0; o < TK_TILE; o++)
                if (output + o < outputs)
                    value = choose(lane_numbers() / GROUP == (int32_t)o,
                                   repeat_group(dy + (output + o) * batch + lane), value);
            store(interleaved, value);
        }
}

/* Writes the rows from `input` on of `tiles` output tiles, of which `rows` are real. */
INLINE void correlate_tile(const tk_field_product *shape, float *matrix, const float *x,
                           const float *interleaved, size_t rows, size_t tiles)
{
    const size_t batch = shape->batch;
    vector sums[2][MOST_INPUTS], dy[2];
    UNROLL
    for (size_t i = 0; i < MOST_INPUTS; i++)
        sums[0][i] = sums[1][i] = splat(0);
    for (size_t lane = 0; lane < batch; lane += GROUP) {
        UNROLL
        for (size_t t = 0; t < tiles; t++)
            dy[t] = load(interleaved + (t * batch + lane) * TK_TILE);
        UNROLL
        for (size_t i = 0; i < rows; i++) {
            vector value = repeat_group(x + i * batch + lane);
            UNROLL
            for (size_t t = 0; t < tiles; t++)
                sums[t][i] += value * dy[t];
        }
    }
    UNROLL
    for (size_t t = 0; t < tiles; t++) {
        UNROLL
        for (size_t i = 0; i < tk_tiled(rows); i += GROUP)
            store(matrix + (t * tk_tiled(shape->inputs) + i) * TK_TILE, sum_groups(&sums[t][i], GROUP));
    }
}

INLINE void correlate_outputs(const tk_field_product *s, float *matrix, const float *x,
                              const float *interleaved, size_t tiles)
{
    size_t i = 0;
    for (; i + MOST_INPUTS <= s->inputs; i += MOST_INPUTS)
        correlate_tile(s, matrix + i * TK_TILE, x + i * s->batch, interleaved, MOST_INPUTS, tiles);
    for (; i + TK_TILE <= s->inputs; i += TK_TILE)
        correlate_tile(s, matrix + i * TK_TILE, x + i * s->batch, interleaved, TK_TILE, tiles);
    UNROLL
    for (size_t rows = 1; rows < TK_TILE; rows++)
        if (i + rows == s->inputs)
            correlate_tile(s, matrix + i * TK_TILE, x + i * s->batch, interleaved, rows, tiles);
}

static void correlate(const tk_field_product *shape, float *matrix, const float *x, const float *interleaved)
{
    const tk_field_product s = *shape;
    size_t o = 0;
    for (; o + TK_TILE < s.outputs; o += (size_t)2 * TK_TILE)
        correlate_outputs(&s, matrix + o * tk_tiled(s.inputs), x, interleaved + o * s.batch, 2);
    if (o < s.outputs)
        correlate_outputs(&s, matrix + o * tk_tiled(s.inputs), x, interleaved + o * s.batch, 1);
}

static void activation_backward(const tk_field_product *product, size_t node, float *dy, float *bias_sums)
{
    const tk_field_product p = *product;
    const float *skip = skip_of(&p, node), *y = p.y + node * p.outputs * p.batch;
    for (size_t c = 0; c < p.outputs; c++, bias_sums += TK_BATCH_MULTIPLE) {
        vector sum = load(bias_sums);
        for (size_t at = c * p.batch; at < (c + 1) * p.batch; at += LANES) {
            vector g = load(dy + at);
            if (p.activation != TK_ACTIVATION_NONE) {
                g *= slope(p.activation, skip ? load(y + at) - load(skip + at) : load(y + at));
                store(dy + at, g);
            }
            sum += g;
        }
        store(bias_sums, sum);
    }
}

const tk_field_kernels TK_VARIANT(tk_field) = {multiply,  blend,   interleave,
                                               correlate, unblend, activation_backward};
