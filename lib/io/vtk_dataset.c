/* Makes a mesh or a frame of the arrays in a VTK file. Its pieces follow each other and are not merged. */
#include "io/vtk.h"

#include "base/failure.h"
#include "base/number.h"

#include <string.h>
#include <strings.h>

static void close_file(tk_vtk_file *file)
{
    tk_free(file->contents);
    tk_list_free(&file->arrays);
    tk_list_free(&file->pieces);
    tk_arena_free(&file->arena);
}

static size_t piece_count(const tk_vtk_file *file)
{
    return file->pieces.size / sizeof(tk_vtk_piece);
}

static tkgcn_status open_file(const char *path, tk_vtk_file *file)
{
    char *start = NULL;
    size_t size = 0;
    TK_TRY(tk_read_contents(path, &file->contents, &start, &size));
    file->start = start, file->end = start + size, file->allowance = size * TK_MOST_INFLATION;
    start += strspn(start, " \t\r\n");
    file->legacy = *start == '#' && strncasecmp(start + strspn(start, "# \t"), "vtk", 3) == 0;
    if (!file->legacy && *start != '<')
        return TK_FAIL(TKGCN_ERROR_FORMAT, "a VTK file starts with '# vtk DataFile Version', or is XML");
    TK_TRY(file->legacy ? tk_vtk_parse_legacy(file) : tk_vtk_parse_xml(file));
    return piece_count(file) > 0 ? TKGCN_OK : TK_FAIL(TKGCN_ERROR_FORMAT, "the file holds no Piece");
}

static const tk_vtk_array *array_of(const tk_vtk_file *file, const tk_vtk_piece *piece, size_t index)
{
    return (const tk_vtk_array *)file->arrays.items + piece->first_array + index;
}

/* `names` is as for tk_is_one_of(). */
static const tk_vtk_array *find(const tk_vtk_file *file, const tk_vtk_piece *piece, tk_vtk_section section,
                                const char *names)
{
    for (size_t i = 0; i < piece->array_count; i++)
        if (array_of(file, piece, i)->section == section &&
            tk_is_one_of(array_of(file, piece, i)->name, names))
            return array_of(file, piece, i);
    return NULL;
}

/* The cells of one kind in one piece, while they are added to a mesh. */
typedef struct {
    tk_vtk_file *file;
    const tk_vtk_piece *piece;
    tk_vtk_section section;
    tk_arena *arena;
} group;

static tkgcn_status decode_named(group cells, const char *name, size_t length, double **values)
{
    const tk_vtk_array *array = find(cells.file, cells.piece, cells.section, name);
    return array ? tk_vtk_decode(cells.file, array, length, cells.arena, values)
                 : TK_FAIL(TKGCN_ERROR_FORMAT, "the array '%s' is missing", name);
}

/* Turns a list in which each cell starts with its count into the nodes alone, and where each cell's end. */
static tkgcn_status separate_counts(group cells, size_t length, double **nodes, double **ends)
{
    size_t count = cells.piece->counts[cells.section], from = 0, to = 0;
    TK_TRY(decode_named(cells, "counted", length, nodes));
    *ends = tk_arena_allocate(cells.arena, tk_min(count, length), sizeof **ends);
    for (size_t cell = 0; *ends && cell < count; cell++) {
        if (from == length || !tk_is_whole((*nodes)[from], 0, (double)(length - from - 1)))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "cell %zu runs past the %zu numbers of the cells", cell,
                           length);
        for (size_t left = (size_t)(*nodes)[from++]; left > 0; left--)
            (*nodes)[to++] = (*nodes)[from++];
        (*ends)[cell] = (double)to;
    }
    if (*ends && from < length)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%zu cells use only %zu of their %zu numbers", count, from,
                       length);
    return *ends ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

static tkgcn_status decode_cells(group cells, double **nodes, double **ends)
{
    const tk_vtk_array *counted =
        cells.file->legacy ? find(cells.file, cells.piece, cells.section, "counted") : NULL;
    if (counted)
        return separate_counts(cells, counted->stated_length, nodes, ends);
    size_t count = cells.piece->counts[cells.section];
    TK_TRY(decode_named(cells, "offsets", count + cells.file->legacy, ends));
    if (cells.file->legacy && *(*ends)++ != 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the offsets of the cells do not start at 0");
    for (size_t cell = 0; cell < count; cell++)
        if (!tk_is_whole((*ends)[cell], cell > 0 ? (*ends)[cell - 1] : 0, 0x1p53))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "the offset of cell %zu is %g, but offsets must rise", cell,
                           (*ends)[cell]);
    return decode_named(cells, "connectivity", (size_t)(*ends)[count - 1], nodes);
}

static tk_cell_type type_in(tk_vtk_section section, size_t corner_count)
{
    if (section == TK_VTK_POLYGONS)
        return tk_polygon_type(corner_count);
    if (section == TK_VTK_LINES)
        return corner_count == 2 ? TK_CELL_LINE : TK_CELL_POLYLINE;
    return section == TK_VTK_STRIPS ? TK_CELL_STRIP : TK_CELL_VERTICES;
}

/* The piece's points are the last that the mesh has. */
static tkgcn_status add_cells(group cells, tkgcn_mesh *mesh)
{
    size_t count = cells.piece->counts[cells.section], point_count = cells.piece->counts[TK_VTK_POINTS];
    double *numbers = NULL, *ends = NULL, *types = NULL;
    TK_TRY(decode_cells(cells, &numbers, &ends));
    if (cells.section == TK_VTK_CELLS)
        TK_TRY(decode_named(cells, "types", count, &types));
    int32_t *nodes = tk_arena_allocate(cells.arena, (size_t)ends[count - 1], sizeof *nodes);
    for (size_t cell = 0, start = 0; nodes && cell < count; start = (size_t)ends[cell++]) {
        size_t end = (size_t)ends[cell];
        for (size_t i = start; i < end; i++) {
            if (!tk_is_whole(numbers[i], 0, (double)point_count - 1))
                return TK_FAIL(TKGCN_ERROR_FORMAT,
                               "cell %zu names node %g, but there are %zu, counted from 0",
                               tk_mesh_cell_count(mesh), numbers[i], point_count);
            nodes[i] = (int32_t)(mesh->node_count - point_count + (size_t)numbers[i]);
        }
        if (types && !tk_is_whole(types[cell], 0, UINT8_MAX))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "cell %zu has the type %g, which VTK lacks", cell,
                           types[cell]);
        tk_cell_type type = types ? (tk_cell_type)types[cell] : type_in(cells.section, end - start);
        tk_mesh_add_cell(mesh, (tk_cell){type, end - start, nodes + start});
    }
    return nodes ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

/* Adds the first `width` components of the cell data with one of these names, if there are such. */
static tkgcn_status add_cell_data(group cells, size_t count, const char *names, size_t width, bool whole,
                                  tk_list *list)
{
    const tk_vtk_array *array = find(cells.file, cells.piece, TK_VTK_CELL_DATA, names);
    if (!array || array->component_count < width || array->type.size == 0)
        return TKGCN_OK;
    double *values = NULL;
    TK_TRY(tk_vtk_decode(cells.file, array, tk_product(count, array->component_count), cells.arena, &values));
    for (size_t cell = 0; cell < count; cell++) {
        const double *value = values + cell * array->component_count;
        if (!whole)
            tk_list_add(list, value, width * sizeof *value);
        else if (tk_is_whole(*value, INT32_MIN, INT32_MAX))
            tk_list_add(list, &(int32_t){(int32_t)*value}, sizeof(int32_t));
    }
    return TKGCN_OK;
}

static tkgcn_status add_piece(tk_vtk_file *file, const tk_vtk_piece *piece, tkgcn_mesh *mesh)
{
    TK_SCOPED_ARENA(scratch);
    group cells = {file, piece, TK_VTK_POINTS, &scratch};
    size_t point_count = piece->counts[TK_VTK_POINTS], before = tk_mesh_cell_count(mesh);
    double *points = NULL;
    if (point_count > 0)
        TK_TRY(decode_named(cells, "Points", 3 * point_count, &points));
    tk_list_add(&mesh->points, points, 3 * point_count * sizeof *points);
    mesh->node_count += point_count;
    for (cells.section = 0; cells.section <= TK_VTK_CELLS; cells.section++)
        if (piece->counts[cells.section] > 0)
            TK_TRY(add_cells(cells, mesh));
    TK_TRY(tk_list_status(&mesh->types));
    size_t count = tk_mesh_cell_count(mesh) - before;
    TK_TRY(add_cell_data(cells, count, "fiber|fibers|fibre|fibres", 3, false, &mesh->fibres));
    TK_TRY(add_cell_data(cells, count, "elemTag|region", 1, true, &mesh->regions));
    return add_cell_data(cells, count, "weight", 1, false, &mesh->weights);
}

static void drop_if_partial(tkgcn_mesh *mesh, tk_list *list, size_t cell_size, const char *noun)
{
    if (list->size > 0 && list->size != cell_size * tk_mesh_cell_count(mesh)) {
        tk_notice(&mesh->notices, "only some cells have valid %s, so all are left out", noun);
        list->size = 0;
    }
}

static tkgcn_status read_mesh(const char *path, tkgcn_mesh *mesh)
{
    tk_vtk_file file __attribute__((cleanup(close_file))) = {0};
    TK_TRY(open_file(path, &file));
    for (size_t i = 0; i < piece_count(&file); i++)
        TK_TRY(add_piece(&file, (const tk_vtk_piece *)file.pieces.items + i, mesh));
    if (piece_count(&file) > 1)
        tk_notice(&mesh->notices, "the file has %zu pieces, and the nodes where they meet are not merged",
                  piece_count(&file));
    for (size_t i = 0; mesh->weights.size > 0 && i < tk_mesh_cell_count(mesh); i++)
        if (((const uint8_t *)mesh->types.items)[i] != TK_CELL_LINE)
            mesh->weights.size = 0;
    drop_if_partial(mesh, &mesh->fibres, 3 * sizeof(double), "fibres");
    drop_if_partial(mesh, &mesh->regions, sizeof(int32_t), "regions");
    drop_if_partial(mesh, &mesh->weights, sizeof(double), "weights");
    return TKGCN_OK;
}

tkgcn_status tk_vtk_read_mesh(const char *path, tkgcn_mesh *mesh)
{
    return tk_name_file(read_mesh(path, mesh), path);
}

/* Finds the field of that name or, if it is NULL, the only one or the active one. */
static tkgcn_status find_field(const tk_vtk_file *file, const tk_vtk_piece *piece, const char *name,
                               tk_notices *notices, const tk_vtk_array **field)
{
    char known[TK_NOTICE_SIZE / 2] = "";
    size_t count = 0;
    const tk_vtk_array *any = NULL;
    *field = NULL;
    for (size_t i = 0; i < piece->array_count; i++) {
        const tk_vtk_array *array = array_of(file, piece, i);
        if (array->section != TK_VTK_POINT_DATA || array->type.size == 0 || array->component_count == 0)
            continue;
        tk_format(known + strlen(known), sizeof known - strlen(known), "%s'%s'", count++ ? ", " : "",
                  array->name);
        any = array;
        if (!*field && (name ? strcmp(name, array->name) == 0 : array->active))
            *field = array;
    }
    *field = !name && count == 1 ? any : *field;
    if (!*field && count == 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT,
                       "there is no point field; ParaView's Cell Data to Point Data makes one");
    if (!*field)
        return name ? TK_FAIL(TKGCN_ERROR_FORMAT, "there is no point field '%.60s', only %s", name, known)
                    : TK_FAIL(TKGCN_ERROR_FORMAT, "name one of the point fields: %s", known);
    if (!name && count > 1)
        tk_notice(notices, "the active field '%.60s' is read; the point fields are %s", (*field)->name,
                  known);
    return TKGCN_OK;
}

/* Counts the nodes and checks the field. Its values go to `frame`, unless that is NULL. */
static tkgcn_status read_field(tk_vtk_file *file, const tkgcn_series *series, size_t *node_count,
                               float *frame)
{
    const tk_vtk_piece *pieces = file->pieces.items;
    *node_count = 0;
    for (size_t i = 0; i < piece_count(file); i++)
        *node_count += tk_min(pieces[i].counts[TK_VTK_POINTS], INT32_MAX);
    if (*node_count == 0 || (frame && *node_count != series->shape[1]))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "it has %zu nodes, but every frame must have those of the first",
                       *node_count);
    for (size_t i = 0; i < piece_count(file); i++) {
        TK_SCOPED_ARENA(scratch);
        const tk_vtk_array *field = NULL;
        double *values = NULL;
        size_t length = tk_product(pieces[i].counts[TK_VTK_POINTS], series->shape[2]);
        if (length == 0)
            continue;
        if (pieces[i].counts[TK_VTK_POINTS] >= INT32_MAX)
            return TK_FAIL(TKGCN_ERROR_FORMAT, "the limit is %d nodes", INT32_MAX - 1);
        TK_TRY(find_field(file, pieces + i, series->field, NULL, &field));
        TK_TRY(tk_vtk_decode(file, field, length, &scratch, &values));
        for (size_t j = 0; frame && j < length; j++)
            *frame++ = (float)values[j];
    }
    return TKGCN_OK;
}

static tkgcn_status describe_frame(const char *path, tkgcn_series *series)
{
    tk_vtk_file file __attribute__((cleanup(close_file))) = {0};
    const tk_vtk_array *field = NULL;
    TK_TRY(open_file(path, &file));
    TK_TRY(find_field(&file, file.pieces.items, series->field, &series->notices, &field));
    series->field = tk_keep_text(&series->arena, field->name);
    series->rank = field->component_count > 1 ? 3 : 2, series->shape[2] = field->component_count;
    const char *unit = field->unit + strspn(field->unit, " \t\r\n");
    tk_format(series->labels.unit, TK_UNIT_SIZE, "%.*s", (int)strcspn(unit, "\r\n"), unit);
    return series->field ? read_field(&file, series, &series->shape[1], NULL) : TKGCN_ERROR_MEMORY;
}

/* A file that no collection lists is a series of one frame. */
tkgcn_status tk_vtk_open(tkgcn_series *series)
{
    if (!series->frame_files)
        series->frame_files = &series->path;
    return tk_name_file(describe_frame(series->frame_files[0], series), series->frame_files[0]);
}

static tkgcn_status read_frame(const tkgcn_series *series, const char *path, float *frame)
{
    tk_vtk_file file __attribute__((cleanup(close_file))) = {0};
    TK_TRY(open_file(path, &file));
    return read_field(&file, series, &(size_t){0}, frame);
}

tkgcn_status tk_vtk_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = series->frame_files[first + i];
        TK_TRY(
            tk_name_file(read_frame(series, path, frames + i * series->shape[1] * series->shape[2]), path));
    }
    return TKGCN_OK;
}
