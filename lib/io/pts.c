/* Reads the meshes whose coordinates are in a .pts file, x y z on each line. Beside it, PhysioNet and map3d
 * have triangles in .fac; openCARP has elements in .elem, their fibres in .lon, and sets of nodes in .vtx. */
#include "io/pts.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/number.h"
#include "io/formats.h"
#include "io/rows.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

const tk_element_kind tk_element_kinds[TK_ELEMENT_KINDS] = {
    {"Tt", TK_CELL_TETRAHEDRON, 4, 0}, {"Tr", TK_CELL_TRIANGLE, 3, 0}, {"Hx", TK_CELL_HEXAHEDRON, 8, 5},
    {"Pr", TK_CELL_PRISM, 6, 4},       {"Py", TK_CELL_PYRAMID, 5, 0},  {"Qd", TK_CELL_QUAD, 4, 0},
    {"Ln", TK_CELL_LINE, 2, 0},
};

/* One of the files, while it is read. */
typedef struct text_file {
    const char *noun;
    tkgcn_status (*add)(const tk_rows *rows, struct text_file *file);
    tkgcn_mesh *mesh;
    tk_list *list; /* for what is not kept in the mesh */
    bool has_lead, tagged;
    double lead; /* the number on a line of its own above the rows */
    size_t count;
} text_file;

static tkgcn_status read_numbers(const tk_rows *rows, size_t count, double *numbers)
{
    for (size_t i = 0; i < tk_min(rows->field_count, count); i++)
        if (!tk_is_number(rows->fields[i], &numbers[i]))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "'%.40s' is not a finite number", rows->fields[i]);
    if (rows->field_count == count)
        return TKGCN_OK;
    const char *advice = rows->field_count == count + 1 ? "; remove any column of indices or groups" : "";
    if (rows->has_commas_and_gaps)
        advice = "; write decimal points, not commas";
    return TK_FAIL(TKGCN_ERROR_FORMAT, "expected %zu numbers, but found %zu%s", count, rows->field_count,
                   advice);
}

/* The file counts the nodes from `base`. */
static tkgcn_status read_nodes(const char *const *fields, size_t count, size_t base, const tkgcn_mesh *mesh,
                               int32_t *nodes)
{
    size_t last = tk_min(mesh->node_count, INT32_MAX) - 1 + base;
    for (size_t i = 0; i < count; i++) {
        double node = 0;
        if (!tk_is_number(fields[i], &node) || !tk_is_whole(node, (double)base, (double)last))
            return TK_FAIL(TKGCN_ERROR_FORMAT,
                           "there is no node %.40s: the points of %s count from %zu to %zu", fields[i],
                           mesh->files[0], base, last);
        nodes[i] = (int32_t)(node - (double)base);
    }
    return TKGCN_OK;
}

static tkgcn_status add_point(const tk_rows *rows, text_file *file)
{
    double point[3] = {0};
    TK_TRY(read_numbers(rows, 3, point));
    tk_mesh_add_point(file->mesh, point);
    return tk_list_status(&file->mesh->points);
}

static tkgcn_status add_triangle(const tk_rows *rows, text_file *file)
{
    int32_t nodes[3];
    TK_TRY(read_numbers(rows, 3, (double[3]){0}));
    TK_TRY(read_nodes(rows->fields, 3, 1, file->mesh, nodes));
    tk_mesh_add_cell(file->mesh, (tk_cell){TK_CELL_TRIANGLE, 3, nodes});
    return TKGCN_OK;
}

/* The coordinates show which way the top face is wound, so a file in VTK's order reads right too. */
static void wind_as_vtk(const tkgcn_mesh *mesh, const tk_element_kind *kind, int32_t *nodes)
{
    size_t first = kind->mirrored, last = kind->count - 1, half = kind->count / 2;
    double agreement = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const double *along = (const double *)mesh->points.items + axis;
        agreement += (along[3 * (size_t)nodes[first]] - along[3 * (size_t)nodes[last]]) *
                     (along[3 * (size_t)nodes[first - half]] - along[3 * (size_t)nodes[last - half]]);
    }
    if (agreement <= 0) {
        int32_t node = nodes[first];
        nodes[first] = nodes[last], nodes[last] = node;
    }
}

static tkgcn_status add_element(const tk_rows *rows, text_file *file)
{
    const tk_element_kind *kind = tk_element_kinds;
    while (strcasecmp(kind->code, rows->fields[0]) != 0)
        if (++kind == tk_element_kinds + TK_ELEMENT_KINDS)
            return TK_FAIL(TKGCN_ERROR_FORMAT,
                           "'%.40s' is none of the elements Ln, Tr, Qd, Tt, Py, Pr and Hx", rows->fields[0]);
    bool tagged = rows->field_count == kind->count + 2;
    if (!tagged && rows->field_count != kind->count + 1)
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "%s takes %zu nodes and perhaps a region, but %zu values follow it", kind->code,
                       kind->count, rows->field_count - 1);
    int32_t nodes[TK_MOST_ELEMENT_NODES] = {0};
    double tag = 0;
    TK_TRY(read_nodes(rows->fields + 1, kind->count, 0, file->mesh, nodes));
    if (tagged &&
        !(tk_is_number(rows->fields[kind->count + 1], &tag) && tk_is_whole(tag, INT32_MIN, INT32_MAX)))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the region '%.40s' is not an integer",
                       rows->fields[kind->count + 1]);
    if (kind->mirrored)
        wind_as_vtk(file->mesh, kind, nodes);
    tk_mesh_add_cell(file->mesh, (tk_cell){kind->type, kind->count, nodes});
    tk_list_add(&file->mesh->regions, &(int32_t){(int32_t)tag}, sizeof(int32_t));
    file->tagged |= tagged;
    return TKGCN_OK;
}

/* A second direction is the sheet's, which the simulator has no use for. */
static tkgcn_status add_fibre(const tk_rows *rows, text_file *file)
{
    double directions[6] = {0};
    if (file->has_lead && file->lead != 1 && file->lead != 2)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the first line must count 1 or 2 directions, not %.15g",
                       file->lead);
    bool sheets = file->has_lead ? file->lead == 2 : rows->field_count == 6 && !rows->has_commas_and_gaps;
    TK_TRY(read_numbers(rows, sheets ? 6 : 3, directions));
    tk_list_add(&file->mesh->fibres, directions, 3 * sizeof *directions);
    return TKGCN_OK;
}

static tkgcn_status add_node(const tk_rows *rows, text_file *file)
{
    double node = 0;
    if (file->count == 0 && tk_is_one_of(rows->fields[0], "intra|extra"))
        return TKGCN_OK;
    TK_TRY(read_numbers(rows, 1, &node));
    if (!tk_is_whole(node, 0, INT32_MAX))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%.40s is not the number of a node", rows->fields[0]);
    tk_list_add(file->list, &(int32_t){(int32_t)node}, sizeof(int32_t));
    return tk_list_status(file->list);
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

/* Headings may come first, and then a line with one number. */
static tkgcn_status read_rows(const char *path, text_file *file)
{
    TK_SCOPED_ROWS(rows);
    TK_TRY(tk_rows_open(path, &rows));
    bool more = tk_rows_next(&rows);
    while (more && is_heading(&rows))
        more = tk_rows_next(&rows);
    file->has_lead = rows.field_count == 1 && tk_is_number(rows.fields[0], &file->lead);
    for (more = file->has_lead ? tk_rows_next(&rows) : more; more;
         more = tk_rows_next(&rows), file->count++) {
        tkgcn_status status = file->add(&rows, file);
        if (status != TKGCN_OK) {
            tk_rows_locate_failure(&rows);
            return status;
        }
    }
    return file->count > 0 ? TKGCN_OK : TK_FAIL(TKGCN_ERROR_FORMAT, "%s holds no %s", path, file->noun);
}

static tkgcn_status check_count(const char *path, const text_file *file, size_t count)
{
    if (file->has_lead && file->lead != (double)count)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%s starts with the count %.15g, but holds %zu %s", path,
                       file->lead, count, file->noun);
    return TKGCN_OK;
}

static tkgcn_status read_counted_rows(const char *path, text_file *file)
{
    tkgcn_status status = read_rows(path, file);
    if (status == TKGCN_ERROR_IO)
        return TK_FAIL_WITHIN(status, "a mesh is a .pts file and a .fac or .elem file");
    return status == TKGCN_OK ? check_count(path, file, file->count) : status;
}

const char *tk_path_with(const char *path, const char *extension, tk_arena *arena)
{
    size_t stem = (size_t)(strrchr(path, '.') - path), size = strlen(extension) + 1;
    if (strcasecmp(path + stem, extension) == 0)
        return tk_keep_text(arena, path);
    char *result = tk_arena_allocate(arena, stem + size, 1);
    if (!result)
        return NULL;
    memcpy(result, path, stem);
    for (size_t i = 0; extension[i]; i++)
        result[stem + i] = (char)(i > 0 ? extension[i] - 'a' + 'A' : '.');
    if (access(result, F_OK) != 0)
        memcpy(result + stem, extension, size);
    return result;
}

static tkgcn_status read_elements(const char *fibres_path, bool needs_fibres, tkgcn_mesh *mesh)
{
    text_file elements = {"elements", add_element, .mesh = mesh},
              fibres = {"fibres", add_fibre, .mesh = mesh};
    TK_TRY(read_counted_rows(mesh->files[1], &elements));
    if (!elements.tagged)
        mesh->regions.size = 0;
    if (!needs_fibres && access(fibres_path, F_OK) != 0)
        return TKGCN_OK;
    mesh->files[2] = fibres_path;
    TK_TRY(read_rows(fibres_path, &fibres));
    if (fibres.count != elements.count)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%s holds %zu fibres, but %s holds %zu elements", fibres_path,
                       fibres.count, mesh->files[1], elements.count);
    return TKGCN_OK;
}

/* If .pts is named and both kinds of cell lie beside it, openCARP's count of the points decides. */
tkgcn_status tk_pts_read(const char *path, tkgcn_mesh *mesh)
{
    const char *named = strrchr(path, '.'), *fac = tk_path_with(path, ".fac", &mesh->arena);
    const char *elem = tk_path_with(path, ".elem", &mesh->arena),
               *lon = tk_path_with(path, ".lon", &mesh->arena);
    mesh->files[0] = tk_path_with(path, ".pts", &mesh->arena);
    if (mesh->arena.failed)
        return TKGCN_ERROR_MEMORY;
    text_file points = {"points", add_point, .mesh = mesh},
              triangles = {"triangles", add_triangle, .mesh = mesh};
    TK_TRY(read_counted_rows(mesh->files[0], &points));
    bool has_fac = access(fac, F_OK) == 0, has_elem = access(elem, F_OK) == 0;
    bool carp = tk_is_one_of(named, ".elem|.lon");
    if (tk_is_one_of(named, ".pts")) {
        carp = has_fac == has_elem ? points.has_lead : has_elem;
        if (has_fac && has_elem)
            tk_notice(&mesh->notices, "the cells come from %s; name %s to use that", carp ? elem : fac,
                      carp ? fac : elem);
    }
    mesh->files[1] = carp ? elem : fac;
    return carp ? read_elements(lon, tk_is_one_of(named, ".lon"), mesh) : read_counted_rows(fac, &triangles);
}

tkgcn_status tkgcn_nodes_read(const char *path, int32_t *nodes, size_t capacity, size_t *count)
{
    TK_REQUIRE(path);
    TK_REQUIRE(count);
    TK_FLOAT_SCOPE;
    TK_SCOPED_LIST(list);
    text_file file = {"nodes", add_node, .list = &list};
    TK_TRY(read_rows(path, &file));
    TK_TRY(check_count(path, &file, list.size / sizeof *nodes));
    *count = list.size / sizeof *nodes;
    if (!nodes && capacity == 0)
        return TKGCN_OK;
    TK_REQUIRE(nodes);
    if (capacity < *count)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "%s holds %zu nodes, but there is room for %zu", path, *count,
                       capacity);
    if (list.items)
        memcpy(nodes, list.items, list.size);
    return TKGCN_OK;
}
