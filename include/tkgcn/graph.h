/** @file
 *  Meshes and graphs. */
#ifndef TKGCN_GRAPH_H
#define TKGCN_GRAPH_H

#include <tkgcn/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Nodes and the undirected edges between them, with any coordinates, weights and cells. Coordinates are
 *  `[node][3]`, at most 1e30 in size, and are never rescaled. Nodes count from 0; there are fewer than 2^31
 *  nodes and cells. Repeated edges and self-loops are dropped. */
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

/** Creates the graph of a mesh whose cells were split into triangles or tetrahedra, such as one of hexahedra.
 *  Models see @p edges, `[edge][2]`, and none of the diagonals; a simulator works on @p cells.
 *  @param corner_count  3 or 4: @p cells is `[cell][corner_count]`. */
TKGCN_API tkgcn_status tkgcn_graph_create_from_split_cells(const double *points, size_t points_length,
                                                           const int32_t *cells, size_t cells_length,
                                                           size_t corner_count, const int32_t *edges,
                                                           size_t edges_length, tkgcn_graph **graph);

/** Creates a network from @p edges, `[edge][2]`, each from its first node to its second. An edge that is
 *  listed one way has the same weight both ways; one that is repeated keeps its largest weight.
 *  @param points   May be NULL, with a length of 0. Convolution and coarsening then go by the weights.
 *  @param weights  `[edge]`, from 0 to 1e30, larger for a closer tie. NULL, with a length of 0, means 1. */
TKGCN_API tkgcn_status tkgcn_graph_create_from_weighted_edges(size_t node_count, const double *points,
                                                              size_t points_length, const int32_t *edges,
                                                              size_t edges_length, const double *weights,
                                                              size_t weights_length, tkgcn_graph **graph);

/** Like tkgcn_graph_create_from_weighted_edges(), from a @p matrix of weights, `[from][to]`, in which 0 means
 *  no edge. */
TKGCN_API tkgcn_status tkgcn_graph_create_from_adjacency(size_t node_count, const double *points,
                                                         size_t points_length, const double *matrix,
                                                         size_t matrix_length, tkgcn_graph **graph);

/** Creates a graph that joins each point to its @p neighbour_count nearest ones, and those to it. Of two
 *  points at the same distance, the one with the lower number is nearer. */
TKGCN_API tkgcn_status tkgcn_graph_create_from_nearest(const double *points, size_t points_length,
                                                       size_t neighbour_count, tkgcn_graph **graph);

/** Creates the built-in surface of two ventricles, inside and outside: 1,094 nodes and 2,184 triangles, in
 *  millimetres. The apex points to -z, and the right ventricle lies towards +x. */
TKGCN_API tkgcn_status tkgcn_graph_create_ventricles(tkgcn_graph **graph);

/** Gives up the caller's reference. NULL is allowed. */
TKGCN_API void tkgcn_graph_release(tkgcn_graph *graph);

/** @return The number of nodes. */
TKGCN_API size_t tkgcn_graph_node_count(const tkgcn_graph *graph);

/** @return The number of undirected edges. */
TKGCN_API size_t tkgcn_graph_edge_count(const tkgcn_graph *graph);

/** @return The number of triangles or tetrahedra; 0 for a graph that has only edges. */
TKGCN_API size_t tkgcn_graph_cell_count(const tkgcn_graph *graph);

/** @return The number of nodes in a cell: 3, 4, or 0 for a graph that has only edges. */
TKGCN_API size_t tkgcn_graph_corner_count(const tkgcn_graph *graph);

/** @return 1 if the nodes have coordinates, else 0. */
TKGCN_API int32_t tkgcn_graph_has_points(const tkgcn_graph *graph);

/** Copies the coordinates, `[node][3]`.
 *  @return TKGCN_ERROR_STATE if the graph has none. */
TKGCN_API tkgcn_status tkgcn_graph_get_points(const tkgcn_graph *graph, double *points, size_t length);

/** Copies the undirected edges, `[edge][2]`, each with its lower node first, in ascending order. */
TKGCN_API tkgcn_status tkgcn_graph_get_edges(const tkgcn_graph *graph, int32_t *edges, size_t length);

/** Copies the weights, `[edge][2]`, in the order of tkgcn_graph_get_edges(): from the lower node to the
 *  higher, and back. They are 1 for a graph that was given none. */
TKGCN_API tkgcn_status tkgcn_graph_get_weights(const tkgcn_graph *graph, double *weights, size_t length);

/** Copies the cells, `[cell][corner]`, as they were given. */
TKGCN_API tkgcn_status tkgcn_graph_get_cells(const tkgcn_graph *graph, int32_t *cells, size_t length);

/** Replaces Graclus matching by the caller's clusters on one level, for models created from now on. No other
 *  thread may use the graph meanwhile.
 *  @param level     0 for the graph itself. Levels are set in order, and setting one forgets the coarser
 * ones.
 *  @param clusters  For each node of that level, the node of the next level that it joins. Every number from
 * 0 to the largest must occur. NULL, with a @p length of 0, returns to Graclus matching.
 *  @return TKGCN_ERROR_STATE if the level before has no clusters of the caller's. */
TKGCN_API tkgcn_status tkgcn_graph_set_clusters(tkgcn_graph *graph, size_t level, const int32_t *clusters,
                                                size_t length);

/** Creates the next level of the hierarchy that a model builds; call it on the result for the level after.
 *  Nodes are paired along the shortest edges first, unless tkgcn_graph_set_clusters() says otherwise, and
 * each coarse node lies at the centroid of its cluster. Without coordinates, the heaviest edges come first,
 * and edges are always contracted, which adds their weights.
 *  @param neighbour_count  Joins each coarse node to that many nearest ones. 0 contracts the edges instead.
 *  @param clusters         Receives the coarse node of each node. May be NULL, with a @p length of 0. */
TKGCN_API tkgcn_status tkgcn_graph_coarsen(const tkgcn_graph *graph, size_t neighbour_count,
                                           int32_t *clusters, size_t length, tkgcn_graph **coarse);

#ifdef __cplusplus
}
#endif
#endif
