/* Networks: graphs from weighted edges or an adjacency matrix, with or without coordinates. */
#include "graph/graph.h"

#include "base/failure.h"
#include "base/float_state.h"

/* Sums over any number of edges then stay finite. */
static const double largest_weight = 1e30;

static tkgcn_status check_nodes(size_t node_count, const double *points, size_t length)
{
    if (node_count == 0 || node_count >= INT32_MAX)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "a graph has 1 to %d nodes, not %zu", INT32_MAX - 1, node_count);
    if (!points && length == 0)
        return TKGCN_OK;
    TK_TRY(tk_check_array("points", points, length, node_count, 3));
    return tk_check_points(points, length);
}

static tkgcn_status fill_weights(tkgcn_graph *graph, tk_cells edges, const double *weights)
{
    const double unset = -1;
    size_t length = graph->offsets[graph->node_count];
    graph->weights = tk_allocate(length, sizeof *graph->weights);
    if (!graph->weights)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < length; i++)
        graph->weights[i] = unset;
    for (size_t i = 0; i < edges.count; i++) {
        int32_t from = edges.nodes[2 * i], to = edges.nodes[2 * i + 1];
        double weight = weights ? weights[i] : 1;
        if (!(weight >= 0 && weight <= largest_weight))
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "the weight from node %d to node %d is %g, but it must be from 0 to %g", from, to,
                           weight, largest_weight);
        if (from != to) {
            double *kept = graph->weights + tk_graph_find_edge(graph, from, to);
            *kept = fmax(*kept, weight);
        }
    }
    for (int32_t node = 0; (size_t)node < graph->node_count; node++)
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++)
            if (graph->weights[i] == unset)
                graph->weights[i] = graph->weights[tk_graph_find_edge(graph, graph->neighbours[i], node)];
    return TKGCN_OK;
}

tkgcn_status tkgcn_graph_create_from_weighted_edges(size_t node_count, const double *points,
                                                    size_t points_length, const int32_t *edges,
                                                    size_t edges_length, const double *weights,
                                                    size_t weights_length, tkgcn_graph **graph)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(graph);
    *graph = NULL;
    tk_cells cells = {edges_length / 2, 2, edges};
    TK_TRY(check_nodes(node_count, points, points_length));
    TK_TRY(tk_check_cells(edges, edges_length, 2, node_count));
    if (weights || weights_length > 0)
        TK_TRY(tk_check_array("weights", weights, weights_length, cells.count, 1));
    tkgcn_graph *created = NULL;
    TK_TRY(tk_graph_create(points, node_count, cells, &created));
    tkgcn_status status = fill_weights(created, cells, weights);
    if (status == TKGCN_OK)
        *graph = created;
    else
        tkgcn_graph_release(created);
    return status;
}

tkgcn_status tkgcn_graph_create_from_adjacency(size_t node_count, const double *points, size_t points_length,
                                               const double *matrix, size_t matrix_length,
                                               tkgcn_graph **graph)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(graph);
    *graph = NULL;
    TK_TRY(tk_check_array("weights", matrix, matrix_length, node_count, node_count));
    size_t count = 0;
    for (size_t i = 0; i < matrix_length; i++)
        count += matrix[i] != 0;
    TK_SCOPED_ARENA(scratch);
    int32_t *edges = tk_arena_allocate(&scratch, count, 2 * sizeof *edges);
    double *weights = tk_arena_allocate(&scratch, count, sizeof *weights);
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0, edge = 0; i < matrix_length; i++)
        if (matrix[i] != 0) {
            edges[2 * edge] = (int32_t)(i / node_count), edges[2 * edge + 1] = (int32_t)(i % node_count);
            weights[edge++] = matrix[i];
        }
    return tkgcn_graph_create_from_weighted_edges(node_count, points, points_length, edges, 2 * count,
                                                  weights, count, graph);
}

tkgcn_status tkgcn_graph_get_weights(const tkgcn_graph *graph, double *weights, size_t length)
{
    TK_REQUIRE(graph);
    TK_TRY(tk_check_array("weights", weights, length, tkgcn_graph_edge_count(graph), 2));
    for (int32_t node = 0; weights && (size_t)node < graph->node_count; node++)
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++)
            if (graph->neighbours[i] > node) {
                *weights++ = tk_graph_weight(graph, i);
                *weights++ = tk_graph_weight(graph, tk_graph_find_edge(graph, graph->neighbours[i], node));
            }
    return TKGCN_OK;
}
