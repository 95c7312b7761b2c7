/* The surfaces of PhysioNet and map3d: x y z on each line of a .pts file, and the three nodes of a triangle,
 * counted from 1, on each line of the .fac file beside it. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/number.h"
#include "io/rows.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Takes the three numbers of the current row into the mesh. */
typedef tkgcn_status row_reader(const tk_rows *rows, const double numbers[3], tkgcn_mesh *mesh);

static tkgcn_status add_point(const tk_rows *rows, const double numbers[3], tkgcn_mesh *mesh)
{
    (void)rows;
    tk_mesh_add_point(mesh, numbers);
    return TKGCN_OK;
}

static tkgcn_status add_triangle(const tk_rows *rows, const double numbers[3], tkgcn_mesh *mesh)
{
    int32_t triangle[3];
    for (size_t corner = 0; corner < 3; corner++) {
        double node = numbers[corner];
        if (node < 1 || node > (double)mesh->node_count || node != floor(node))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "there is no node %.40s: the points of %s count from 1 to %zu",
                           rows->fields[corner], mesh->files[0], mesh->node_count);
        triangle[corner] = (int32_t)node - 1;
    }
    tk_mesh_add_cell(mesh, (tk_cell){TK_CELL_TRIANGLE, 3, triangle});
    return TKGCN_OK;
}

static tkgcn_status read_row(const tk_rows *rows, row_reader *add, tkgcn_mesh *mesh)
{
    double numbers[3] = {0};
    for (size_t i = 0; i < tk_min(rows->field_count, 3); i++)
        if (!tk_parse_real(rows->fields[i], &numbers[i]))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "'%.40s' is not a finite number", rows->fields[i]);
    if (rows->field_count == 3)
        return add(rows, numbers, mesh);
    const char *advice = rows->field_count == 4 ? "; remove any column of indices or groups" : "";
    if (rows->has_commas_and_gaps)
        advice = "; write decimal points, not commas";
    return TK_FAIL(TKGCN_ERROR_FORMAT, "expected 3 numbers, but found %zu%s", rows->field_count, advice);
}

/* A title, or the names of the columns. Three fields with a number among them are a damaged row instead. */
static bool is_heading(const tk_rows *rows)
{
    size_t number_count = 0, kept = tk_min(rows->field_count, TK_MOST_FIELDS);
    for (size_t i = 0; i < kept; i++) {
        const char *end = NULL;
        (void)tk_read_real(rows->fields[i], &end);
        number_count += end != rows->fields[i];
    }
    return number_count == 0 || (rows->field_count != 3 && 2 * number_count <= kept);
}

/* Headings may come first, and then a line with the number of rows, as openCARP has it. */
static tkgcn_status read_rows(tk_rows *rows, const char *noun, row_reader *add, tkgcn_mesh *mesh)
{
    bool more = tk_rows_next(rows);
    while (more && is_heading(rows))
        more = tk_rows_next(rows);
    double promised = 0;
    bool counted = rows->field_count == 1 && tk_parse_real(rows->fields[0], &promised);
    size_t count = 0;
    for (more = counted ? tk_rows_next(rows) : more; more; more = tk_rows_next(rows), count++)
        if (read_row(rows, add, mesh) != TKGCN_OK) {
            tk_rows_locate_failure(rows);
            return TKGCN_ERROR_FORMAT;
        }
    if (counted && promised != (double)count)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%s starts with the count %.15g, but holds %zu %s", rows->path,
                       promised, count, noun);
    return count > 0 ? TKGCN_OK : TK_FAIL(TKGCN_ERROR_FORMAT, "%s holds no %s", rows->path, noun);
}

static tkgcn_status read_points(tkgcn_mesh *mesh)
{
    TK_SCOPED_ROWS(rows);
    TK_TRY(tk_rows_open(mesh->files[0], &rows));
    return read_rows(&rows, "points", add_point, mesh);
}

static tkgcn_status read_triangles(tkgcn_mesh *mesh)
{
    TK_SCOPED_ROWS(rows);
    TK_TRY(tk_rows_open(mesh->files[1], &rows));
    return read_rows(&rows, "triangles", add_triangle, mesh);
}

/* `path` itself if it has this extension; else its neighbour that has, in small letters or in capitals. */
static const char *path_with(const char *path, const char *small, const char *capitals, tk_arena *arena)
{
    char *result = tk_arena_duplicate(arena, path, strlen(path) + 1, 1);
    char *extension = result ? strrchr(result, '.') : NULL;
    if (extension && strcasecmp(extension, small) != 0) {
        memcpy(extension, capitals, strlen(capitals) + 1);
        if (access(result, F_OK) != 0)
            memcpy(extension, small, strlen(small) + 1);
    }
    return result;
}

tkgcn_status tk_pts_fac_read(const char *path, tkgcn_mesh *mesh)
{
    mesh->files[0] = path_with(path, ".pts", ".PTS", &mesh->arena);
    mesh->files[1] = path_with(path, ".fac", ".FAC", &mesh->arena);
    if (mesh->arena.failed)
        return TKGCN_ERROR_MEMORY;
    tkgcn_status status = read_points(mesh);
    if (status == TKGCN_OK)
        status = read_triangles(mesh);
    return status == TKGCN_ERROR_IO ? TK_FAIL_WITHIN(status, "a mesh is a .pts file and a .fac file")
                                    : status;
}
