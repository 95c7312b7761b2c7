/* One substep of the local rule. A tile of nodes goes through all the layers while it is in the first-level
 * cache, and the backward pass recomputes them, so only states are ever stored. */
#include "nn/local_rule.h"

#include "nn/sequence.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const float input_gain = 1.5F; /* on u and the flux */

static size_t tiled_size(const tk_rule_layer *layer)
{
    return tk_tiled(layer->inputs) * tk_tiled(layer->outputs);
}

static double squared_length(const tkgcn_graph *graph, size_t node, size_t edge)
{
    tk_point gap =
        tk_minus(tk_graph_point(graph, (size_t)graph->neighbours[edge]), tk_graph_point(graph, node));
    return tk_inner(gap, gap);
}

/* A node that took more than its whole difference from its neighbours in one substep would overshoot, and a
 * hub would blow up. */
static void limit_inflow(const tk_rule *rule)
{
    const size_t *offsets = rule->shape.graph->offsets;
    for (size_t node = 0; node < rule->nodes; node++) {
        double share = 0;
        for (size_t edge = offsets[node]; edge < offsets[node + 1]; edge++)
            share += rule->prior[edge] / (double)rule->shape.substeps;
        for (size_t edge = offsets[node]; share > 1 && edge < offsets[node + 1]; edge++)
            rule->prior[edge] /= (float)share;
    }
}

/* An edge starts from its given weight, or else from 1 / length^2, as in a discrete Laplacian. */
static void set_prior(const tk_rule *rule)
{
    const double most = 5; /* times the typical weight, which keeps the explicit steps stable */
    const tkgcn_graph *graph = rule->shape.graph;
    double logarithms = 0, count = 0;
    for (size_t node = 0; node < rule->nodes; node++)
        for (size_t edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++) {
            double weight = graph->weights      ? graph->weights[edge]
                            : graph->has_points ? 1 / squared_length(graph, node, edge)
                                                : 1;
            rule->prior[edge] = (float)log(weight);
            if (isfinite(rule->prior[edge]))
                logarithms += rule->prior[edge], count++;
        }
    for (size_t edge = 0; edge < rule->edges; edge++)
        rule->prior[edge] = (float)(fmin(exp(rule->prior[edge] - logarithms / fmax(count, 1)), most) *
                                    rule->shape.diffusion * (double)rule->nodes / (double)rule->edges);
    limit_inflow(rule);
}

void tk_rule_declare(tk_tape *tape, const tk_local_shape *shape, tk_rule *rule)
{
    static const char *const names[TK_RULE_LAYERS] = {"local.first", "local.second", "local.head"};
    const size_t nodes = shape->graph->node_count, width = shape->width,
                 outputs = shape->channels + 2 * shape->hidden;
    const size_t state_rows = shape->channels + shape->hidden + shape->diffusing;
    const size_t read = state_rows + shape->embedding + shape->shared_drive + shape->mixed_drive;
    const size_t features = read + shape->node_drive - shape->mixed_drive;
    *rule = (tk_rule){tape,
                      *shape,
                      nodes,
                      tk_round_up(nodes, TK_BATCH_MULTIPLE),
                      shape->graph->offsets[nodes],
                      features,
                      .layers = {{read, .outputs = width},
                                 {width, .outputs = width},
                                 {width + features, .outputs = outputs}}};
    size_t largest = 0;
    for (size_t i = 0; i < TK_RULE_LAYERS; i++) {
        tk_rule_layer *layer = &rule->layers[i];
        tk_dense_weights(tape, names[i], layer->inputs, layer->outputs, false, &layer->weight, &layer->bias);
        layer->tiled = tk_arena_allocate(&tape->arena, tiled_size(layer), sizeof(float));
        layer->transposed = tk_arena_allocate(&tape->arena, tiled_size(layer), sizeof(float));
        layer->sums_at = rule->sums_length;
        rule->sums_length += tiled_size(layer) + layer->outputs * TK_BATCH_MULTIPLE;
        largest = tk_max(largest, tiled_size(layer));
    }
    rule->lowest = tk_tape_weight(tape, "local", "lowest",
                                  (tk_weight_form){1, shape->channels, .size = -FLT_MAX, .fixed = true});
    rule->highest = tk_tape_weight(tape, "local", "highest",
                                   (tk_weight_form){1, shape->channels, .size = FLT_MAX, .fixed = true});
    if (rule->edges > 0)
        rule->edge_changes =
            tk_tape_weight(tape, "local", "edges", (tk_weight_form){1, rule->edges, .size = 0});
    if (shape->embedding > 0)
        rule->embedding = tk_tape_weight(tape, "local", "embedding",
                                         (tk_weight_form){shape->embedding, nodes, TK_NORMAL, .size = 0.1});
    rule->embedding_sums_at = rule->sums_length;
    rule->edge_sums_at = rule->embedding_sums_at + shape->embedding * rule->padded;
    rule->sums_length = tk_round_up(rule->edge_sums_at + rule->edges, TK_BATCH_MULTIPLE);
    rule->state_length = state_rows * rule->padded;
    rule->work_length =
        (2 * (2 * width + features + outputs) + tk_tiled(tk_max(width, outputs))) * TK_RULE_TILE + largest;
    rule->conductances = tk_arena_allocate(&tape->arena, rule->edges, sizeof(float));
    rule->prior = tk_arena_allocate(&tape->arena, rule->edges, sizeof(float));
    if (rule->prior)
        set_prior(rule);
}

void tk_rule_prepare(const tk_rule *rule)
{
    for (const tk_rule_layer *layer = rule->layers; layer < rule->layers + TK_RULE_LAYERS; layer++)
        for (size_t i = 0; i < layer->inputs; i++)
            for (size_t o = 0; o < layer->outputs; o++)
                layer->tiled[tk_tiled_index(i, o, layer->inputs)] =
                    layer->transposed[tk_tiled_index(o, i, layer->outputs)] =
                        layer->weight->value[i * layer->outputs + o];
    for (size_t edge = 0; edge < rule->edges; edge++)
        rule->conductances[edge] =
            rule->prior[edge] * (1 + rule->shape.edge_gain * rule->edge_changes->value[edge]);
}

/* The rows of a tile, [row][lane], or their gradients. The head reads `second` and `features` as one. */
typedef struct {
    float *second, *features, *first, *head, *end;
} rows;

typedef struct {
    const tk_rule *rule;
    size_t node, lanes;
    rows values;
} tile;

static rows rows_at(const tk_rule *rule, float *work, size_t lanes)
{
    rows r = {.second = work, .features = work + rule->shape.width * lanes};
    r.first = r.features + rule->features * lanes;
    r.head = r.first + rule->shape.width * lanes;
    r.end = r.head + rule->layers[2].outputs * lanes;
    return r;
}

static float gain_of(const tk_local_shape *shape, size_t state_row)
{
    return state_row >= shape->channels && state_row < shape->channels + shape->hidden ? 1 : input_gain;
}

static void load_features(const tile *t, tk_rule_drive drive, const float *state)
{
    const tk_rule *rule = t->rule;
    const tk_local_shape *shape = &rule->shape;
    const tk_array_kernels *array = rule->tape->array;
    const size_t real = tk_min(t->lanes, rule->nodes - t->node);
    float *row = t->values.features;
    for (size_t i = 0; i < shape->channels + shape->hidden + shape->diffusing; i++, row += t->lanes)
        array->combine(row, state + i * rule->padded + t->node, gain_of(shape, i), false, t->lanes);
    for (size_t i = 0; i < shape->embedding; i++, row += t->lanes) {
        array->combine(row, rule->embedding->value + i * rule->nodes + t->node, 1, false, real);
        memset(row + real, 0, (t->lanes - real) * sizeof *row);
    }
    for (size_t i = 0; i < shape->shared_drive; i++, row += t->lanes)
        for (size_t lane = 0; lane < t->lanes; lane++)
            row[lane] = drive.shared[i];
    for (size_t i = 0; i < shape->node_drive; i++, row += t->lanes)
        array->combine(row, drive.per_node + i * rule->padded + t->node, 1, false, t->lanes);
}

static tk_field_product layer_product(const tile *t, size_t index)
{
    const tk_rule_layer *layer = &t->rule->layers[index];
    const float *const inputs[] = {t->values.features, t->values.first, t->values.second};
    float *const outputs[] = {t->values.first, t->values.second, t->values.head};
    return (tk_field_product){t->lanes,
                              layer->inputs,
                              layer->outputs,
                              .matrices = layer->tiled,
                              .activation =
                                  index + 1 < TK_RULE_LAYERS ? TK_ACTIVATION_SMOOTH : TK_ACTIVATION_NONE,
                              .x = inputs[index],
                              .bias = layer->bias->value,
                              .y = outputs[index]};
}

static tile evaluate(const tk_rule *rule, tk_rule_drive drive, const float *state, size_t node, float *work)
{
    const size_t lanes = tk_min(TK_RULE_TILE, rule->padded - node);
    const tile t = {rule, node, lanes, rows_at(rule, work, lanes)};
    load_features(&t, drive, state);
    for (size_t i = 0; i < TK_RULE_LAYERS; i++) {
        const tk_field_product product = layer_product(&t, i);
        rule->tape->field->multiply(&product, 0, 1);
    }
    return t;
}

static void find_flux(const tk_rule *rule, const float *restrict u, float *restrict flux, size_t begin,
                      size_t end)
{
    const size_t *offsets = rule->shape.graph->offsets;
    const int32_t *neighbours = rule->shape.graph->neighbours;
    for (size_t node = begin; node < end; node++) {
        float sum = 0;
        for (size_t edge = offsets[node]; edge < offsets[node + 1]; edge++)
            sum += rule->conductances[edge] * (u[neighbours[edge]] - u[node]);
        flux[node] = sum;
    }
}

void tk_rule_forward(const tk_rule *rule, tk_rule_drive drive, float *state, float *next, size_t begin,
                     size_t end, float *work)
{
    const tk_local_shape *shape = &rule->shape;
    const tk_array_kernels *array = rule->tape->array;
    const size_t padded = rule->padded, flux_at = (shape->channels + shape->hidden) * padded;
    const float dt = 1 / (float)shape->substeps;
    for (size_t c = 0; c < shape->diffusing; c++)
        find_flux(rule, state + c * padded, state + flux_at + c * padded, begin, end);
    for (size_t node = begin; node < end; node += TK_RULE_TILE) {
        const tile t = evaluate(rule, drive, state, node, work);
        const float *output = t.values.head;
        size_t at = node;
        for (size_t c = 0; c < shape->channels; c++, at += padded, output += t.lanes)
            array->integrate(next + at, state + at, output,
                             c < shape->diffusing ? state + flux_at + at : NULL, dt, rule->lowest->value[c],
                             rule->highest->value[c], tk_min(t.lanes, rule->nodes - node));
        for (size_t h = 0; h < shape->hidden; h++, at += padded, output += t.lanes)
            array->relax(next + at, state + at, output, output + shape->hidden * t.lanes, dt, t.lanes);
    }
}

static void layers_backward(const tile *t, rows gradients, float *sums)
{
    const tk_tape *tape = t->rule->tape;
    float *const outputs[] = {gradients.first, gradients.second, gradients.head};
    float *const inputs[] = {gradients.features, gradients.first, gradients.second};
    for (size_t i = TK_RULE_LAYERS; i-- > 0;) {
        const tk_rule_layer *layer = &t->rule->layers[i];
        const tk_field_product product = layer_product(t, i);
        float *interleaved = gradients.end, *matrix = interleaved + tk_tiled(layer->outputs) * t->lanes;
        tape->field->activation_backward(&product, 0, outputs[i], sums + layer->sums_at + tiled_size(layer));
        tape->field->interleave(&product, interleaved, outputs[i]);
        tape->field->correlate(&product, matrix, product.x, interleaved);
        tape->array->combine(sums + layer->sums_at, matrix, 1, true, tiled_size(layer));
        tape->field->multiply(&(tk_field_product){t->lanes, layer->outputs, layer->inputs,
                                                  .matrices = layer->transposed, .x = outputs[i],
                                                  .skip = i == 0 ? inputs[0] : NULL, .y = inputs[i]},
                              0, 1);
    }
}

static void tile_backward(const tile *t, const float *state, float *gradient, float *sums)
{
    const tk_rule *rule = t->rule;
    const tk_local_shape *shape = &rule->shape;
    const tk_array_kernels *array = rule->tape->array;
    const size_t lanes = t->lanes, padded = rule->padded, carried = shape->channels + shape->hidden;
    const float dt = 1 / (float)shape->substeps;
    const rows gradients = rows_at(rule, t->values.end, lanes);
    float *own = gradient + t->node;
    for (size_t c = 0; c < shape->channels; c++) {
        array->combine(gradients.head + c * lanes, own + c * padded, dt, false, lanes);
        if (c < shape->diffusing)
            array->combine(own + (carried + c) * padded, own + c * padded, dt, false, lanes);
    }
    for (size_t row = shape->channels, gate = carried; row < carried; row++, gate++)
        array->relax_backward(own + row * padded, gradients.head + row * lanes, gradients.head + gate * lanes,
                              state + row * padded + t->node, t->values.head + row * lanes,
                              t->values.head + gate * lanes, dt, lanes);
    layers_backward(t, gradients, sums);
    const float *row = gradients.features;
    for (size_t i = 0; i < carried + shape->diffusing; i++, row += lanes)
        array->combine(own + i * padded, row, gain_of(shape, i), true, lanes);
    for (size_t i = 0; i < shape->embedding; i++, row += lanes)
        array->combine(sums + rule->embedding_sums_at + i * padded + t->node, row, 1, true, lanes);
}

static void flux_backward(const tk_rule *rule, const float *restrict u, const float *restrict d_flux,
                          float *restrict du, float *restrict sums)
{
    const size_t *offsets = rule->shape.graph->offsets;
    const int32_t *neighbours = rule->shape.graph->neighbours;
    for (size_t node = 0; node < rule->nodes; node++) {
        float leaving = 0;
        for (size_t edge = offsets[node]; edge < offsets[node + 1]; edge++) {
            const float share = rule->conductances[edge] * d_flux[node];
            sums[edge] += d_flux[node] * (u[neighbours[edge]] - u[node]);
            du[neighbours[edge]] += share;
            leaving += share;
        }
        du[node] -= leaving;
    }
}

void tk_rule_backward(const tk_rule *rule, tk_rule_drive drive, const float *state, float *gradient,
                      float *sums, float *work)
{
    for (size_t node = 0; node < rule->nodes; node += TK_RULE_TILE) {
        const tile t = evaluate(rule, drive, state, node, work);
        tile_backward(&t, state, gradient, sums);
    }
    const size_t flux_at = (rule->shape.channels + rule->shape.hidden) * rule->padded;
    for (size_t at = 0; at < rule->shape.diffusing * rule->padded; at += rule->padded)
        flux_backward(rule, state + at, gradient + flux_at + at, gradient + at, sums + rule->edge_sums_at);
}

void tk_rule_add_gradients(const tk_rule *rule, const float *sums)
{
    for (const tk_rule_layer *layer = rule->layers; layer < rule->layers + TK_RULE_LAYERS; layer++)
        for (size_t o = 0; o < layer->outputs; o++) {
            for (size_t i = 0; i < layer->inputs; i++)
                layer->weight->gradient[i * layer->outputs + o] +=
                    sums[layer->sums_at + tk_tiled_index(i, o, layer->inputs)];
            for (size_t lane = 0; lane < TK_BATCH_MULTIPLE; lane++)
                layer->bias->gradient[o] +=
                    sums[layer->sums_at + tiled_size(layer) + o * TK_BATCH_MULTIPLE + lane];
        }
    for (size_t edge = 0; edge < rule->edges; edge++)
        rule->edge_changes->gradient[edge] +=
            rule->shape.edge_gain * rule->prior[edge] * sums[rule->edge_sums_at + edge];
    for (size_t i = 0; i < rule->shape.embedding; i++)
        rule->tape->array->combine(rule->embedding->gradient + i * rule->nodes,
                                   sums + rule->embedding_sums_at + i * rule->padded, 1, true, rule->nodes);
}
