/* A network in CSV: an adjacency matrix or a list of edges, and perhaps a file of coordinates. */
#include "io/formats.h"

#include "base/failure.h"
#include "io/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_IDENTIFIERS = 4, /* the columns of the coordinates that are searched for the nodes' names */
    SPARSEST = 16,        /* nodes per edge, past which their numbers must be identifiers */
};

static const char source_names[] =
    "from|source|src|u|i|start|origin|node1|node_1|node_a|from_node|from_id|source_id";
static const char target_names[] =
    "to|target|dst|v|j|end|destination|node2|node_2|node_b|to_node|to_id|target_id";
static const char weight_names[] = "weight|weights|w|value|strength";

/* The file of coordinates. */
typedef struct {
    tk_table table;
    size_t first, axes[3]; /* an axis that is left out has the column SIZE_MAX */
} places;

typedef struct {
    const char *name;
    int32_t node;
} named_node;

/* Where an edge list has what. */
typedef struct {
    size_t first, ends[2], weight;
} edge_columns;

/* The first row that has a name of each list. */
static size_t find_row_naming(const tk_table *table, const char *some, const char *others)
{
    for (size_t i = 0; i < tk_table_row_count(table); i++)
        if (tk_table_find(table, tk_table_row(table, i), some) != SIZE_MAX &&
            tk_table_find(table, tk_table_row(table, i), others) != SIZE_MAX)
            return i;
    return SIZE_MAX;
}

static tkgcn_status read_number(const tk_table *table, const tk_row *row, size_t column, double *value)
{
    const char *cell = tk_table_cell(table, row, column);
    return tk_table_value(table, cell, value) == TK_CELL_IS_NUMBER && isfinite(*value)
               ? TKGCN_OK
               : tk_table_refuse(row, column, cell, "a finite number");
}

static tkgcn_status find_axes(places *file)
{
    static const char *const names[] = {"x|longitude|lon|lng|long", "y|latitude|lat", "z"};
    size_t header = find_row_naming(&file->table, names[0], names[1]);
    tk_body body = {.first = header + 1};
    if (header == SIZE_MAX)
        TK_TRY(tk_table_find_body(&file->table, &body));
    if (header == SIZE_MAX && (body.header || body.width < 2 || body.width > 3))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "name the columns x, y and z, or longitude and latitude");
    file->first = body.first;
    for (size_t axis = 0; axis < 3; axis++)
        file->axes[axis] = header != SIZE_MAX
                               ? tk_table_find(&file->table, tk_table_row(&file->table, header), names[axis])
                               : (axis < body.width ? axis : SIZE_MAX);
    return TKGCN_OK;
}

static tkgcn_status read_places(places *file, tkgcn_mesh *mesh)
{
    mesh->files[1] = tk_keep_text(&mesh->arena, mesh->coordinates);
    TK_TRY(tk_table_read(mesh->coordinates, &file->table));
    tk_table_drop_empty_rows(&file->table);
    TK_TRY(find_axes(file));
    for (size_t i = file->first; i < tk_table_row_count(&file->table); i++) {
        double point[3] = {0};
        for (size_t axis = 0; axis < 3 && file->axes[axis] != SIZE_MAX; axis++)
            TK_TRY(read_number(&file->table, tk_table_row(&file->table, i), file->axes[axis], &point[axis]));
        tk_mesh_add_point(mesh, point);
    }
    return mesh->node_count > 0 ? TKGCN_OK : TK_FAIL(TKGCN_ERROR_FORMAT, "the file holds no coordinates");
}

static void add_edge(tkgcn_mesh *mesh, const int32_t ends[2], double weight)
{
    tk_mesh_add_cell(mesh, (tk_cell){TK_CELL_LINE, 2, ends});
    tk_list_add(&mesh->weights, &weight, sizeof weight);
}

/* Narrows the body to a square matrix, if it is one. A first row of identifiers shows by the shape, or by a
 * corner that is no number and a first column that repeats it. */
static bool find_matrix(const tk_table *table, tk_body *body, size_t *first_column)
{
    size_t rows = tk_table_row_count(table) - body->first;
    const tk_row *top = tk_table_row(table, body->first);
    double value = 0;
    if (body->header) {
        *first_column = body->width == rows + 1;
        return body->width == rows + *first_column;
    }
    const char *name = tk_table_cell(table, top, 0);
    bool labelled =
        rows == body->width && rows > 1 && tk_table_value(table, name, &value) != TK_CELL_IS_NUMBER;
    for (size_t i = 1; labelled && i < rows; i++) {
        const char *previous = name;
        name = tk_next_cell(name);
        labelled =
            *name && strcmp(name, previous) != 0 && strcmp(name, tk_table_cell(table, top + i, 0)) == 0;
    }
    *first_column = labelled;
    if (labelled || (rows == body->width + 1 && body->width > 3))
        body->header = top, body->first++, rows--;
    return body->width == rows + *first_column;
}

static tkgcn_status read_matrix(const tk_table *table, tk_body body, size_t first_column, tkgcn_mesh *mesh)
{
    size_t count = body.width - first_column;
    if (mesh->coordinates && mesh->node_count != count)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the matrix has %zu nodes, but %s has %zu", count,
                       mesh->coordinates, mesh->node_count);
    mesh->node_count = count;
    for (size_t from = 0; from < count; from++) {
        const tk_row *row = tk_table_row(table, body.first + from);
        const char *cell = tk_table_cell(table, row, first_column);
        for (size_t to = 0; to < count; to++, cell = tk_next_cell(cell)) {
            double weight = 0;
            if (tk_table_value(table, cell, &weight) == TK_CELL_IS_TEXT || weight < 0 || isinf(weight))
                return tk_table_refuse(row, first_column + to, cell, "a finite weight of 0 or more");
            if (weight > 0 && from != to)
                add_edge(mesh, (int32_t[]){(int32_t)from, (int32_t)to}, weight);
        }
    }
    return TKGCN_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const named_node *)a)->name, ((const named_node *)b)->name);
}

/* Looks both ends of every edge up in one column of the coordinates. False if some end is not there once. */
static bool look_up_ends(const tk_table *table, edge_columns list, const places *file, size_t column,
                         named_node *names, int32_t *ends)
{
    size_t count = tk_table_row_count(&file->table) - file->first;
    for (size_t node = 0; node < count; node++)
        names[node] =
            (named_node){tk_table_cell(&file->table, tk_table_row(&file->table, file->first + node), column),
                         (int32_t)node};
    qsort(names, count, sizeof *names, compare_names);
    for (size_t node = 1; node < count; node++)
        if (compare_names(names + node - 1, names + node) == 0)
            return false;
    for (size_t i = 0; i < 2 * (tk_table_row_count(table) - list.first); i++) {
        named_node key = {tk_table_cell(table, tk_table_row(table, list.first + i / 2), list.ends[i % 2]), 0};
        const named_node *found = bsearch(&key, names, count, sizeof *names, compare_names);
        if (!found)
            return false;
        ends[i] = found->node;
    }
    return true;
}

static tkgcn_status number_ends(const tk_table *table, edge_columns list, tkgcn_mesh *mesh, int32_t *ends)
{
    size_t length = 2 * (tk_table_row_count(table) - list.first);
    size_t most = mesh->coordinates ? mesh->node_count : tk_min(SPARSEST * length + 1000, INT32_MAX - 2);
    int32_t low = INT32_MAX, high = 0;
    for (size_t i = 0; i < length; i++) {
        const tk_row *row = tk_table_row(table, list.first + i / 2);
        const char *cell = tk_table_cell(table, row, list.ends[i % 2]);
        double node = 0;
        if (tk_table_value(table, cell, &node) != TK_CELL_IS_NUMBER || !tk_is_whole(node, 0, (double)most))
            return tk_table_refuse(
                row, list.ends[i % 2], cell,
                mesh->coordinates
                    ? "the number of a row of the coordinates, and no column there names all nodes"
                    : "a node's number, counted from 0; to use identifiers, list them in the "
                      "series' order in a file of coordinates");
        ends[i] = (int32_t)node;
        low = ends[i] < low ? ends[i] : low, high = ends[i] > high ? ends[i] : high;
    }
    int32_t base = mesh->coordinates ? (size_t)high == mesh->node_count : low > 0;
    if (low < base)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the edges name nodes 0 to %d, but %s has %zu", high,
                       mesh->coordinates, mesh->node_count);
    if (base)
        tk_notice(&mesh->notices,
                  "no edge names node 0, so the nodes are taken to count from 1; if they count "
                  "from 0, add an edge from 0 to 0");
    for (size_t i = 0; i < length; i++)
        ends[i] -= base;
    mesh->node_count = mesh->coordinates ? mesh->node_count : (size_t)(high + 1 - base);
    return TKGCN_OK;
}

static tkgcn_status read_edges(const tk_table *table, edge_columns list, const places *file, tkgcn_mesh *mesh)
{
    size_t count = tk_table_row_count(table) - list.first;
    if (count == 0)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file holds a header, but no edges");
    TK_SCOPED_ARENA(scratch);
    int32_t *ends = tk_arena_allocate(&scratch, count, 2 * sizeof *ends);
    named_node *names = tk_arena_allocate(&scratch, mesh->node_count, sizeof *names);
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    bool named = false;
    for (size_t column = 0; mesh->coordinates && column < MOST_IDENTIFIERS && !named; column++)
        named = column != file->axes[0] && column != file->axes[1] && column != file->axes[2] &&
                look_up_ends(table, list, file, column, names, ends);
    if (!named)
        TK_TRY(number_ends(table, list, mesh, ends));
    for (size_t i = 0; i < count; i++) {
        const tk_row *row = tk_table_row(table, list.first + i);
        double weight = 1;
        if (list.weight != SIZE_MAX)
            TK_TRY(read_number(table, row, list.weight, &weight));
        if (weight < 0)
            return tk_table_refuse(row, list.weight, tk_table_cell(table, row, list.weight),
                                   "a weight of 0 or more");
        add_edge(mesh, ends + 2 * i, weight);
    }
    return TKGCN_OK;
}

static edge_columns named_columns(const tk_table *table, size_t header, tkgcn_mesh *mesh)
{
    const tk_row *row = tk_table_row(table, header);
    edge_columns list = {header + 1,
                         {tk_table_find(table, row, source_names), tk_table_find(table, row, target_names)},
                         tk_table_find(table, row, weight_names)};
    if (list.weight == SIZE_MAX && row->extent == 3 && list.ends[0] + list.ends[1] == 1) {
        list.weight = 2;
        tk_notice(&mesh->notices,
                  "the column '%.40s' is taken for the weight, which is larger for a closer tie",
                  tk_table_cell(table, row, 2));
    } else if (list.weight == SIZE_MAX && row->extent > 2)
        tk_notice(&mesh->notices, "no column is named weight, so every edge weighs 1");
    return list;
}

/* Two or three rows of as many numbers could be either. Edges name whole numbers, and are seldom symmetric.
 */
static bool could_be_edges(const tk_table *table, tk_body body)
{
    double values[3][3] = {{0}};
    bool whole = true, symmetric = true;
    for (size_t i = 0; i < body.width; i++)
        for (size_t j = 0; j < body.width; j++) {
            tk_table_value(table, tk_table_cell(table, tk_table_row(table, body.first + i), j),
                           &values[i][j]);
            whole &= j == 2 || tk_is_whole(values[i][j], 0, INT32_MAX);
            symmetric &= j > i || values[i][j] == values[j][i];
        }
    return whole && !symmetric;
}

static tkgcn_status read_network(const char *path, places *file, tkgcn_mesh *mesh)
{
    if (mesh->coordinates)
        TK_TRY(tk_name_file(read_places(file, mesh), mesh->coordinates));
    TK_SCOPED_TABLE(table);
    TK_TRY(tk_table_read(path, &table));
    tk_table_drop_empty_rows(&table);
    size_t header = find_row_naming(&table, source_names, target_names), first_column = 0;
    if (header != SIZE_MAX)
        return read_edges(&table, named_columns(&table, header, mesh), file, mesh);
    tk_body body;
    TK_TRY(tk_table_find_body(&table, &body));
    size_t rows = tk_table_row_count(&table) - body.first;
    edge_columns list = {body.first, {0, 1}, body.width == 3 ? 2 : SIZE_MAX};
    if (find_matrix(&table, &body, &first_column)) {
        if (body.width <= 3 && first_column == 0 && could_be_edges(&table, body))
            return TK_FAIL(
                TKGCN_ERROR_FORMAT,
                "%zu rows of %zu numbers could be a matrix or edges; list the edges under the header "
                "from,to,weight",
                rows, rows);
        return read_matrix(&table, body, first_column, mesh);
    }
    if (body.width == 2 || body.width == 3)
        return read_edges(&table, list, file, mesh);
    return TK_FAIL(
        TKGCN_ERROR_FORMAT,
        "%zu rows of %zu columns are neither a square adjacency matrix nor edges as from,to,weight", rows,
        body.width);
}

tkgcn_status tk_csv_read_mesh(const char *path, tkgcn_mesh *mesh)
{
    places file = {0};
    tkgcn_status status = read_network(path, &file, mesh);
    tk_table_free(&file.table);
    return status;
}

/* A series can be square too, but its diagonal is not all the same. */
bool tk_csv_looks_like_network(const char *path)
{
    TK_SCOPED_TABLE(table);
    tk_body body;
    if (tk_table_read(path, &table) != TKGCN_OK)
        return false;
    tk_table_drop_empty_rows(&table);
    if (find_row_naming(&table, source_names, target_names) != SIZE_MAX)
        return true;
    if (tk_table_find_body(&table, &body) != TKGCN_OK)
        return false;
    size_t first_column = 0;
    bool square = find_matrix(&table, &body, &first_column);
    bool fits = square || (!body.header && (body.width == 2 || body.width == 3));
    for (size_t i = 0; fits && body.first + i < tk_table_row_count(&table); i++) {
        const tk_row *row = tk_table_row(&table, body.first + i);
        double node = 0;
        if (square)
            fits = strcmp(tk_table_cell(&table, row, first_column + i),
                          tk_table_cell(&table, row - i, first_column)) == 0;
        for (size_t end = 0; !square && end < 2; end++)
            fits &= tk_is_number(tk_table_cell(&table, row, end), &node) && tk_is_whole(node, 0, INT32_MAX);
    }
    return fits;
}
