/** @file
 *  Meshes and graphs. */
#ifndef TKGCN_GRAPH_H
#define TKGCN_GRAPH_H

#include <tkgcn/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Nodes with coordinates, the undirected edges between them, and the cells that they came from. Coordinates
 *  are `[node][3]` and are never rescaled. Nodes count from 0. Repeated edges and self-loops are dropped. */
typedef struct tkgcn_graph tkgcn_graph;

/** Creates the graph of a surface. @p triangles is `[triangle][3]`; both lengths count values. */
TKGCN_API tkgcn_status tkgcn_graph_create_from_triangles(const double *points, size_t points_length,
                                                         const int32_t *triangles, size_t triangles_length,
                                                         tkgcn_graph **graph);

/** Creates the graph of a volume. @p tetrahedra is `[tetrahedron][4]`; both lengths count values. */
TKGCN_API tkgcn_status tkgcn_graph_create_from_tetrahedra(const double *points, size_t points_length,
                                                          const int32_t *tetrahedra, size_t tetrahedra_length,
                                                          tkgcn_graph **graph);

/** Creates a graph from @p edges, `[edge][2]`, in any order and either direction; both lengths count values.
 */
TKGCN_API tkgcn_status tkgcn_graph_create_from_edges(const double *points, size_t points_length,
                                                     const int32_t *edges, size_t edges_length,
                                                     tkgcn_graph **graph);

/** Creates a graph that joins each point to its @p neighbour_count nearest ones, and those to it. */
TKGCN_API tkgcn_status tkgcn_graph_create_from_nearest(const double *points, size_t points_length,
                                                       size_t neighbour_count, tkgcn_graph **graph);

/** Creates the built-in surface of two ventricles, in millimetres. */
TKGCN_API tkgcn_status tkgcn_graph_create_ventricles(tkgcn_graph **graph);

/** Gives up the caller's reference. NULL is allowed. */
TKGCN_API void tkgcn_graph_release(tkgcn_graph *graph);

/** @return The number of nodes. */
TKGCN_API size_t tkgcn_graph_node_count(const tkgcn_graph *graph);

/** @return The number of undirected edges. */
TKGCN_API size_t tkgcn_graph_edge_count(const tkgcn_graph *graph);

#ifdef __cplusplus
}
#endif
#endif
