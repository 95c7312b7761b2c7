/* Whole files: read at once, replaced atomically. */
#pragma once

#include <tkgcn/status.h>

typedef struct {
    const void *data;
    size_t size;
} tk_bytes;

/* Reads a file or pipe of at most `limit` bytes. A '\0' follows the contents; free them with tk_free. */
tkgcn_status tk_file_read(const char *path, size_t limit, char **contents, size_t *size);

/* Writes the parts in order. After a failure or a crash, a file that was at `path` is still whole. */
tkgcn_status tk_file_replace(const char *path, const tk_bytes *parts, size_t part_count);
