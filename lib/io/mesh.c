/* The mesh handle. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/float_state.h"

#include <math.h>

void tk_mesh_add_point(tkgcn_mesh *mesh, const double point[3])
{
    tk_list_add(&mesh->points, point, 3 * sizeof *point);
    mesh->node_count++;
}

void tk_mesh_add_cell(tkgcn_mesh *mesh, tk_cell cell)
{
    tk_list_add(&mesh->types, &(uint8_t){cell.type}, 1);
    tk_list_add(&mesh->corners, cell.nodes, cell.count * sizeof *cell.nodes);
    tk_list_add(&mesh->ends, &(int64_t){(int64_t)(mesh->corners.size / sizeof(int32_t))}, sizeof(int64_t));
}

/* True if `visit` is true of any list. */
static bool for_each_list(tkgcn_mesh *mesh, bool (*visit)(tk_list *))
{
    tk_list *lists[] = {&mesh->points,         &mesh->types,           &mesh->ends,    &mesh->corners,
                        &mesh->fibres,         &mesh->regions,         &mesh->weights, &mesh->simplices,
                        &mesh->simplex_fibres, &mesh->simplex_regions, &mesh->edges,   &mesh->surface};
    bool any = false;
    for (size_t i = 0; i < TK_COUNT(lists); i++)
        any |= visit(lists[i]);
    return any;
}

static bool has_failed(tk_list *list)
{
    return list->failed;
}

static bool free_list(tk_list *list)
{
    tk_list_free(list);
    return false;
}

static tkgcn_status complete(tkgcn_mesh *mesh)
{
    if (mesh->arena.failed || for_each_list(mesh, has_failed))
        return TKGCN_ERROR_MEMORY;
    if (mesh->node_count == 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file holds no nodes");
    if (mesh->node_count >= INT32_MAX)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "there are %zu nodes, but the limit is %d", mesh->node_count,
                       INT32_MAX - 1);
    const double *points = mesh->points.items;
    for (size_t i = 0; i < mesh->points.size / sizeof *points; i++)
        if (!isfinite(points[i]))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "coordinate %c of node %zu is %g", "xyz"[i % 3], i / 3,
                           points[i]);
    TK_TRY(tk_mesh_split(mesh));
    return for_each_list(mesh, has_failed) ? TKGCN_ERROR_MEMORY : TKGCN_OK;
}

/* Completes and hands over a mesh that was filled with this status, or frees it. */
static tkgcn_status deliver(tkgcn_status status, tkgcn_mesh *filled, tkgcn_mesh **mesh)
{
    if (status == TKGCN_OK)
        status = complete(filled);
    if (status == TKGCN_OK)
        *mesh = filled;
    else
        tkgcn_mesh_release(filled);
    return status;
}

tkgcn_status tkgcn_mesh_read(const char *path, tkgcn_mesh **mesh)
{
    return tkgcn_mesh_read_with_coordinates(path, NULL, mesh);
}

tkgcn_status tkgcn_mesh_read_with_coordinates(const char *path, const char *coordinates, tkgcn_mesh **mesh)
{
    TK_REQUIRE(mesh);
    *mesh = NULL;
    TK_REQUIRE(path);
    TK_FLOAT_SCOPE;
    const tk_file_format *format = NULL;
    TK_TRY(tk_file_format_find(path, TK_READ_MESH, &format));
    if (coordinates && format->read_mesh != tk_csv_read_mesh)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%s has its own coordinates; only a network in CSV takes %s",
                       path, coordinates);
    tkgcn_mesh *created = tk_allocate(1, sizeof *created);
    if (!created)
        return TKGCN_ERROR_MEMORY;
    created->coordinates = coordinates;
    created->files[0] = tk_keep_text(&created->arena, path);
    return tk_name_file(deliver(format->read_mesh(path, created), created, mesh), path);
}

/* An edge becomes a line, or two if it is heavier one way. */
static tkgcn_status copy_edges(const tkgcn_graph *graph, tkgcn_mesh *mesh)
{
    TK_SCOPED_ARENA(scratch);
    size_t length = 2 * tkgcn_graph_edge_count(graph);
    int32_t *ends = tk_arena_allocate(&scratch, length, sizeof *ends);
    double *weights = tk_arena_allocate(&scratch, length, sizeof *weights);
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    TK_TRY(tkgcn_graph_get_edges(graph, ends, length));
    TK_TRY(tkgcn_graph_get_weights(graph, weights, length));
    for (size_t i = 0; i < length; i++)
        if (i % 2 == 0 || weights[i] != weights[i - 1]) {
            tk_mesh_add_cell(mesh, (tk_cell){TK_CELL_LINE, 2, (int32_t[]){ends[i], ends[i ^ 1]}});
            tk_list_add(&mesh->weights, weights + i, sizeof *weights);
        }
    return TKGCN_OK;
}

static void add_simple_cells(tkgcn_mesh *mesh, const int32_t *nodes, size_t length, size_t corner_count)
{
    static const tk_cell_type types[] = {[2] = TK_CELL_LINE, TK_CELL_TRIANGLE, TK_CELL_TETRAHEDRON};
    for (size_t i = 0; i < length; i += corner_count)
        tk_mesh_add_cell(mesh, (tk_cell){types[corner_count], corner_count, nodes + i});
}

static tkgcn_status copy_graph(const tkgcn_graph *graph, tkgcn_mesh *mesh)
{
    mesh->node_count = tkgcn_graph_node_count(graph);
    if (tkgcn_graph_has_points(graph)) {
        double *points = tk_list_extend(&mesh->points, 3 * mesh->node_count * sizeof *points);
        TK_TRY(points ? tkgcn_graph_get_points(graph, points, 3 * mesh->node_count) : TKGCN_ERROR_MEMORY);
    }
    size_t corner_count = tkgcn_graph_corner_count(graph),
           length = corner_count * tkgcn_graph_cell_count(graph);
    if (length == 0)
        return copy_edges(graph, mesh);
    TK_SCOPED_ARENA(scratch);
    int32_t *cells = tk_arena_allocate(&scratch, length, sizeof *cells);
    TK_TRY(cells ? tkgcn_graph_get_cells(graph, cells, length) : TKGCN_ERROR_MEMORY);
    add_simple_cells(mesh, cells, length, corner_count);
    return TKGCN_OK;
}

tkgcn_status tkgcn_mesh_create_from_graph(const tkgcn_graph *graph, tkgcn_mesh **mesh)
{
    TK_REQUIRE(mesh);
    *mesh = NULL;
    TK_REQUIRE(graph);
    TK_FLOAT_SCOPE;
    tkgcn_mesh *created = tk_allocate(1, sizeof *created);
    return created ? deliver(copy_graph(graph, created), created, mesh) : TKGCN_ERROR_MEMORY;
}

tkgcn_status tk_mesh_create_from_edges(const tkgcn_graph *graph, tkgcn_mesh **network)
{
    tkgcn_mesh *created =
        tk_duplicate(&(tkgcn_mesh){.node_count = tkgcn_graph_node_count(graph)}, 1, sizeof *created);
    return created ? deliver(copy_edges(graph, created), created, network) : TKGCN_ERROR_MEMORY;
}

tkgcn_status tk_mesh_simplify(const tkgcn_mesh *mesh, bool solids, tkgcn_mesh **simple)
{
    tkgcn_mesh *created = tk_allocate(1, sizeof *created);
    if (!created)
        return TKGCN_ERROR_MEMORY;
    created->node_count = mesh->node_count;
    tk_list_add(&created->points, mesh->points.items, mesh->points.size);
    if (mesh->corner_count == 0)
        add_simple_cells(created, mesh->edges.items, mesh->edges.size / sizeof(int32_t), 2);
    else if (mesh->corner_count == 4 && !solids)
        add_simple_cells(created, mesh->surface.items, mesh->surface.size / sizeof(int32_t), 3);
    else {
        add_simple_cells(created, mesh->simplices.items, mesh->simplices.size / sizeof(int32_t),
                         mesh->corner_count);
        tk_list_add(&created->fibres, mesh->simplex_fibres.items, mesh->simplex_fibres.size);
        tk_list_add(&created->regions, mesh->simplex_regions.items, mesh->simplex_regions.size);
    }
    return deliver(TKGCN_OK, created, simple);
}

void tkgcn_mesh_release(tkgcn_mesh *mesh)
{
    if (!mesh)
        return;
    for_each_list(mesh, free_list);
    tk_arena_free(&mesh->arena);
    tk_free(mesh);
}

tkgcn_status tkgcn_mesh_create_graph(const tkgcn_mesh *mesh, tkgcn_graph **graph)
{
    TK_REQUIRE(graph);
    *graph = NULL;
    TK_REQUIRE(mesh);
    size_t length = 0, edges_length = mesh->edges.size / sizeof(int32_t);
    size_t cells_length = mesh->simplices.size / sizeof(int32_t);
    const double *points = tkgcn_mesh_points(mesh, &length);
    if (!points || mesh->weights.size > 0)
        return tkgcn_graph_create_from_weighted_edges(mesh->node_count, points, length, mesh->edges.items,
                                                      edges_length, mesh->weights.items,
                                                      mesh->weights.size / sizeof(double), graph);
    if (cells_length == 0)
        return tkgcn_graph_create_from_edges(points, length, mesh->edges.items, edges_length, graph);
    if (edges_length > 0)
        return tkgcn_graph_create_from_split_cells(points, length, mesh->simplices.items, cells_length,
                                                   mesh->corner_count, mesh->edges.items, edges_length,
                                                   graph);
    return (mesh->corner_count == 3 ? tkgcn_graph_create_from_triangles : tkgcn_graph_create_from_tetrahedra)(
        points, length, mesh->simplices.items, cells_length, graph);
}

static const void *view(const tk_list *list, size_t item_size, size_t *length)
{
    if (length)
        *length = list ? list->size / item_size : 0;
    return list && list->size > 0 ? list->items : NULL;
}

const double *tkgcn_mesh_points(const tkgcn_mesh *mesh, size_t *length)
{
    return view(mesh ? &mesh->points : NULL, sizeof(double), length);
}

const int32_t *tkgcn_mesh_triangles(const tkgcn_mesh *mesh, size_t *length)
{
    if (mesh && mesh->corner_count == 3)
        return view(&mesh->simplices, sizeof(int32_t), length);
    return view(mesh ? &mesh->surface : NULL, sizeof(int32_t), length);
}

const double *tkgcn_mesh_fibres(const tkgcn_mesh *mesh, size_t *length)
{
    return view(mesh ? &mesh->simplex_fibres : NULL, sizeof(double), length);
}

const int32_t *tkgcn_mesh_regions(const tkgcn_mesh *mesh, size_t *length)
{
    return view(mesh ? &mesh->simplex_regions : NULL, sizeof(int32_t), length);
}

const char *tkgcn_mesh_notice(const tkgcn_mesh *mesh, size_t index)
{
    return mesh && index < mesh->notices.count ? mesh->notices.texts[index] : NULL;
}

const char *tkgcn_mesh_file(const tkgcn_mesh *mesh, size_t index)
{
    return mesh && index < TK_MOST_MESH_FILES ? mesh->files[index] : NULL;
}
