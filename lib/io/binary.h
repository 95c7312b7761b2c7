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
    tk_number_kind kind;
    size_t size;
    bool big_endian;
} tk_number_type;

/* A row of a format's table of types. `names` is as for tk_is_one_of(). */
typedef struct {
    const char *names;
    tk_number_kind kind;
    size_t size;
} tk_named_type;

typedef struct {
    size_t offset; /* of the first number in the file */
    tk_number_type type;
    bool frames_fastest; /* Fortran's order, [channel][node][frame] */
    bool scaled;         /* a value is its number * `factor` + `zero` */
    double factor, zero;
} tk_binary_layout;

/* True if we can read numbers of this kind and size. */
bool tk_binary_is_readable(tk_number_type type);

/* Its size is 0 if the table lacks the name. */
tk_number_type tk_binary_find_type(const tk_named_type *table, size_t count, const char *name,
                                   bool big_endian);

/* `numbers` need not be aligned. */
void tk_binary_convert(tk_number_type type, const void *numbers, size_t count, double *values);

/* Changes the byte order of each number. */
void tk_binary_reverse(void *numbers, size_t count, size_t size);

/* Reads exactly `size` bytes of the series' file. */
tkgcn_status tk_binary_read_bytes(const tkgcn_series *series, size_t offset, size_t size, void *bytes);

tkgcn_status tk_binary_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames);
