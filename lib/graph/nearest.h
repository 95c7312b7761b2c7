/* Graphs of the k nearest neighbours. */
#pragma once

#include "graph/graph.h"

/* Trusts its points. A `neighbour_count` of `node_count` or more joins all nodes. */
tkgcn_status tk_graph_create_nearest(const double *points, size_t node_count, size_t neighbour_count,
                                     tkgcn_graph **graph);
