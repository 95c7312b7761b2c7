/* The table of file formats, and the handles that their readers fill. */
#pragma once

#include "io/binary.h"
#include "io/mesh.h"

#include <tkgcn/io.h>

enum { TK_UNIT_SIZE = 32 };

typedef struct {
    const char *extension;
    tkgcn_file_kind kind; /* unknown if that depends on the contents */
    bool has_fields;      /* several, by name */
    tkgcn_status (*read_mesh)(const char *path, tkgcn_mesh *mesh);
    tkgcn_status (*open_series)(tkgcn_series *series);
    tkgcn_status (*read_frames)(const tkgcn_series *series, size_t first, size_t count, float *frames);
    tkgcn_status (*write_series)(const char *path, const float *frames, const size_t *shape, size_t rank);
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

/* Takes the start and the step from the time of each frame. */
tkgcn_status tk_series_take_times(tkgcn_series *series, const double *times);

typedef enum {
    TK_READ_MESH,
    TK_READ_SERIES,
    TK_WRITE_SERIES,
} tk_file_use;

/* A failure lists the extensions that would do. */
tkgcn_status tk_file_format_find(const char *path, tk_file_use use, const tk_file_format **format);

tkgcn_status tk_pts_fac_read(const char *path, tkgcn_mesh *mesh);
tkgcn_status tk_csv_read_mesh(const char *path, tkgcn_mesh *mesh);
bool tk_csv_looks_like_network(const char *path);
tkgcn_status tk_csv_open(tkgcn_series *series);
tkgcn_status tk_csv_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames);
tkgcn_status tk_npy_open(tkgcn_series *series);
tkgcn_status tk_npy_write(const char *path, const float *frames, const size_t *shape, size_t rank);
