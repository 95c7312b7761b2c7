/* A hierarchy as the field operations read it. Nodes are renumbered so that neighbours lie close in memory
 * and the members of a cluster lie side by side. No weight depends on that order. */
#pragma once

#include "graph/hierarchy.h"
#include "graph/spline.h"
#include "kernel/field.h"

typedef struct {
    size_t node_count;
    int32_t *order;    /* [position]: the graph's own number of the node there */
    int32_t *position; /* [node]: the inverse */
    int32_t *parents;  /* [position]: its cluster's position on the next level */
    size_t *members;   /* [position + 1]: where its members start on the finer level */
} tk_level;

/* SplineConv (Eq. 4) as a block-sparse matrix. With `coarse` set, the input is on that level and unpooling is
 * part of the matrix: the edges into one cluster share a link, and no unpooled field is ever stored. */
typedef struct {
    const tk_level *level, *coarse;
    size_t matrix_count; /* the spline's control points, and last the root weight */
    size_t link_count;
    tk_links links, reversed;
    const size_t *originals; /* [reversed link]: the link that it reverses */
    tk_terms terms;
} tk_stencil;

/* Fills levels[depth + 1]. */
tkgcn_status tk_levels_build(tk_arena *arena, const tk_hierarchy *hierarchy, tk_level *levels);

tkgcn_status tk_stencil_build(tk_arena *arena, const tkgcn_graph *graph, const tk_level *level,
                              const tk_level *coarse, tk_spline spline, tk_stencil *stencil);
