/* The mesh handle: what a reader fills, and what is derived from that. */
#pragma once

#include "io/list.h"
#include "io/text.h"

#include <tkgcn/io.h>

enum { TK_MOST_MESH_FILES = 4 };

/* VTK's numbers for the types of cell. The nodes of a cell are in VTK's order too. */
typedef enum {
    TK_CELL_EMPTY = 0,
    TK_CELL_VERTEX = 1,
    TK_CELL_VERTICES = 2,
    TK_CELL_LINE = 3,
    TK_CELL_POLYLINE = 4,
    TK_CELL_TRIANGLE = 5,
    TK_CELL_STRIP = 6,
    TK_CELL_POLYGON = 7,
    TK_CELL_PIXEL = 8,
    TK_CELL_QUAD = 9,
    TK_CELL_TETRAHEDRON = 10,
    TK_CELL_VOXEL = 11,
    TK_CELL_HEXAHEDRON = 12,
    TK_CELL_PRISM = 13,
    TK_CELL_PYRAMID = 14,
    TK_CELL_QUADRATIC_LINE = 21,
    TK_CELL_QUADRATIC_TRIANGLE = 22,
    TK_CELL_QUADRATIC_QUAD = 23,
    TK_CELL_QUADRATIC_TETRAHEDRON = 24,
} tk_cell_type;

typedef struct {
    tk_cell_type type;
    size_t count;
    const int32_t *nodes;
} tk_cell;

struct tkgcn_mesh {
    const char *coordinates; /* the caller's file of them, while the mesh is read */

    /* A reader fills these. An array that the file lacks stays empty. */
    size_t node_count;
    tk_list points;  /* double [node][3] */
    tk_list types;   /* uint8_t [cell] */
    tk_list ends;    /* int64_t [cell], into `corners` */
    tk_list corners; /* int32_t */
    tk_list fibres;  /* double [cell][3] */
    tk_list regions; /* int32_t [cell] */
    tk_list weights; /* double [cell], for a network, whose cells are lines */
    const char *files[TK_MOST_MESH_FILES];
    tk_notices notices;
    tk_arena arena;

    /* tk_mesh_split() fills these. */
    size_t corner_count;     /* of a simplex: 3, 4, or 0 if there are only lines */
    tk_list simplices;       /* int32_t [simplex][corner] */
    tk_list simplex_fibres;  /* double [simplex][3] */
    tk_list simplex_regions; /* int32_t [simplex] */
    tk_list edges;           /* int32_t [edge][2], with repeats; empty if the simplices are the cells */
    tk_list surface;         /* int32_t [triangle][3], for a mesh with solids */
};

static inline size_t tk_mesh_cell_count(const tkgcn_mesh *mesh)
{
    return mesh->types.size;
}

static inline tk_cell tk_mesh_cell(const tkgcn_mesh *mesh, size_t index)
{
    const int64_t *ends = mesh->ends.items;
    int64_t start = index > 0 ? ends[index - 1] : 0;
    return (tk_cell){((const uint8_t *)mesh->types.items)[index], (size_t)(ends[index] - start),
                     start > 0 ? (const int32_t *)mesh->corners.items + start : mesh->corners.items};
}

static inline tk_cell_type tk_polygon_type(size_t corner_count)
{
    return corner_count == 3 ? TK_CELL_TRIANGLE : (corner_count == 4 ? TK_CELL_QUAD : TK_CELL_POLYGON);
}

/* These two leave a lack of memory to be found once the reader has returned. */
void tk_mesh_add_point(tkgcn_mesh *mesh, const double point[3]);
void tk_mesh_add_cell(tkgcn_mesh *mesh, tk_cell cell);

/* Checks the types and sizes of the cells, and derives edges, simplices and the surface from them. */
tkgcn_status tk_mesh_split(tkgcn_mesh *mesh);

/* Turns `surface`, which holds the mesh's own faces, into those and the boundary of its tetrahedra. */
tkgcn_status tk_mesh_find_boundary(tkgcn_mesh *mesh);

/* Creates a mesh of the same nodes, whose cells are the simplices, the surface or, without either, the edges.
 */
tkgcn_status tk_mesh_simplify(const tkgcn_mesh *mesh, bool solids, tkgcn_mesh **simple);

/* Creates a network of the graph's edges, each listed once unless it is heavier one way. */
tkgcn_status tk_mesh_create_from_edges(const tkgcn_graph *graph, tkgcn_mesh **network);
