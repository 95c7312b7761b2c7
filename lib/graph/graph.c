/* The graph handle: checks a caller's mesh, builds its compressed rows, and copies it back out. */
#include "graph/graph.h"

#include "base/failure.h"
#include "base/float_state.h"

#include <string.h>

/* Products of several coordinates, such as a squared volume, then stay finite. */
static const double largest_coordinate = 1e30;

/* The cells around each node. */
typedef struct {
    size_t *offsets; /* [node + 1], into `cells` */
    int32_t *cells;
    int32_t *seen_by; /* [node]: one more than the last node that listed it */
} incidence;

/* Rows are filled through offsets[row + 1], which moves from the row's start to its end. This turns the rows'
 * lengths, counted there, into those starts, and returns their sum. */
static size_t lengths_to_starts(size_t *offsets, size_t row_count)
{
    size_t total = 0;
    for (size_t row = 0; row < row_count; row++) {
        size_t length = offsets[row + 1];
        offsets[row + 1] = total;
        total += length;
    }
    return total;
}

static void find_incidence(tk_cells cells, size_t node_count, const incidence *around)
{
    size_t length = cells.count * cells.corner_count;
    for (size_t i = 0; i < length; i++)
        around->offsets[cells.nodes[i] + 1]++;
    lengths_to_starts(around->offsets, node_count);
    for (size_t i = 0; i < length; i++)
        around->cells[around->offsets[cells.nodes[i] + 1]++] = (int32_t)(i / cells.corner_count);
}

/* Appends each node to its neighbours' rows, which so come out in ascending order. Only counts while the
 * graph has no `neighbours`. */
static void append_to_neighbours(tkgcn_graph *graph, tk_cells cells, const incidence *around)
{
    memset(around->seen_by, 0, graph->node_count * sizeof *around->seen_by);
    for (int32_t node = 0; (size_t)node < graph->node_count; node++) {
        around->seen_by[node] = node + 1;
        for (size_t i = around->offsets[node]; i < around->offsets[node + 1]; i++) {
            const int32_t *corners = cells.nodes + (size_t)around->cells[i] * cells.corner_count;
            for (size_t corner = 0; corner < cells.corner_count; corner++) {
                int32_t other = corners[corner];
                if (around->seen_by[other] == node + 1)
                    continue;
                around->seen_by[other] = node + 1;
                size_t slot = graph->offsets[other + 1]++;
                if (graph->neighbours)
                    graph->neighbours[slot] = node;
            }
        }
    }
}

static tkgcn_status fill_graph(tkgcn_graph *graph, const double *points, tk_cells cells)
{
    size_t node_count = graph->node_count;
    TK_SCOPED_ARENA(scratch);
    incidence around = {0};
    around.offsets = tk_arena_allocate(&scratch, node_count + 1, sizeof(size_t));
    around.cells = tk_arena_allocate(&scratch, cells.count, cells.corner_count * sizeof(int32_t));
    around.seen_by = tk_arena_allocate(&scratch, node_count, sizeof(int32_t));
    if (cells.corner_count > 2)
        graph->cell_count = cells.count, graph->corner_count = cells.corner_count;
    graph->cells = tk_duplicate(cells.nodes, graph->cell_count, cells.corner_count * sizeof(int32_t));
    graph->has_points = points != NULL;
    graph->points = points ? tk_duplicate(points, node_count, 3 * sizeof(double))
                           : tk_allocate(node_count, 3 * sizeof(double));
    graph->offsets = tk_allocate(node_count + 1, sizeof(size_t));
    if (scratch.failed || !graph->cells || !graph->points || !graph->offsets)
        return TKGCN_ERROR_MEMORY;

    find_incidence(cells, node_count, &around);
    append_to_neighbours(graph, cells, &around);
    graph->neighbours = tk_allocate(lengths_to_starts(graph->offsets, node_count), sizeof(int32_t));
    if (!graph->neighbours)
        return TKGCN_ERROR_MEMORY;
    append_to_neighbours(graph, cells, &around);
    return TKGCN_OK;
}

tkgcn_status tk_graph_create(const double *points, size_t node_count, tk_cells cells, tkgcn_graph **graph)
{
    tkgcn_graph *created = tk_allocate(1, sizeof *created);
    if (!created)
        return TKGCN_ERROR_MEMORY;
    created->node_count = node_count;
    tkgcn_status status = fill_graph(created, points, cells);
    if (status == TKGCN_OK)
        *graph = created;
    else
        tkgcn_graph_release(created);
    return status;
}

/* Checks a caller's array of rows whose number the caller chooses. */
static tkgcn_status check_rows(const char *name, const void *array, size_t length, size_t width)
{
    if (length % width != 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the %s hold %zu values, which is no multiple of %zu", name, length,
                       width);
    if (length / width >= INT32_MAX)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "there are %zu %s, but the limit is %d", length / width, name,
                       INT32_MAX - 1);
    return tk_check_array(name, array, length, length / width, width);
}

tkgcn_status tk_check_array(const char *name, const void *array, size_t length, size_t count, size_t width)
{
    if (!array && length > 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the array of %s is NULL", name);
    if (length != tk_product(count, width))
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the array of %s holds %zu values, but it needs %zu x %zu", name,
                       length, count, width);
    return TKGCN_OK;
}

tkgcn_status tk_check_points(const double *points, size_t length)
{
    TK_TRY(check_rows("points", points, length, 3));
    if (length == 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "there are no points");
    for (size_t i = 0; i < length; i++)
        if (!(fabs(points[i]) <= largest_coordinate))
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "coordinate %c of node %zu is %g, but it must be finite and at most %g in size",
                           "xyz"[i % 3], i / 3, points[i], largest_coordinate);
    return TKGCN_OK;
}

tkgcn_status tk_check_cells(const int32_t *nodes, size_t length, size_t corner_count, size_t node_count)
{
    static const struct {
        const char *one, *many;
    } names[] = {[2] = {"edge", "edges"}, {"triangle", "triangles"}, {"tetrahedron", "tetrahedra"}};
    TK_TRY(check_rows(names[corner_count].many, nodes, length, corner_count));
    if (length == 0 && corner_count > 2)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "there are no %s", names[corner_count].many);
    for (size_t i = 0; i < length; i++)
        if (nodes[i] < 0 || (size_t)nodes[i] >= node_count)
            return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%s %zu names node %d, but the nodes count from 0 to %zu",
                           names[corner_count].one, i / corner_count, nodes[i], node_count - 1);
    return TKGCN_OK;
}

static tkgcn_status create_checked(const double *points, size_t points_length, const int32_t *nodes,
                                   size_t nodes_length, size_t corner_count, tkgcn_graph **graph)
{
    TK_FLOAT_SCOPE;
    *graph = NULL;
    size_t node_count = points_length / 3;
    TK_TRY(tk_check_points(points, points_length));
    TK_TRY(tk_check_cells(nodes, nodes_length, corner_count, node_count));
    return tk_graph_create(points, node_count, (tk_cells){nodes_length / corner_count, corner_count, nodes},
                           graph);
}

tkgcn_status tkgcn_graph_create_from_triangles(const double *points, size_t points_length,
                                               const int32_t *triangles, size_t triangles_length,
                                               tkgcn_graph **graph)
{
    TK_REQUIRE(graph);
    return create_checked(points, points_length, triangles, triangles_length, 3, graph);
}

tkgcn_status tkgcn_graph_create_from_tetrahedra(const double *points, size_t points_length,
                                                const int32_t *tetrahedra, size_t tetrahedra_length,
                                                tkgcn_graph **graph)
{
    TK_REQUIRE(graph);
    return create_checked(points, points_length, tetrahedra, tetrahedra_length, 4, graph);
}

tkgcn_status tkgcn_graph_create_from_edges(const double *points, size_t points_length, const int32_t *edges,
                                           size_t edges_length, tkgcn_graph **graph)
{
    TK_REQUIRE(graph);
    return create_checked(points, points_length, edges, edges_length, 2, graph);
}

tkgcn_status tkgcn_graph_create_from_split_cells(const double *points, size_t points_length,
                                                 const int32_t *cells, size_t cells_length,
                                                 size_t corner_count, const int32_t *edges,
                                                 size_t edges_length, tkgcn_graph **graph)
{
    TK_REQUIRE(graph);
    *graph = NULL;
    if (corner_count != 3 && corner_count != 4)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "a cell has 3 or 4 corners, not %zu", corner_count);
    tkgcn_graph *created = NULL;
    TK_TRY(create_checked(points, points_length, edges, edges_length, 2, &created));
    tkgcn_status status = tk_check_cells(cells, cells_length, corner_count, created->node_count);
    tk_free(created->cells);
    created->cells = status == TKGCN_OK ? tk_duplicate(cells, cells_length, sizeof *cells) : NULL;
    if (!created->cells) {
        tkgcn_graph_release(created);
        return status == TKGCN_OK ? TKGCN_ERROR_MEMORY : status;
    }
    created->split = true;
    created->cell_count = cells_length / corner_count, created->corner_count = corner_count;
    *graph = created;
    return TKGCN_OK;
}

tkgcn_status tk_graph_join_cells(const tkgcn_graph *graph, tkgcn_graph **joined)
{
    if (graph->split)
        return tk_graph_create(graph->points, graph->node_count,
                               (tk_cells){graph->cell_count, graph->corner_count, graph->cells}, joined);
    *joined = tk_graph_retain(graph);
    return TKGCN_OK;
}

tkgcn_graph *tk_graph_retain(const tkgcn_graph *graph)
{
    tk_retain(&graph->references);
    return (tkgcn_graph *)graph;
}

void tk_graph_forget_clusters(tkgcn_graph *graph, size_t level)
{
    for (; level < TK_COUNT(graph->given); level++) {
        tk_free(graph->given[level].clusters);
        graph->given[level] = (tk_clustering){0};
    }
}

void tkgcn_graph_release(tkgcn_graph *graph)
{
    if (!graph || !tk_drop(&graph->references))
        return;
    tk_graph_forget_clusters(graph, 0);
    tk_free(graph->points);
    tk_free(graph->offsets);
    tk_free(graph->neighbours);
    tk_free(graph->weights);
    tk_free(graph->cells);
    tk_free(graph);
}

size_t tkgcn_graph_node_count(const tkgcn_graph *graph)
{
    return graph ? graph->node_count : 0;
}

size_t tkgcn_graph_edge_count(const tkgcn_graph *graph)
{
    return graph ? graph->offsets[graph->node_count] / 2 : 0;
}

size_t tkgcn_graph_cell_count(const tkgcn_graph *graph)
{
    return graph ? graph->cell_count : 0;
}

size_t tkgcn_graph_corner_count(const tkgcn_graph *graph)
{
    return graph ? graph->corner_count : 0;
}

int32_t tkgcn_graph_has_points(const tkgcn_graph *graph)
{
    return graph && graph->has_points;
}

size_t tk_graph_find_edge(const tkgcn_graph *graph, int32_t node, int32_t other)
{
    size_t edge = graph->offsets[node];
    for (size_t count = tk_graph_degree(graph, (size_t)node); count > 1; count -= count / 2)
        edge += graph->neighbours[edge + count / 2] <= other ? count / 2 : 0;
    return edge;
}

void tk_graph_list_edges(const tkgcn_graph *graph, int32_t *edges)
{
    for (int32_t node = 0; (size_t)node < graph->node_count; node++)
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++)
            if (graph->neighbours[i] > node) {
                *edges++ = node;
                *edges++ = graph->neighbours[i];
            }
}

tkgcn_status tkgcn_graph_get_points(const tkgcn_graph *graph, double *points, size_t length)
{
    TK_REQUIRE(graph);
    TK_REQUIRE(points);
    if (!graph->has_points)
        return TK_FAIL(TKGCN_ERROR_STATE, "the graph has no coordinates");
    TK_TRY(tk_check_array("points", points, length, graph->node_count, 3));
    memcpy(points, graph->points, length * sizeof *points);
    return TKGCN_OK;
}

tkgcn_status tkgcn_graph_get_edges(const tkgcn_graph *graph, int32_t *edges, size_t length)
{
    TK_REQUIRE(graph);
    TK_TRY(tk_check_array("edges", edges, length, tkgcn_graph_edge_count(graph), 2));
    if (edges)
        tk_graph_list_edges(graph, edges);
    return TKGCN_OK;
}

tkgcn_status tkgcn_graph_get_cells(const tkgcn_graph *graph, int32_t *cells, size_t length)
{
    TK_REQUIRE(graph);
    TK_TRY(tk_check_array("cells", cells, length, graph->cell_count, graph->corner_count));
    if (cells)
        memcpy(cells, graph->cells, length * sizeof *cells);
    return TKGCN_OK;
}
