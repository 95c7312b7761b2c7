/* Safetensors files with a checksum. */
#pragma once

#include <tkgcn/status.h>

enum { TK_MOST_DIMENSIONS = 4 };

typedef enum {
    TK_FLOAT32,
    TK_FLOAT64,
    TK_INT32,
} tk_element;

typedef struct {
    const char *name;
    tk_element element;
    size_t rank;
    size_t shape[TK_MOST_DIMENSIONS];
    const void *data; /* when read from a file: aligned for its element, and owned by the archive */
} tk_array;

typedef struct {
    const char *key, *value;
} tk_metadatum;

/* Adds the metadata key "checksum", over every name, shape, value and metadatum. Replaces `path` atomically.
 */
tkgcn_status tk_archive_write(const char *path, const tk_array *arrays, size_t array_count,
                              const tk_metadatum *metadata, size_t metadata_count);

typedef struct tk_archive tk_archive;

/* Reads a whole file, and checks its layout and its checksum. */
tkgcn_status tk_archive_read(const char *path, tk_archive **archive);
void tk_archive_free(tk_archive *archive);

/* Checks the layout alone, as for a file that another program wrote. */
tkgcn_status tk_archive_read_layout(const char *path, tk_archive **archive);

/* These return NULL if there is none of that name. */
const tk_array *tk_archive_array(const tk_archive *archive, const char *name);
const char *tk_archive_metadatum(const tk_archive *archive, const char *key);

size_t tk_array_length(const tk_array *array);
