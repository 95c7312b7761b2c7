/* A VTK file, legacy or XML, as a list of arrays that are decoded only when they are wanted. */
#pragma once

#include "io/formats.h"

/* The kinds of cell come first, in the order in which cell data count them. */
typedef enum {
    TK_VTK_VERTICES,
    TK_VTK_LINES,
    TK_VTK_POLYGONS,
    TK_VTK_STRIPS,
    TK_VTK_CELLS,
    TK_VTK_POINTS,
    TK_VTK_POINT_DATA,
    TK_VTK_CELL_DATA,
    TK_VTK_OTHER,
} tk_vtk_section;

typedef enum {
    TK_VTK_TEXT,
    TK_VTK_BARE,   /* binary numbers and nothing else */
    TK_VTK_RAW,    /* a header of sizes, then the numbers or their compressed blocks */
    TK_VTK_BASE64, /* the same, encoded */
} tk_vtk_encoding;

typedef struct {
    tk_vtk_section section;
    const char *name; /* cells have "connectivity", "offsets" and "types", or in old files "counted" */
    tk_number_type type;
    size_t component_count;
    size_t stated_length; /* of a legacy array; an XML one gives none, and has SIZE_MAX */
    bool active;          /* it is the section's scalars */
    char unit[TK_UNIT_SIZE];
    tk_vtk_encoding encoding;
    bool appended;
    size_t offset;    /* into the appended data */
    const char *data; /* NULL if there are none */
} tk_vtk_array;

typedef struct {
    size_t first_array, array_count;
    size_t counts[TK_VTK_POINTS + 1]; /* of each kind of cell, and of points */
} tk_vtk_piece;

typedef struct {
    char *contents;
    const char *start, *end;
    tk_list arrays, pieces;
    tk_arena arena;
    bool legacy, compressed;
    tk_number_type header_type;
    size_t allowance; /* the bytes that may still be decoded, even if arrays share their data */
} tk_vtk_file;

tkgcn_status tk_vtk_parse_legacy(tk_vtk_file *file);
tkgcn_status tk_vtk_parse_xml(tk_vtk_file *file);

/* Adds an array to the last piece, and keeps a copy of its name. NULL if memory is short. */
tk_vtk_array *tk_vtk_add_array(tk_vtk_file *file, tk_vtk_array array);

/* Decodes an array that must hold `length` numbers. Nothing is allocated unless the file can hold them. */
tkgcn_status tk_vtk_decode(tk_vtk_file *file, const tk_vtk_array *array, size_t length, tk_arena *arena,
                           double **values);

/* Zlib's best ratio. */
enum { TK_MOST_INFLATION = 1032 };

/* Prints the parts of a .vtu or .vtp file that do not change from frame to frame. */
void tk_vtk_print_geometry(tk_list *text, const tkgcn_mesh *mesh, bool polydata);

/* Prints such a file. `writer` has the point data, and may be NULL. */
void tk_vtk_print_file(tk_list *text, const tkgcn_mesh *mesh, bool polydata, const tk_list *geometry,
                       const tkgcn_writer *writer, size_t frame);
