/* A graph in compressed rows, with its coordinates and cells. */
#pragma once

#include "base/memory.h"

#include <tkgcn/graph.h>

struct tkgcn_graph {
    tk_references references;
    size_t node_count;
    double *points;      /* [node][3] */
    size_t *offsets;     /* [node + 1], into `neighbours` */
    int32_t *neighbours; /* both directions of every edge, ascending within a node */
    size_t cell_count;
    size_t corner_count; /* 3 for triangles, 4 for tetrahedra, 0 without cells */
    int32_t *cells;      /* [cell][corner] */
};

tkgcn_graph *tk_graph_retain(const tkgcn_graph *graph);

/* Writes each undirected edge once, as [edge][2]. */
void tk_graph_list_edges(const tkgcn_graph *graph, int32_t *edges);

/* Lists the nodes in an order that keeps neighbours close (reverse Cuthill-McKee). */
tkgcn_status tk_graph_order(const tkgcn_graph *graph, int32_t *order);
