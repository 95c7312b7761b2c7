/* Wavefront OBJ: the vertices (v), faces (f) and lines (l) of all objects, as one mesh. */
#include "io/formats.h"

#include "base/failure.h"
#include "io/batch.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *at;
    size_t line;
    tk_list nodes;                /* of the current cell */
    size_t highest, highest_line; /* a cell may come before its vertices */
} reader;

static const char separators[] = " \t\r\n#\\";

static bool pass_line_end(reader *obj)
{
    size_t length = strncmp(obj->at, "\r\n", 2) == 0 ? 2 : (*obj->at == '\r' || *obj->at == '\n');
    obj->at += length, obj->line += length > 0;
    return length > 0;
}

/* Moves to the next word of the statement, which a backslash continues. False if there is none. */
static bool find_word(reader *obj)
{
    for (obj->at += strspn(obj->at, " \t"); *obj->at == '\\'; obj->at += strspn(obj->at, " \t")) {
        obj->at++;
        pass_line_end(obj);
    }
    return !strchr(separators, *obj->at);
}

static tkgcn_status refuse_word(const reader *obj, const char *what)
{
    return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu: '%.*s' is not %s", obj->line,
                   (int)tk_min(strcspn(obj->at, separators), 40), obj->at, what);
}

/* A weight or a colour may follow the coordinates. */
static tkgcn_status read_vertex(reader *obj, tkgcn_mesh *mesh)
{
    double point[3];
    for (size_t axis = 0; axis < 3; axis++) {
        if (!find_word(obj))
            return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu: a vertex has 3 coordinates, not %zu", obj->line,
                           axis);
        const char *end = NULL;
        point[axis] = tk_scan_number(obj->at, &end);
        if (!strchr(separators, *end) || !isfinite(point[axis]))
            return refuse_word(obj, "a finite number");
        obj->at = end;
    }
    tk_mesh_add_point(mesh, point);
    return TKGCN_OK;
}

/* Vertices count from 1, or back from the latest. A slash starts a texture or a normal. */
static tkgcn_status read_cell(reader *obj, bool face, tkgcn_mesh *mesh)
{
    for (obj->nodes.size = 0; find_word(obj); obj->at += strcspn(obj->at, separators)) {
        const char *end = NULL;
        double number = tk_scan_number(obj->at, &end);
        double node = number < 0 ? (double)mesh->node_count + number : number - 1;
        if ((*end != '/' && !strchr(separators, *end)) || !tk_is_whole(node, 0, INT32_MAX))
            return refuse_word(obj, "the number of a vertex");
        if ((size_t)node >= obj->highest)
            obj->highest = (size_t)node + 1, obj->highest_line = obj->line;
        tk_list_add(&obj->nodes, &(int32_t){(int32_t)node}, sizeof(int32_t));
    }
    TK_TRY(tk_list_status(&obj->nodes));
    size_t count = obj->nodes.size / sizeof(int32_t);
    if (count < (face ? 3U : 2U))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu: %zu vertices are too few for a %s", obj->line, count,
                       face ? "face" : "line");
    tk_cell_type line = count == 2 ? TK_CELL_LINE : TK_CELL_POLYLINE;
    tk_mesh_add_cell(mesh, (tk_cell){face ? tk_polygon_type(count) : line, count, obj->nodes.items});
    return TKGCN_OK;
}

static tkgcn_status read_statements(reader *obj, tkgcn_mesh *mesh)
{
    do {
        int keyword = find_word(obj) && strchr(separators, obj->at[1]) ? *obj->at++ | 0x20 : 0;
        if (keyword == 'v')
            TK_TRY(read_vertex(obj, mesh));
        else if (keyword == 'f' || keyword == 'l')
            TK_TRY(read_cell(obj, keyword == 'f', mesh));
        obj->at += strcspn(obj->at, "\r\n");
    } while (pass_line_end(obj));
    if (obj->highest > mesh->node_count)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu names vertex %zu, but the file has %zu",
                       obj->highest_line, obj->highest, mesh->node_count);
    return TKGCN_OK;
}

tkgcn_status tk_obj_read(const char *path, tkgcn_mesh *mesh)
{
    char *contents = NULL, *text = NULL;
    tkgcn_status status = tk_read_text(path, &contents, &text);
    reader obj = {.at = text, .line = 1};
    if (status == TKGCN_OK)
        status = read_statements(&obj, mesh);
    tk_list_free(&obj.nodes);
    tk_free(contents);
    return status;
}

tkgcn_status tk_obj_write(const tkgcn_mesh *mesh, const char *path)
{
    TK_SCOPED_LIST(text);
    for (size_t node = 0; node < mesh->node_count; node++) {
        tk_list_add(&text, "v ", 2);
        tk_list_print_reals(&text, (const double *)mesh->points.items + 3 * node, 3);
        tk_list_add(&text, "\n", 1);
    }
    for (size_t i = 0; i < tk_mesh_cell_count(mesh); i++) {
        tk_cell cell = tk_mesh_cell(mesh, i);
        tk_list_add(&text, cell.type == TK_CELL_LINE ? "l" : "f", 1);
        for (size_t corner = 0; corner < cell.count; corner++)
            tk_list_print(&text, " %d", cell.nodes[corner] + 1);
        tk_list_add(&text, "\n", 1);
    }
    return tk_save(path, &text);
}
