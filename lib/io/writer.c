/* The writer handle, and the public functions that write series and meshes. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/file.h"
#include "base/float_state.h"
#include "base/number.h"
#include "io/table.h"

#include <math.h>
#include <string.h>

static size_t length_of(const tkgcn_writer *writer)
{
    return tk_product(tk_product(writer->shape[0], writer->shape[1]), writer->shape[2]);
}

tkgcn_status tkgcn_writer_create(const size_t *shape, size_t rank, tkgcn_writer **writer)
{
    TK_REQUIRE(writer);
    *writer = NULL;
    TK_REQUIRE(shape);
    if (rank != 2 && rank != 3)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "a series has 2 or 3 axes, not %zu", rank);
    tkgcn_writer created = {.rank = rank, .shape = {shape[0], shape[1], rank == 3 ? shape[2] : 1}};
    if (length_of(&created) == 0 || length_of(&created) > PTRDIFF_MAX / sizeof(float))
        return TK_FAIL(TKGCN_ERROR_SHAPE, "cannot write %zu frames x %zu nodes x %zu channels", shape[0],
                       shape[1], created.shape[2]);
    *writer = tk_duplicate(&created, 1, sizeof created);
    return *writer ? TKGCN_OK : TKGCN_ERROR_MEMORY;
}

void tkgcn_writer_release(tkgcn_writer *writer)
{
    if (writer)
        tk_arena_free(&writer->arena);
    tk_free(writer);
}

/* A failure leaves the writer's arena fit for use. */
static char *keep(tkgcn_writer *writer, const char *bytes, size_t size)
{
    char *kept = tk_arena_duplicate(&writer->arena, bytes, size, 1);
    writer->arena.failed = false;
    return kept;
}

tkgcn_status tkgcn_writer_add_field(tkgcn_writer *writer, const char *name, const float *frames,
                                    size_t length)
{
    TK_REQUIRE(writer);
    TK_REQUIRE(name);
    TK_REQUIRE(frames);
    if (length != length_of(writer))
        return TK_FAIL(TKGCN_ERROR_SHAPE, "cannot write %zu values as %zu frames x %zu nodes x %zu channels",
                       length, writer->shape[0], writer->shape[1], writer->shape[2]);
    if (!*name || writer->field_count == TK_MOST_WRITTEN_FIELDS)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "a writer takes up to %d fields, each with a name",
                       TK_MOST_WRITTEN_FIELDS);
    char *kept = keep(writer, name, strlen(name) + 1);
    if (!kept)
        return TKGCN_ERROR_MEMORY;
    tk_clean_text(kept);
    for (size_t i = 0; i < writer->field_count; i++)
        if (strcmp(writer->fields[i].name, kept) == 0)
            return TK_FAIL(TKGCN_ERROR_ARGUMENT, "there is a field named '%s' already", kept);
    writer->fields[writer->field_count].name = kept;
    writer->fields[writer->field_count++].frames = frames;
    return TKGCN_OK;
}

tkgcn_status tkgcn_writer_set_mesh(tkgcn_writer *writer, const tkgcn_mesh *mesh)
{
    TK_REQUIRE(writer);
    TK_REQUIRE(mesh);
    if (mesh->node_count != writer->shape[1])
        return TK_FAIL(TKGCN_ERROR_SHAPE, "the frames have %zu nodes, but the mesh has %zu", writer->shape[1],
                       mesh->node_count);
    writer->mesh = mesh;
    return TKGCN_OK;
}

tkgcn_status tkgcn_writer_set_time(tkgcn_writer *writer, double start, double step)
{
    TK_REQUIRE(writer);
    TK_FLOAT_SCOPE;
    if (!isfinite(start + step * (double)writer->shape[0]) || step < 0)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                       "times must be finite and rise, but start at %g with a step of %g", start, step);
    writer->labels.start_time = start, writer->labels.time_step = step;
    return TKGCN_OK;
}

tkgcn_status tkgcn_writer_set_units(tkgcn_writer *writer, const char *unit, const char *time_unit)
{
    TK_REQUIRE(writer);
    const char *given[] = {unit, time_unit};
    char *kept[] = {writer->labels.unit, writer->labels.time_unit};
    for (size_t i = 0; i < TK_COUNT(given); i++)
        if (given[i] && strlen(given[i]) >= TK_UNIT_SIZE)
            return TK_FAIL(TKGCN_ERROR_ARGUMENT, "the unit '%s' is longer than %d bytes", given[i],
                           TK_UNIT_SIZE - 1);
    for (size_t i = 0; i < TK_COUNT(given); i++)
        if (given[i])
            tk_clean_text(memcpy(kept[i], given[i], strlen(given[i]) + 1));
    writer->labels.dated &= !time_unit;
    return TKGCN_OK;
}

tkgcn_status tkgcn_writer_continue_series(tkgcn_writer *writer, const tkgcn_series *series, size_t first)
{
    TK_REQUIRE(writer);
    TK_REQUIRE(series);
    TK_FLOAT_SCOPE;
    tk_labels labels = series->labels;
    const char *end = labels.node_names;
    for (size_t i = 0; i < labels.name_count; i++)
        end = tk_next_cell(end);
    if (end && !(labels.node_names = keep(writer, labels.node_names, (size_t)(end - labels.node_names))))
        return TKGCN_ERROR_MEMORY;
    labels.start_time += (double)first * labels.time_step;
    TK_TRY(tkgcn_writer_set_time(writer, labels.start_time, labels.time_step));
    writer->labels = labels;
    return TKGCN_OK;
}

tkgcn_status tkgcn_writer_write(const tkgcn_writer *writer, const char *path)
{
    TK_REQUIRE(writer);
    TK_REQUIRE(path);
    TK_FLOAT_SCOPE;
    const tk_file_format *format = NULL;
    TK_TRY(tk_file_format_find(path, TK_WRITE_SERIES, &format));
    if (writer->field_count == 0)
        return TK_FAIL(TKGCN_ERROR_STATE, "there is no field to write to %s", path);
    if (writer->field_count > 1 && !format->has_fields)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "%s holds one field, not %zu; write .pvd", path,
                       writer->field_count);
    return tk_name_file(format->write_series(writer, path), path);
}

tkgcn_status tkgcn_series_check_name(const char *path)
{
    TK_REQUIRE(path);
    const tk_file_format *format = NULL;
    return tk_file_format_find(path, TK_WRITE_SERIES, &format);
}

tkgcn_status tkgcn_series_check_channels(const char *path, size_t channel_count)
{
    TK_REQUIRE(path);
    const tk_file_format *format = NULL;
    TK_TRY(tk_file_format_find(path, TK_WRITE_SERIES, &format));
    return format->check_channels ? tk_name_file(format->check_channels(channel_count), path) : TKGCN_OK;
}

tkgcn_status tkgcn_series_write(const char *path, const float *frames, size_t length, const size_t *shape,
                                size_t rank)
{
    tkgcn_writer *writer = NULL;
    TK_TRY(tkgcn_writer_create(shape, rank, &writer));
    tkgcn_status status = tkgcn_writer_add_field(writer, "value", frames, length);
    if (status == TKGCN_OK)
        status = tkgcn_writer_write(writer, path);
    tkgcn_writer_release(writer);
    return status;
}

tkgcn_status tkgcn_mesh_write(const tkgcn_mesh *mesh, const char *path)
{
    TK_REQUIRE(mesh);
    TK_REQUIRE(path);
    TK_FLOAT_SCOPE;
    const tk_file_format *format = NULL;
    TK_TRY(tk_file_format_find(path, TK_WRITE_MESH, &format));
    if (mesh->points.size == 0 && format->write_mesh != tk_csv_write_mesh)
        return TK_FAIL(TKGCN_ERROR_STATE, "%s needs coordinates, but the network has none", path);
    uint32_t used = 0;
    for (size_t i = 0; i < tk_mesh_cell_count(mesh); i++)
        used |= 1U << tk_mesh_cell(mesh, i).type;
    tkgcn_mesh *simple = NULL;
    if (used & ~format->cell_types && used != 1U << TK_CELL_LINE)
        TK_TRY(tk_mesh_simplify(mesh, format->cell_types & 1U << TK_CELL_TETRAHEDRON, &simple));
    tkgcn_status status = format->write_mesh(simple ? simple : mesh, path);
    tkgcn_mesh_release(simple);
    return tk_name_file(status, path);
}

tkgcn_status tkgcn_file_write(const char *path, const void *bytes, size_t size)
{
    TK_REQUIRE(path);
    TK_REQUIRE(bytes);
    return tk_file_replace(path, &(tk_bytes){bytes, size}, 1);
}
