/* The mesh handle. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/float_state.h"

tkgcn_status tkgcn_mesh_read(const char *path, tkgcn_mesh **mesh)
{
    TK_REQUIRE(mesh);
    *mesh = NULL;
    TK_REQUIRE(path);
    TK_FLOAT_SCOPE;
    const tk_file_format *format = NULL;
    TK_TRY(tk_file_format_find(path, TK_READ_MESH, &format));
    tkgcn_mesh *created = tk_allocate(1, sizeof *created);
    tkgcn_status status = created ? format->read_mesh(path, created) : TKGCN_ERROR_MEMORY;
    if (status == TKGCN_OK)
        *mesh = created;
    else
        tkgcn_mesh_release(created);
    return status;
}

void tkgcn_mesh_release(tkgcn_mesh *mesh)
{
    if (mesh)
        tk_arena_free(&mesh->arena);
    tk_free(mesh);
}

tkgcn_status tkgcn_mesh_create_graph(const tkgcn_mesh *mesh, tkgcn_graph **graph)
{
    TK_REQUIRE(graph);
    *graph = NULL;
    TK_REQUIRE(mesh);
    return tkgcn_graph_create_from_triangles(mesh->points, 3 * mesh->node_count, mesh->triangles,
                                             3 * mesh->triangle_count, graph);
}

const double *tkgcn_mesh_points(const tkgcn_mesh *mesh, size_t *length)
{
    if (length)
        *length = mesh ? 3 * mesh->node_count : 0;
    return mesh ? mesh->points : NULL;
}

const int32_t *tkgcn_mesh_triangles(const tkgcn_mesh *mesh, size_t *length)
{
    if (length)
        *length = mesh ? 3 * mesh->triangle_count : 0;
    return mesh ? mesh->triangles : NULL;
}

const char *tkgcn_mesh_file(const tkgcn_mesh *mesh, size_t index)
{
    return mesh && index < TK_MOST_MESH_FILES ? mesh->files[index] : NULL;
}
