/* Ever coarser graphs, by Graclus matching (Eqs. 6-7). */
#pragma once

#include "graph/graph.h"

typedef struct {
    size_t depth;                          /* the number of coarsenings */
    tkgcn_graph *graphs[TK_MOST_LEVELS];   /* [depth + 1], finest first */
    int32_t *clusters[TK_MOST_LEVELS - 1]; /* [depth]: the node of the next level that each node joins */
} tk_hierarchy;

/* Starts a hierarchy of depth 0. */
void tk_hierarchy_start(tk_hierarchy *hierarchy, const tkgcn_graph *graph);

/* Adds a level. `clusters` is checked, and copied; NULL asks for our own matching. The new nodes lie at their
 * clusters' centroids and are joined to their `nearest` neighbours or, if that is 0 or there are no
 * coordinates, by the finer edges. */
tkgcn_status tk_hierarchy_coarsen(tk_hierarchy *hierarchy, const int32_t *clusters, size_t length,
                                  size_t nearest);

/* Adds levels down to `depth`, with the clusters that the graph's owner has set where there are any. */
tkgcn_status tk_hierarchy_deepen(tk_hierarchy *hierarchy, size_t depth, size_t nearest);

/* Also takes a hierarchy that is all zero. */
void tk_hierarchy_free(tk_hierarchy *hierarchy);
