/* ParaView's .pvd: a list of VTK files, one for each frame, with their times. */
#include "io/vtk.h"

#include "base/failure.h"
#include "base/number.h"
#include "io/batch.h"
#include "io/xml.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    double time;
    const char *path;
} entry;

typedef struct {
    const char *path;
    tk_arena *arena; /* for the entries' paths */
    tk_list entries;
    size_t timed_count;
    char time_unit[TK_UNIT_SIZE];
    bool dated;
} collection;

static size_t folder_length(const char *path)
{
    return strrchr(path, '/') ? (size_t)(strrchr(path, '/') + 1 - path) : 0;
}

static tkgcn_status add_entry(const tk_xml_event *tag, collection *pvd)
{
    const char *name = tk_xml_attribute(tag, "file"), *time = tk_xml_attribute(tag, "timestep");
    size_t folder = *name == '/' ? 0 : folder_length(pvd->path), size = folder + strlen(name) + 1;
    char *path = tk_arena_allocate(pvd->arena, size, 1);
    if (!path)
        return TKGCN_ERROR_MEMORY;
    tk_format(path, size, "%.*s%s", (int)folder, pvd->path, name);
    for (char *slash = strchr(path + folder, '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '/';
    const tk_file_format *format = NULL;
    TK_TRY(tk_file_format_find(path, TK_READ_MESH, &format));
    if (format->read_mesh != tk_vtk_read_mesh)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "a frame is a .vtu, .vtp or .vtk file, not '%.200s'", name);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return TK_FAIL(TKGCN_ERROR_IO, "the frame %s is missing, or is no regular file", path);
    size_t count = pvd->entries.size / sizeof(entry);
    entry added = {(double)count, path};
    if (*time && !tk_is_number(time, &added.time))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the timestep '%.40s' is not a finite number", time);
    pvd->timed_count += *time != '\0';
    tk_list_add(&pvd->entries, &added, sizeof added);
    return tk_list_status(&pvd->entries);
}

static tkgcn_status take_event(const tk_xml_event *event, void *user)
{
    collection *pvd = user;
    if (event->name && strcmp(event->name, "Collection") == 0) {
        tk_format(pvd->time_unit, TK_UNIT_SIZE, "%s", tk_xml_attribute(event, "time_unit"));
        pvd->dated = strcmp(tk_xml_attribute(event, "epoch"), "1970-01-01") == 0;
    }
    return event->name && strcmp(event->name, "DataSet") == 0 ? add_entry(event, pvd) : TKGCN_OK;
}

static int compare_entries(const void *a, const void *b)
{
    return (((const entry *)a)->time > ((const entry *)b)->time) -
           (((const entry *)a)->time < ((const entry *)b)->time);
}

static void free_collection(collection *pvd)
{
    tk_list_free(&pvd->entries);
}

static tkgcn_status read_collection(collection *pvd)
{
    char *contents = NULL, *text = NULL;
    tkgcn_status status = tk_read_text(pvd->path, &contents, &text);
    if (status == TKGCN_OK)
        status = tk_xml_parse(text, strlen(text), take_event, pvd);
    tk_free(contents);
    TK_TRY(status);
    entry *entries = pvd->entries.items;
    size_t count = pvd->entries.size / sizeof *entries;
    if (count == 0 || (pvd->timed_count > 0 && pvd->timed_count < count))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the collection lists %zu frames, %zu of them with a timestep",
                       count, pvd->timed_count);
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < count; i++)
        if (entries[i].time == entries[i - 1].time)
            return TK_FAIL(
                TKGCN_ERROR_FORMAT,
                "several files have the time %g; if they are parts, apply ParaView's Merge Blocks filter",
                entries[i].time);
    return TKGCN_OK;
}

tkgcn_status tk_pvd_read_mesh(const char *path, tkgcn_mesh *mesh)
{
    collection pvd __attribute__((cleanup(free_collection))) = {path, .arena = &mesh->arena};
    TK_TRY(read_collection(&pvd));
    mesh->files[1] = ((const entry *)pvd.entries.items)->path;
    return tk_vtk_read_mesh(mesh->files[1], mesh);
}

tkgcn_status tk_pvd_open(tkgcn_series *series)
{
    collection pvd __attribute__((cleanup(free_collection))) = {series->path, .arena = &series->arena};
    TK_TRY(read_collection(&pvd));
    const entry *entries = pvd.entries.items;
    size_t count = series->shape[0] = pvd.entries.size / sizeof *entries;
    double *times = tk_arena_allocate(&series->arena, count, sizeof *times);
    series->frame_files = tk_arena_allocate(&series->arena, count, sizeof *series->frame_files);
    if (series->arena.failed)
        return TKGCN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        times[i] = entries[i].time, series->frame_files[i] = entries[i].path;
    memcpy(series->labels.time_unit, pvd.time_unit, TK_UNIT_SIZE);
    series->labels.dated = pvd.dated;
    if (pvd.timed_count > 0)
        TK_TRY(tk_series_take_times(series, times));
    return tk_vtk_open(series);
}

/* Without a step, the frames are counted. */
static void print_index(tk_list *text, const tkgcn_writer *writer, const char *folder)
{
    const tk_labels *labels = &writer->labels;
    tk_list_print(
        text,
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection time_unit=\"");
    tk_xml_print(text, labels->time_unit);
    tk_list_print(text, "\"%s>\n", labels->dated ? " epoch=\"1970-01-01\"" : "");
    for (size_t frame = 0; frame < writer->shape[0]; frame++) {
        tk_list_print(text, "<DataSet timestep=\"%.15g\" part=\"0\" file=\"",
                      labels->time_step > 0 ? labels->start_time + (double)frame * labels->time_step
                                            : (double)frame);
        tk_xml_print(text, folder);
        tk_list_print(text, "/%06zu.vtu\"/>\n", frame);
    }
    tk_list_print(text, "</Collection>\n</VTKFile>\n");
}

static tkgcn_status write_files(const tkgcn_writer *writer, const char *path, const char *folder)
{
    TK_SCOPED_BATCH(batch);
    TK_SCOPED_LIST(geometry);
    TK_SCOPED_LIST(text);
    TK_SCOPED_LIST(name);
    tk_vtk_print_geometry(&geometry, writer->mesh, false);
    for (size_t frame = 0; frame < writer->shape[0]; frame++, text.size = name.size = 0) {
        tk_vtk_print_file(&text, writer->mesh, false, &geometry, writer, frame);
        tk_list_print(&name, "%s/%06zu.vtu%c", folder, frame, '\0');
        TK_TRY(tk_list_status(&name));
        TK_TRY(tk_batch_add(&batch, name.items, &text));
    }
    print_index(&text, writer, folder + folder_length(folder));
    TK_TRY(tk_batch_add(&batch, path, &text));
    return tk_batch_commit(&batch);
}

/* The frames of NAME.pvd go in the folder NAME_frames. */
tkgcn_status tk_pvd_write(const tkgcn_writer *writer, const char *path)
{
    if (!writer->mesh || writer->mesh->points.size == 0)
        return TK_FAIL(TKGCN_ERROR_STATE, "a .pvd collection needs a mesh with coordinates");
    TK_SCOPED_LIST(name);
    tk_list_print(&name, "%.*s_frames%c", (int)(strrchr(path, '.') - path), path, '\0');
    TK_TRY(tk_list_status(&name));
    char *folder = name.items;
    tk_clean_text(folder + folder_length(folder));
    for (char *slash = strchr(folder + folder_length(folder), '\\'); slash; slash = strchr(slash, '\\'))
        *slash = '_';
    bool made = mkdir(folder, 0777) == 0;
    if (!made && errno != EEXIST)
        return TK_FAIL(TKGCN_ERROR_IO, "cannot create %s: %m", folder);
    tkgcn_status status = write_files(writer, path, folder);
    if (status != TKGCN_OK && made)
        rmdir(folder);
    return status;
}
