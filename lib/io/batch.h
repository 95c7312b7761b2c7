/* Files that belong together: none is replaced until all have been written. */
#pragma once

#include "io/list.h"

/* It starts as {0}. */
typedef struct {
    tk_list paths; /* of each file, the temporary one and then the final one, each with its terminator */
    size_t done;   /* the bytes of `paths` whose files are in place */
} tk_batch;

tkgcn_status tk_batch_add(tk_batch *batch, const char *path, const tk_list *contents);

/* Puts the files in place, in the order in which they were added. */
tkgcn_status tk_batch_commit(tk_batch *batch);

/* Removes the files that are not in place. */
void tk_batch_free(tk_batch *batch);

/* A batch that is freed when the enclosing block ends. */
#define TK_SCOPED_BATCH(name) tk_batch name __attribute__((cleanup(tk_batch_free))) = {0}

/* Replaces a single file. */
tkgcn_status tk_save(const char *path, const tk_list *contents);
