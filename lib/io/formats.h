/* The table of file formats, and the handles that their readers fill. */
#pragma once

#include "base/memory.h"
#include "io/binary.h"

#include <tkgcn/io.h>

enum { TK_MOST_MESH_FILES = 4 };

typedef struct {
    const char *extension;
    tkgcn_status (*read_mesh)(const char *path, tkgcn_mesh *mesh);
    tkgcn_status (*open_series)(tkgcn_series *series);
    tkgcn_status (*read_frames)(const tkgcn_series *series, size_t first, size_t count, float *frames);
    tkgcn_status (*write_series)(const char *path, const float *frames, const size_t *shape, size_t rank);
} tk_file_format;

struct tkgcn_mesh {
    double *points;     /* [node][3] */
    int32_t *triangles; /* [triangle][3] */
    size_t node_count, triangle_count;
    const char *files[TK_MOST_MESH_FILES];
    tk_arena arena; /* owns all of the above */
};

struct tkgcn_series {
    const tk_file_format *format;
    char *path;
    int file;
    size_t file_size;

    /* The format's `open_series` fills the rest. */
    size_t rank, shape[3]; /* frames, nodes, channels; an axis that is left out has length 1 */
    tk_binary_layout layout;
};

typedef enum {
    TK_READ_MESH,
    TK_READ_SERIES,
    TK_WRITE_SERIES,
} tk_file_use;

/* A failure lists the extensions that would do. */
tkgcn_status tk_file_format_find(const char *path, tk_file_use use, const tk_file_format **format);

tkgcn_status tk_pts_fac_read(const char *path, tkgcn_mesh *mesh);
tkgcn_status tk_npy_open(tkgcn_series *series);
tkgcn_status tk_npy_write(const char *path, const float *frames, const size_t *shape, size_t rank);
