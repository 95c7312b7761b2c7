/* Pseudo-coordinates and the B-spline basis over them (Eqs. 2-3). */
#pragma once

#include "graph/graph.h"

enum { TK_MOST_SPLINE_TERMS = 64 }; /* (degree + 1)^3 at degree 3 */

typedef struct {
    int32_t degree; /* 1 to 3 */
    int32_t size;   /* control points per axis, above the degree */
} tk_spline;

/* Writes [directed edge][3] in the order of `neighbours`: (neighbour - centre) / (2 M) + 0.5, where M is the
 * largest absolute component in the graph. Without coordinates, the three are the edge's weight and the
 * degrees of the centre and of the neighbour, each over the graph's largest; the degrees on a logarithmic
 * scale. */
void tk_pseudo_coordinates(const tkgcn_graph *graph, double *pseudo);

/* Writes the basis functions that are not zero at `pseudo`, as indices below size^3 (axis 0 varies fastest)
 * and values. Returns their number. */
size_t tk_spline_basis(tk_spline spline, const double pseudo[3], int32_t indices[TK_MOST_SPLINE_TERMS],
                       double values[TK_MOST_SPLINE_TERMS]);
