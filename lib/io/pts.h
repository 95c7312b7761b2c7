/* What the reader and the writer of .pts meshes share. */
#pragma once

#include "io/mesh.h"

/* An element of openCARP. */
typedef struct {
    const char *code;
    tk_cell_type type;
    size_t count;    /* of nodes */
    size_t mirrored; /* VTK winds the top face the other way: this corner and the last one change places */
} tk_element_kind;

enum { TK_ELEMENT_KINDS = 7, TK_MOST_ELEMENT_NODES = 8 };
extern const tk_element_kind tk_element_kinds[TK_ELEMENT_KINDS];

/* `path` itself if it has this extension; else its neighbour that has, in small letters or in capitals. */
const char *tk_path_with(const char *path, const char *extension, tk_arena *arena);
