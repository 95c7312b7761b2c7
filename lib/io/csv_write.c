/* Writes a series, or the edges of a mesh, as CSV. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/number.h"
#include "io/batch.h"
#include "io/table.h"

#include <csv.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* An apostrophe keeps a spreadsheet from taking the name for a formula. */
static void print_name(tk_list *text, const char *name)
{
    TK_SCOPED_LIST(safe);
    const char *start = name + strspn(name, " \t\r\n");
    tk_list_print(&safe, "%s%s%c", *start && strchr("=+-@", *start) ? "'" : "", name, '\0');
    text->failed |= safe.failed;
    if (safe.failed)
        return;
    tk_clean_text(safe.items);
    size_t size = csv_write(NULL, 0, safe.items, safe.size - 1);
    char *quoted = tk_list_extend(text, size);
    if (quoted)
        csv_write(quoted, size, safe.items, safe.size - 1);
}

/* The first column is always a label, so that names which are numbers cannot be taken for a frame. */
static void print_header(tk_list *text, const tkgcn_writer *writer)
{
    const tk_labels *labels = &writer->labels;
    char label[2 * TK_UNIT_SIZE] = "time";
    if (*labels->time_unit && !labels->dated)
        tk_format(label, sizeof label, "time (%s)", labels->time_unit);
    print_name(text, labels->time_step > 0 ? label : "frame");
    const char *name =
        labels->name_count == writer->shape[1] && writer->rank == 2 ? labels->node_names : NULL;
    for (size_t i = 0; i < writer->shape[1] * writer->shape[2]; i++)
        if (name) {
            tk_list_add(text, ",", 1);
            print_name(text, name);
            name = tk_next_cell(name);
        } else if (writer->rank == 3)
            tk_list_print(text, ",node_%zu_channel_%zu", i / writer->shape[2], i % writer->shape[2]);
        else
            tk_list_print(text, ",node_%zu", i);
}

static void print_time(tk_list *text, const tk_labels *labels, size_t frame)
{
    double time =
        labels->time_step > 0 ? labels->start_time + (double)frame * labels->time_step : (double)frame;
    double whole = floor(time + 5e-7);
    struct tm date;
    if (labels->dated && labels->time_step > 0 && fabs(time) < 1e12 &&
        gmtime_r(&(time_t){(time_t)whole}, &date)) {
        tk_list_print(text, "\n%04d-%02d-%02d %02d:%02d:%02d", date.tm_year + 1900, date.tm_mon + 1,
                      date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec);
        if (time - whole >= 5e-7)
            tk_list_print(text, ".%06.0f", 1e6 * (time - whole));
    } else
        tk_list_print(text, "\n%.15g", time);
}

/* Seven digits where they read back as the same float, as they do for what a person typed; else nine. */
static void print_value(tk_list *text, float value)
{
    char cell[TK_REAL_TEXT_SIZE] = ",";
    double again = 0;
    size_t length = isnan(value) ? 1 : tk_format(cell, sizeof cell, ",%.7g", value);
    if (tk_is_number(cell + 1, &again) && (float)again != value)
        length = tk_format(cell, sizeof cell, ",%.9g", value);
    tk_list_add(text, cell, length);
}

tkgcn_status tk_csv_write_series(const tkgcn_writer *writer, const char *path)
{
    TK_SCOPED_LIST(text);
    print_header(&text, writer);
    const float *value = writer->fields[0].frames;
    for (size_t frame = 0; frame < writer->shape[0]; frame++) {
        print_time(&text, &writer->labels, frame);
        for (size_t i = 0; i < writer->shape[1] * writer->shape[2]; i++)
            print_value(&text, *value++);
    }
    tk_list_add(&text, "\n", 1);
    return tk_save(path, &text);
}

/* Loops on the first and the last node, where they have no edge, keep the number of nodes. */
static void print_edges(tk_list *text, const tkgcn_mesh *network)
{
    bool has_first = false, has_last = false;
    int32_t last = (int32_t)network->node_count - 1;
    tk_list_print(text, "from,to,weight\n");
    for (size_t i = 0; i < tk_mesh_cell_count(network); i++) {
        const int32_t *ends = tk_mesh_cell(network, i).nodes;
        has_first |= ends[0] == 0 || ends[1] == 0, has_last |= ends[0] == last || ends[1] == last;
        tk_list_print(text, "%d,%d,", ends[0], ends[1]);
        tk_list_print_reals(text, (const double *)network->weights.items + i, 1);
        tk_list_add(text, "\n", 1);
    }
    if (!has_first)
        tk_list_print(text, "0,0,0\n");
    if (!has_last)
        tk_list_print(text, "%d,%d,0\n", last, last);
}

tkgcn_status tk_csv_write_mesh(const tkgcn_mesh *mesh, const char *path)
{
    TK_SCOPED_LIST(text);
    tkgcn_graph *graph = NULL;
    tkgcn_mesh *network = NULL;
    TK_TRY(tkgcn_mesh_create_graph(mesh, &graph));
    tkgcn_status status = tk_mesh_create_from_edges(graph, &network);
    if (status == TKGCN_OK)
        print_edges(&text, network);
    tkgcn_mesh_release(network);
    tkgcn_graph_release(graph);
    return status == TKGCN_OK ? tk_save(path, &text) : status;
}
