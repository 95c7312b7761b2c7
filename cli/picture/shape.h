/* What is drawn of a graph: its surface, or else its nodes and edges. */
#pragma once

#include "picture/vector.h"
#include "report.h"

#include <tkgcn/graph.h>

/* It starts as {0}. */
typedef struct {
    size_t node_count, triangle_count, edge_count;
    vector *points; /* about the origin, within a cube of side 1 */
    int32_t (*triangles)[3], (*edges)[2];
    vector *normals;           /* [triangle], of either sign */
    size_t *fan_starts, *fans; /* the triangles around each node */
} shape;

/* The graph has coordinates. */
outcome shape_load(shape *body, const tkgcn_graph *graph);
void shape_free(shape *body);

/* The normals at a triangle's corners, on the side of its own. They are smooth, except across a crease. */
void shape_corner_normals(const shape *body, size_t triangle, vector normals[3]);
