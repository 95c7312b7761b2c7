/* Ever coarser graphs, by Graclus matching (Eqs. 6-7) or by the caller's clusters. */
#include "graph/hierarchy.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "graph/nearest.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double length;
    int32_t low, high;
} measured_edge;

static int compare_edges(const void *first, const void *second)
{
    const measured_edge *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return a->low != b->low ? a->low - b->low : a->high - b->high;
}

/* Without coordinates, a heavier edge counts as a shorter one. */
static double length_of(const tkgcn_graph *graph, size_t node, size_t edge)
{
    int32_t other = graph->neighbours[edge];
    if (graph->has_points)
        return tk_distance(tk_graph_point(graph, node), tk_graph_point(graph, (size_t)other));
    return -tk_graph_weight(graph, edge) -
           tk_graph_weight(graph, tk_graph_find_edge(graph, other, (int32_t)node));
}

/* Pairs nodes along the shortest edges first. Clusters are numbered in the order of their lowest nodes, so a
 * coarse level keeps the locality of the fine one. */
static tkgcn_status match(const tkgcn_graph *graph, tk_clustering *clustering)
{
    size_t node_count = graph->node_count, edge_count = 0;
    TK_SCOPED_ARENA(scratch);
    measured_edge *edges = tk_arena_allocate(&scratch, tkgcn_graph_edge_count(graph), sizeof *edges);
    int32_t *partners = tk_arena_allocate(&scratch, node_count, sizeof *partners);
    int32_t *clusters = scratch.failed ? NULL : tk_allocate(node_count, sizeof *clusters);
    if (!clusters)
        return TKGCN_ERROR_MEMORY;
    for (size_t node = 0; node < node_count; node++) {
        partners[node] = (int32_t)node;
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++) {
            size_t other = (size_t)graph->neighbours[i];
            if (other > node)
                edges[edge_count++] =
                    (measured_edge){length_of(graph, node, i), (int32_t)node, (int32_t)other};
        }
    }
    qsort(edges, edge_count, sizeof *edges, compare_edges);
    for (const measured_edge *edge = edges; edge < edges + edge_count; edge++)
        if (partners[edge->low] == edge->low && partners[edge->high] == edge->high)
            partners[edge->low] = edge->high, partners[edge->high] = edge->low;
    int32_t count = 0;
    for (size_t node = 0; node < node_count; node++)
        clusters[node] = (size_t)partners[node] < node ? clusters[partners[node]] : count++;
    *clustering = (tk_clustering){node_count, (size_t)count, clusters};
    return TKGCN_OK;
}

/* Checks and copies clusters that come from outside. */
static tkgcn_status adopt(size_t level, size_t node_count, const int32_t *clusters, size_t length,
                          tk_clustering *clustering)
{
    if (length != node_count)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the clusters hold %zu values, but level %zu has %zu nodes", length,
                       level, node_count);
    TK_SCOPED_ARENA(scratch);
    bool *used = tk_arena_allocate(&scratch, node_count, sizeof *used);
    if (!used)
        return TKGCN_ERROR_MEMORY;
    size_t count = 0;
    for (size_t node = 0; node < node_count; node++) {
        if (clusters[node] < 0 || (size_t)clusters[node] >= node_count)
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "node %zu of level %zu joins cluster %d, which is not in 0 to %zu", node, level,
                           clusters[node], node_count - 1);
        used[clusters[node]] = true;
        count = tk_max(count, (size_t)clusters[node] + 1);
    }
    for (size_t cluster = 0; cluster < count; cluster++)
        if (!used[cluster])
            return TK_FAIL(
                TKGCN_ERROR_ARGUMENT,
                "no node of level %zu joins cluster %zu, but every number from 0 to %zu must occur", level,
                cluster, count - 1);
    *clustering = (tk_clustering){node_count, count, tk_duplicate(clusters, length, sizeof *clusters)};
    return clustering->clusters ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status add_up_weights(const tkgcn_graph *fine, const int32_t *clusters, tkgcn_graph **coarse)
{
    double *weights = tk_allocate(tkgcn_graph_edge_count(*coarse), 2 * sizeof *weights);
    if (!weights) {
        tkgcn_graph_release(*coarse);
        *coarse = NULL;
        return TKGCN_ERROR_MEMORY;
    }
    for (size_t node = 0; node < fine->node_count; node++)
        for (size_t i = fine->offsets[node]; i < fine->offsets[node + 1]; i++) {
            int32_t from = clusters[node], to = clusters[fine->neighbours[i]];
            if (from != to)
                weights[tk_graph_find_edge(*coarse, from, to)] += tk_graph_weight(fine, i);
        }
    (*coarse)->weights = weights;
    return TKGCN_OK;
}

static tkgcn_status contract(const tkgcn_graph *fine, tk_clustering clustering, size_t nearest,
                             tkgcn_graph **coarse)
{
    size_t edge_count = nearest > 0 ? 0 : tkgcn_graph_edge_count(fine);
    TK_SCOPED_ARENA(scratch);
    double *centroids = tk_arena_allocate(&scratch, clustering.cluster_count, 3 * sizeof *centroids);
    int32_t *sizes = tk_arena_allocate(&scratch, clustering.cluster_count, sizeof *sizes);
    int32_t *edges = tk_arena_allocate(&scratch, edge_count, 2 * sizeof *edges);
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t node = 0; node < fine->node_count; node++) {
        size_t cluster = (size_t)clustering.clusters[node];
        sizes[cluster]++;
        for (size_t axis = 0; axis < 3; axis++)
            centroids[3 * cluster + axis] += fine->points[3 * node + axis];
    }
    for (size_t cluster = 0; cluster < clustering.cluster_count; cluster++)
        for (size_t axis = 0; axis < 3; axis++)
            centroids[3 * cluster + axis] /= sizes[cluster];
    if (nearest > 0)
        return tk_graph_create_nearest(centroids, clustering.cluster_count, nearest, coarse);
    tk_graph_list_edges(fine, edges);
    for (size_t i = 0; i < 2 * edge_count; i++)
        edges[i] = clustering.clusters[edges[i]];
    TK_TRY(tk_graph_create(fine->has_points ? centroids : NULL, clustering.cluster_count,
                           (tk_cells){edge_count, 2, edges}, coarse));
    return fine->has_points ? TKGCN_OK : add_up_weights(fine, clustering.clusters, coarse);
}

static tkgcn_status check_depth(size_t depth)
{
    if (depth >= TK_MOST_LEVELS)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "a graph is coarsened at most %d times, not %zu",
                       TK_MOST_LEVELS - 1, depth);
    return TKGCN_OK;
}

void tk_hierarchy_start(tk_hierarchy *hierarchy, const tkgcn_graph *graph)
{
    *hierarchy = (tk_hierarchy){.graphs = {tk_graph_retain(graph)}};
}

tkgcn_status tk_hierarchy_coarsen(tk_hierarchy *hierarchy, const int32_t *clusters, size_t length,
                                  size_t nearest)
{
    size_t level = hierarchy->depth;
    TK_TRY(check_depth(level + 1));
    const tkgcn_graph *fine = hierarchy->graphs[level];
    tk_clustering clustering = {0};
    TK_TRY(clusters ? adopt(level, fine->node_count, clusters, length, &clustering)
                    : match(fine, &clustering));
    tkgcn_status status =
        contract(fine, clustering, fine->has_points ? nearest : 0, &hierarchy->graphs[level + 1]);
    if (status == TKGCN_OK)
        hierarchy->clusters[hierarchy->depth++] = clustering.clusters;
    else
        tk_free(clustering.clusters);
    return status;
}

tkgcn_status tk_hierarchy_deepen(tk_hierarchy *hierarchy, size_t depth, size_t nearest)
{
    TK_TRY(check_depth(depth));
    while (hierarchy->depth < depth) {
        tk_clustering given = hierarchy->graphs[0]->given[hierarchy->depth];
        TK_TRY(tk_hierarchy_coarsen(hierarchy, given.clusters, given.node_count, nearest));
    }
    return TKGCN_OK;
}

void tk_hierarchy_free(tk_hierarchy *hierarchy)
{
    for (size_t level = 0; level <= hierarchy->depth; level++)
        tkgcn_graph_release(hierarchy->graphs[level]);
    for (size_t level = 0; level < hierarchy->depth; level++)
        tk_free(hierarchy->clusters[level]);
    *hierarchy = (tk_hierarchy){0};
}

tkgcn_status tkgcn_graph_set_clusters(tkgcn_graph *graph, size_t level, const int32_t *clusters,
                                      size_t length)
{
    TK_REQUIRE(graph);
    if (level >= TK_COUNT(graph->given))
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "level is %zu, but the last one that can have clusters is %zu",
                       level, TK_COUNT(graph->given) - 1);
    tk_clustering clustering = {0};
    if (clusters || length > 0) {
        TK_REQUIRE(clusters);
        size_t node_count = level == 0 ? graph->node_count : graph->given[level - 1].cluster_count;
        if (node_count == 0)
            return TK_FAIL(TKGCN_ERROR_STATE, "set the clusters of level %zu before those of level %zu",
                           level - 1, level);
        TK_TRY(adopt(level, node_count, clusters, length, &clustering));
    }
    tk_graph_forget_clusters(graph, level);
    graph->given[level] = clustering;
    return TKGCN_OK;
}

tkgcn_status tkgcn_graph_coarsen(const tkgcn_graph *graph, size_t neighbour_count, int32_t *clusters,
                                 size_t length, tkgcn_graph **coarse)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(coarse);
    *coarse = NULL;
    TK_REQUIRE(graph);
    if (clusters || length > 0)
        TK_TRY(tk_check_array("clusters", clusters, length, graph->node_count, 1));
    tk_hierarchy hierarchy __attribute__((cleanup(tk_hierarchy_free)));
    tk_hierarchy_start(&hierarchy, graph);
    TK_TRY(tk_hierarchy_deepen(&hierarchy, 1, neighbour_count));
    for (size_t level = 1; level < TK_COUNT(graph->given); level++)
        TK_TRY(tkgcn_graph_set_clusters(hierarchy.graphs[1], level - 1, graph->given[level].clusters,
                                        graph->given[level].node_count));
    if (clusters)
        memcpy(clusters, hierarchy.clusters[0], length * sizeof *clusters);
    *coarse = tk_graph_retain(hierarchy.graphs[1]);
    return TKGCN_OK;
}
