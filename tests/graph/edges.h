/* Small graphs, and an assertion on a graph's edges. */
#pragma once

#include "support/check.h"

#include "graph/graph.h"

#define assert_edges(graph, ...)                                                                             \
    check_edges(graph, (const int32_t[]){__VA_ARGS__}, TK_COUNT(((const int32_t[]){__VA_ARGS__})))

static inline void check_edges(const tkgcn_graph *graph, const int32_t *expected, size_t length)
{
    int32_t *edges = guarded_memory(length * sizeof *edges);
    assert_ok(tkgcn_graph_get_edges(graph, edges, length));
    assert_memory_equal(edges, expected, length * sizeof *edges);
}

/* Nodes at the given places on the x axis, or all at the origin if `places` is NULL. */
static inline tkgcn_graph *graph_on_a_line(const double *places, size_t node_count, const int32_t *edges,
                                           size_t length)
{
    double *points = guarded_memory(3 * node_count * sizeof *points);
    for (size_t node = 0; places && node < node_count; node++)
        points[3 * node] = places[node];
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_edges(points, 3 * node_count, edges, length, &graph));
    return graph;
}

/* Node 0 joined to all others. */
static inline tkgcn_graph *star(size_t leaf_count)
{
    int32_t *edges = guarded_memory(2 * leaf_count * sizeof *edges);
    for (size_t leaf = 0; leaf < leaf_count; leaf++)
        edges[2 * leaf] = (int32_t)leaf + 1;
    return graph_on_a_line(NULL, leaf_count + 1, edges, 2 * leaf_count);
}
