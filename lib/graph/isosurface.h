/* Even triangle meshes of implicit surfaces. */
#pragma once

#include "graph/graph.h"

typedef struct {
    double (*distance)(tk_point at); /* negative inside, and roughly the distance near the surface */
    tk_point corner;                 /* the lowest one of a grid whose faces lie outside */
    size_t side;                     /* grid points per axis */
    double spacing;                  /* below the thinnest wall, and the edge length that is asked for */
} tk_solid;

/* Creates the closed surface of `solid` with `node_count` nodes; its triangles face outwards. */
tkgcn_status tk_graph_create_isosurface(const tk_solid *solid, size_t node_count, tkgcn_graph **graph);
