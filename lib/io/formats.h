/* The table of file formats, and the handles that their readers fill. */
#pragma once

#include "io/binary.h"
#include "io/mesh.h"

#include <tkgcn/io.h>

enum { TK_UNIT_SIZE = 32, TK_MOST_WRITTEN_FIELDS = 16 };

typedef struct {
    const char *extension;
    tkgcn_file_kind kind; /* unknown if that depends on the contents */
    bool has_fields;      /* several, by name */
    tkgcn_status (*read_mesh)(const char *path, tkgcn_mesh *mesh);
    tkgcn_status (*open_series)(tkgcn_series *series);
    tkgcn_status (*read_frames)(const tkgcn_series *series, size_t first, size_t count, float *frames);
    tkgcn_status (*write_series)(const tkgcn_writer *writer, const char *path);
    tkgcn_status (*write_mesh)(const tkgcn_mesh *mesh, const char *path);
    uint32_t cell_types;                          /* a bit for each one that `write_mesh` takes */
    tkgcn_status (*check_channels)(size_t count); /* NULL if `write_series` takes any number */
} tk_file_format;

/* What a file says about its frames besides their values. What it does not say is zero. */
typedef struct {
    double start_time, time_step;
    bool dated; /* the times are seconds since 1970 */
    char time_unit[TK_UNIT_SIZE], unit[TK_UNIT_SIZE];
    size_t name_count;
    const char *node_names; /* one after the other, each with its terminator */
} tk_labels;

struct tkgcn_series {
    const tk_file_format *format;
    const char *path, *field;
    tkgcn_csv_header header;
    int file;
    size_t file_size;
    tk_arena arena;

    /* The format's `open_series` fills the rest. */
    size_t rank, shape[3]; /* frames, nodes, channels; an axis that is left out has length 1 */
    tk_labels labels;
    tk_notices notices;
    union {
        tk_binary_layout layout; /* of frames in one binary array */
        float *values;           /* of frames that were read at once */
        const char **frame_files;
    };
};

struct tkgcn_writer {
    size_t rank, shape[3];
    tk_labels labels;
    const tkgcn_mesh *mesh;
    size_t field_count;
    struct {
        const char *name;
        const float *frames;
    } fields[TK_MOST_WRITTEN_FIELDS];
    tk_arena arena;
};

/* Takes the start and the step from the time of each frame. */
tkgcn_status tk_series_take_times(tkgcn_series *series, const double *times);

typedef enum {
    TK_READ_MESH,
    TK_WRITE_MESH,
    TK_READ_SERIES,
    TK_WRITE_SERIES,
} tk_file_use;

/* A failure says how to convert the file, or lists the extensions that would do. */
tkgcn_status tk_file_format_find(const char *path, tk_file_use use, const tk_file_format **format);

tkgcn_status tk_csv_read_mesh(const char *path, tkgcn_mesh *mesh);
tkgcn_status tk_obj_read(const char *path, tkgcn_mesh *mesh);
tkgcn_status tk_pts_read(const char *path, tkgcn_mesh *mesh);
tkgcn_status tk_pvd_read_mesh(const char *path, tkgcn_mesh *mesh);
tkgcn_status tk_vtk_read_mesh(const char *path, tkgcn_mesh *mesh);
bool tk_csv_looks_like_network(const char *path);

tkgcn_status tk_csv_write_mesh(const tkgcn_mesh *mesh, const char *path);
tkgcn_status tk_elem_write(const tkgcn_mesh *mesh, const char *path);
tkgcn_status tk_fac_write(const tkgcn_mesh *mesh, const char *path);
tkgcn_status tk_obj_write(const tkgcn_mesh *mesh, const char *path);
tkgcn_status tk_vtk_write(const tkgcn_mesh *mesh, const char *path);
tkgcn_status tk_vtp_write(const tkgcn_mesh *mesh, const char *path);
tkgcn_status tk_vtu_write(const tkgcn_mesh *mesh, const char *path);

tkgcn_status tk_csv_open(tkgcn_series *series);
tkgcn_status tk_igb_open(tkgcn_series *series);
tkgcn_status tk_npy_open(tkgcn_series *series);
tkgcn_status tk_pvd_open(tkgcn_series *series);
tkgcn_status tk_vtk_open(tkgcn_series *series);
tkgcn_status tk_csv_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames);
tkgcn_status tk_vtk_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames);

tkgcn_status tk_csv_write_series(const tkgcn_writer *writer, const char *path);
tkgcn_status tk_igb_check_channels(size_t count);
tkgcn_status tk_igb_write(const tkgcn_writer *writer, const char *path);
tkgcn_status tk_npy_write(const tkgcn_writer *writer, const char *path);
tkgcn_status tk_pvd_write(const tkgcn_writer *writer, const char *path);
