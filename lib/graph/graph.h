/* A graph in compressed rows, with its coordinates, weights and cells. */
#pragma once

#include "base/memory.h"
#include "graph/geometry.h"

#include <tkgcn/graph.h>

enum { TK_MOST_LEVELS = 32 };

/* How the nodes of one level join those of the next. */
typedef struct {
    size_t node_count, cluster_count;
    int32_t *clusters; /* [node] */
} tk_clustering;

struct tkgcn_graph {
    tk_references references;
    size_t node_count;
    bool has_points;
    double *points;      /* [node][3]; all zero without `has_points` */
    size_t *offsets;     /* [node + 1], into `neighbours` */
    int32_t *neighbours; /* both directions of every edge, ascending within a node */
    double *weights;     /* beside `neighbours`: from the node to that one; NULL if all are 1 */
    bool split;          /* the cells are parts of larger ones, and not all of their sides are edges */
    size_t cell_count;
    size_t corner_count;                     /* 3 for triangles, 4 for tetrahedra, 0 without cells */
    int32_t *cells;                          /* [cell][corner] */
    tk_clustering given[TK_MOST_LEVELS - 1]; /* the owner's clusters; all zero after the last level */
};

/* Groups of nodes that are all joined to each other: edges, triangles or tetrahedra. */
typedef struct {
    size_t count, corner_count;
    const int32_t *nodes; /* [cell][corner] */
} tk_cells;

/* Trusts its arguments, copies the points, which may be NULL, and keeps the cells unless they are edges. */
tkgcn_status tk_graph_create(const double *points, size_t node_count, tk_cells cells, tkgcn_graph **graph);

/* Fails unless these are the coordinates of at least one node. */
tkgcn_status tk_check_points(const double *points, size_t length);

/* Fails unless a caller's array holds whole edges, triangles or tetrahedra on these nodes. */
tkgcn_status tk_check_cells(const int32_t *nodes, size_t length, size_t corner_count, size_t node_count);

/* Fails unless the caller's array `name` holds `count` x `width` values. */
tkgcn_status tk_check_array(const char *name, const void *array, size_t length, size_t count, size_t width);

/* Forgets the owner's clusters from `level` on. */
void tk_graph_forget_clusters(tkgcn_graph *graph, size_t level);

static inline size_t tk_graph_degree(const tkgcn_graph *graph, size_t node)
{
    return graph->offsets[node + 1] - graph->offsets[node];
}

/* `edge` is an index into `neighbours`. */
static inline double tk_graph_weight(const tkgcn_graph *graph, size_t edge)
{
    return graph->weights ? graph->weights[edge] : 1;
}

static inline tk_point tk_graph_point(const tkgcn_graph *graph, size_t node)
{
    return tk_point_at(graph->points + 3 * node);
}

tkgcn_graph *tk_graph_retain(const tkgcn_graph *graph);

/* Returns a reference to a graph with the same cells, in which each of their sides is an edge. */
tkgcn_status tk_graph_join_cells(const tkgcn_graph *graph, tkgcn_graph **joined);

/* The index into `neighbours` of the edge from `node` to `other`, which must exist. */
size_t tk_graph_find_edge(const tkgcn_graph *graph, int32_t node, int32_t other);

/* Writes each undirected edge once, as [edge][2]. */
void tk_graph_list_edges(const tkgcn_graph *graph, int32_t *edges);

/* Lists the nodes in an order that keeps neighbours close (reverse Cuthill-McKee). */
tkgcn_status tk_graph_order(const tkgcn_graph *graph, int32_t *order);
