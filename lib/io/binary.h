/* Frames that a file holds as one array of binary numbers. */
#pragma once

#include <tkgcn/io.h>

#include <stdbool.h>

typedef enum {
    TK_FLOATING, /* of 2, 4 or 8 bytes, or a long double */
    TK_SIGNED,   /* these two of 1, 2, 4 or 8 bytes */
    TK_UNSIGNED,
} tk_number_kind;

typedef struct {
    size_t offset; /* of the first number in the file */
    tk_number_kind kind;
    size_t size; /* of each number */
    bool big_endian;
    bool frames_fastest; /* Fortran's order, [channel][node][frame] */
} tk_binary_layout;

/* True if we can read numbers of the layout's kind and size. */
bool tk_binary_is_readable(const tk_binary_layout *layout);

/* Reads exactly `size` bytes of the series' file. */
tkgcn_status tk_binary_read_bytes(const tkgcn_series *series, size_t offset, size_t size, void *bytes);

tkgcn_status tk_binary_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames);
