/* Writes .pts with .fac, or with openCARP's .elem and .lon. */
#include "io/pts.h"

#include "base/failure.h"
#include "io/batch.h"
#include "io/formats.h"

#include <unistd.h>

/* Adds the file with this extension that belongs to `path`, and empties `text`. */
static tkgcn_status add_beside(tk_batch *batch, const char *path, const char *extension, tk_list *text)
{
    TK_SCOPED_ARENA(arena);
    const char *beside = tk_path_with(path, extension, &arena);
    TK_TRY(beside ? tk_batch_add(batch, beside, text) : TKGCN_ERROR_MEMORY);
    text->size = 0;
    return TKGCN_OK;
}

static void print_vectors(tk_list *text, const tk_list *vectors)
{
    for (size_t i = 0; i < vectors->size / sizeof(double); i += 3) {
        tk_list_print_reals(text, (const double *)vectors->items + i, 3);
        tk_list_add(text, "\n", 1);
    }
}

tkgcn_status tk_fac_write(const tkgcn_mesh *mesh, const char *path)
{
    if (mesh->corner_count != 3)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "a .fac file holds triangles, but the mesh has none");
    TK_SCOPED_BATCH(batch);
    TK_SCOPED_LIST(text);
    print_vectors(&text, &mesh->points);
    TK_TRY(add_beside(&batch, path, ".pts", &text));
    for (size_t i = 0; i < tk_mesh_cell_count(mesh); i++) {
        const int32_t *nodes = tk_mesh_cell(mesh, i).nodes;
        tk_list_print(&text, "%d %d %d\n", nodes[0] + 1, nodes[1] + 1, nodes[2] + 1);
    }
    TK_TRY(add_beside(&batch, path, ".fac", &text));
    return tk_batch_commit(&batch);
}

static void print_element(tk_list *text, const tkgcn_mesh *mesh, size_t index)
{
    tk_cell cell = tk_mesh_cell(mesh, index);
    const tk_element_kind *kind = tk_element_kinds;
    while (kind->type != cell.type)
        kind++;
    tk_list_print(text, "%s", kind->code);
    for (size_t i = 0, last = cell.count - 1; i <= last; i++) {
        bool moves = kind->mirrored && (i == kind->mirrored || i == last);
        tk_list_print(text, " %d", cell.nodes[moves ? kind->mirrored + last - i : i]);
    }
    if (mesh->regions.size > 0)
        tk_list_print(text, " %d", ((const int32_t *)mesh->regions.items)[index]);
    tk_list_add(text, "\n", 1);
}

tkgcn_status tk_elem_write(const tkgcn_mesh *mesh, const char *path)
{
    TK_SCOPED_ARENA(arena);
    const char *lon = tk_path_with(path, ".lon", &arena);
    if (!lon)
        return TKGCN_ERROR_MEMORY;
    if (mesh->fibres.size == 0 && access(lon, F_OK) == 0)
        return TK_FAIL(TKGCN_ERROR_IO,
                       "the mesh has no fibres, but would be read with those of %s; remove that", lon);
    TK_SCOPED_BATCH(batch);
    TK_SCOPED_LIST(text);
    tk_list_print(&text, "%zu\n", mesh->node_count);
    print_vectors(&text, &mesh->points);
    TK_TRY(add_beside(&batch, path, ".pts", &text));
    tk_list_print(&text, "%zu\n", tk_mesh_cell_count(mesh));
    for (size_t i = 0; i < tk_mesh_cell_count(mesh); i++)
        print_element(&text, mesh, i);
    TK_TRY(add_beside(&batch, path, ".elem", &text));
    if (mesh->fibres.size > 0) {
        tk_list_print(&text, "1\n");
        print_vectors(&text, &mesh->fibres);
        TK_TRY(add_beside(&batch, path, ".lon", &text));
    }
    return tk_batch_commit(&batch);
}
