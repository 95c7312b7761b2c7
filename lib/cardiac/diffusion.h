/* The term div(D grad u) of Eq. 24, by linear finite elements with lumped mass and no flux across the
 * boundary. On isotropic triangles this is the cotangent Laplacian. */
#pragma once

#include "cardiac/settings.h"
#include "graph/graph.h"

/* What differs from cell to cell. Either array may be NULL. */
typedef struct {
    const double *fibres;   /* [cell][3] */
    const int32_t *regions; /* [cell] */
} tk_cell_data;

/* Node i gains rates[e] * (u[j] - u[i]) over each of its edges e to a neighbour j. */
typedef struct {
    const tkgcn_graph *graph;
    double *rates;  /* [directed edge], in the order of the graph's `neighbours` */
    double *masses; /* [node]: its share of the area or volume; 0 if it is in no cell */
} tk_diffusion;

/* Checks the values of `cells` and the regions. The arrays come from `arena`. */
tkgcn_status tk_diffusion_assemble(const tkgcn_graph *graph, const tk_simulator_settings *settings,
                                   tk_cell_data cells, tk_arena *arena, tk_diffusion *diffusion);
