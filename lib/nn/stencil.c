/* Turns a hierarchy into the index arrays of the field operations. */
#include "nn/stencil.h"

#include "base/failure.h"

#include <stdlib.h>

/* Turns counts at [i + 2] into starts at [i + 1]. Placing items at [i + 1]++ then leaves the usual offsets.
 */
static void accumulate_counts(size_t *offsets, size_t count)
{
    for (size_t i = 1; i < count + 2; i++)
        offsets[i] += offsets[i - 1];
}

static void order_by_cluster(tk_level *fine, tk_level *coarse, const int32_t *clusters)
{
    for (size_t node = 0; node < fine->node_count; node++)
        coarse->members[coarse->position[clusters[node]] + 2]++;
    accumulate_counts(coarse->members, coarse->node_count);
    for (size_t node = 0; node < fine->node_count; node++) {
        int32_t parent = coarse->position[clusters[node]];
        size_t position = coarse->members[parent + 1]++;
        fine->order[position] = (int32_t)node;
        fine->parents[position] = parent;
    }
}

tkgcn_status tk_levels_build(tk_arena *arena, const tk_hierarchy *hierarchy, tk_level *levels)
{
    for (size_t depth = hierarchy->depth + 1; depth-- > 0;) {
        tk_level *level = &levels[depth];
        const size_t count = level->node_count = hierarchy->graphs[depth]->node_count;
        level->order = tk_arena_allocate(arena, count, sizeof(int32_t));
        level->position = tk_arena_allocate(arena, count, sizeof(int32_t));
        level->parents = tk_arena_allocate(arena, count, sizeof(int32_t));
        level->members = tk_arena_allocate(arena, count + 2, sizeof(size_t));
        if (arena->failed)
            return TKGCN_ERROR_MEMORY;
        if (depth == hierarchy->depth)
            TK_TRY(tk_graph_order(hierarchy->graphs[depth], level->order));
        else
            order_by_cluster(level, level + 1, hierarchy->clusters[depth]);
        for (size_t position = 0; position < count; position++)
            level->position[level->order[position]] = (int32_t)position;
    }
    return TKGCN_OK;
}

/* An edge into a node, or with no `pseudo` the node's own root term. */
typedef struct {
    int32_t source;
    const double *pseudo;
} arrival;

static int by_source(const void *first, const void *second)
{
    const arrival *a = first, *b = second;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return ((uintptr_t)a->pseudo > (uintptr_t)b->pseudo) - ((uintptr_t)a->pseudo < (uintptr_t)b->pseudo);
}

typedef struct {
    const tkgcn_graph *graph;
    tk_stencil *stencil;
    tk_spline spline;
    double *pseudo;
    arrival *arrivals;
    size_t *offsets, *term_offsets, term_count;
    int32_t *sources, *indices;
    float *weights;
} builder;

static void add_term(builder *b, int32_t index, double weight)
{
    size_t term = b->term_offsets[b->stencil->link_count - 1];
    while (term < b->term_count && b->indices[term] != index)
        term++;
    b->term_count = tk_max(b->term_count, term + 1);
    b->indices[term] = index;
    b->weights[term] += (float)weight;
}

static int32_t source_of(const tk_stencil *stencil, int32_t node)
{
    int32_t position = stencil->level->position[node];
    return stencil->coarse ? stencil->level->parents[position] : position;
}

static void add_links(builder *b, size_t position)
{
    tk_stencil *stencil = b->stencil;
    const int32_t node = stencil->level->order[position];
    const size_t first = b->graph->offsets[node], degree = b->graph->offsets[node + 1] - first;
    for (size_t i = 0; i < degree; i++)
        b->arrivals[i] =
            (arrival){source_of(stencil, b->graph->neighbours[first + i]), b->pseudo + 3 * (first + i)};
    b->arrivals[degree] = (arrival){source_of(stencil, node), NULL};
    qsort(b->arrivals, degree + 1, sizeof *b->arrivals, by_source);

    for (const arrival *edge = b->arrivals; edge <= b->arrivals + degree; edge++) {
        if (edge == b->arrivals || edge->source != edge[-1].source)
            b->sources[stencil->link_count++] = edge->source;
        int32_t indices[TK_MOST_SPLINE_TERMS];
        double values[TK_MOST_SPLINE_TERMS];
        size_t count = edge->pseudo ? tk_spline_basis(b->spline, edge->pseudo, indices, values) : 0;
        for (size_t i = 0; i < count; i++)
            add_term(b, indices[i], values[i] / (double)degree);
        if (!edge->pseudo)
            add_term(b, (int32_t)stencil->matrix_count - 1, 1);
        b->term_offsets[stencil->link_count] = b->term_count;
    }
    b->offsets[position + 1] = stencil->link_count;
}

static tkgcn_status reverse_links(tk_arena *arena, tk_stencil *stencil)
{
    const size_t source_count = (stencil->coarse ? stencil->coarse : stencil->level)->node_count;
    const tk_links *links = &stencil->links;
    size_t *offsets = tk_arena_allocate(arena, source_count + 2, sizeof *offsets);
    size_t *originals = tk_arena_allocate(arena, stencil->link_count, sizeof *originals);
    int32_t *targets = tk_arena_allocate(arena, stencil->link_count, sizeof *targets);
    if (arena->failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t link = 0; link < stencil->link_count; link++)
        offsets[links->nodes[link] + 2]++;
    accumulate_counts(offsets, source_count);
    for (size_t node = 0; node < stencil->level->node_count; node++)
        for (size_t link = links->offsets[node]; link < links->offsets[node + 1]; link++) {
            size_t place = offsets[links->nodes[link] + 1]++;
            targets[place] = (int32_t)node;
            originals[place] = link;
        }
    stencil->reversed = (tk_links){offsets, targets};
    stencil->originals = originals;
    return TKGCN_OK;
}

tkgcn_status tk_stencil_build(tk_arena *arena, const tkgcn_graph *graph, const tk_level *level,
                              const tk_level *coarse, tk_spline spline, tk_stencil *stencil)
{
    TK_SCOPED_ARENA(temporary);
    const size_t nodes = graph->node_count, edges = graph->offsets[nodes], side = (size_t)spline.size;
    const size_t support = (size_t)spline.degree + 1,
                 most_terms = edges * support * support * support + nodes;
    *stencil = (tk_stencil){level, coarse, .matrix_count = side * side * side + 1};
    builder b = {graph, stencil, .spline = spline};
    b.offsets = tk_arena_allocate(arena, nodes + 1, sizeof(size_t));
    b.sources = tk_arena_allocate(arena, edges + nodes, sizeof(int32_t));
    b.term_offsets = tk_arena_allocate(arena, edges + nodes + 1, sizeof(size_t));
    b.indices = tk_arena_allocate(arena, most_terms, sizeof(int32_t));
    b.weights = tk_arena_allocate(arena, most_terms, sizeof(float));
    b.pseudo = tk_arena_allocate(&temporary, edges, 3 * sizeof(double));
    b.arrivals = tk_arena_allocate(&temporary, nodes, sizeof(arrival));
    if (arena->failed || temporary.failed)
        return TKGCN_ERROR_MEMORY;

    tk_pseudo_coordinates(graph, b.pseudo);
    for (size_t position = 0; position < nodes; position++)
        add_links(&b, position);
    stencil->links = (tk_links){b.offsets, b.sources};
    stencil->terms = (tk_terms){b.term_offsets, b.indices, b.weights};
    return reverse_links(arena, stencil);
}
