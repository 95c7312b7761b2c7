/* Files that belong together: none is replaced until all have been written. */
#include "io/batch.h"

#include "base/failure.h"
#include "base/file.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

tkgcn_status tk_save(const char *path, const tk_list *contents)
{
    TK_TRY(tk_list_status(contents));
    return tk_file_replace(path, &(tk_bytes){contents->items, contents->size}, 1);
}

tkgcn_status tk_batch_add(tk_batch *batch, const char *path, const tk_list *contents)
{
    struct stat old;
    if (stat(path, &old) == 0 && (!S_ISREG(old.st_mode) || access(path, W_OK) != 0))
        return TK_FAIL(TKGCN_ERROR_IO, "cannot replace %s: it is protected, or no regular file", path);
    size_t start = batch->paths.size;
    tk_list_print(&batch->paths, "%s.%ld.tmp%c%s%c", path, (long)gettid(), '\0', path, '\0');
    TK_TRY(tk_list_status(&batch->paths));
    return tk_save((const char *)batch->paths.items + start, contents);
}

/* Returns the next temporary path, and moves past its pair. */
static const char *take_pair(tk_batch *batch, const char **final)
{
    const char *temporary = (const char *)batch->paths.items + batch->done;
    *final = temporary + strlen(temporary) + 1;
    batch->done += strlen(temporary) + strlen(*final) + 2;
    return temporary;
}

tkgcn_status tk_batch_commit(tk_batch *batch)
{
    while (batch->done < batch->paths.size) {
        size_t before = batch->done;
        const char *final = NULL, *temporary = take_pair(batch, &final);
        if (rename(temporary, final) != 0) {
            batch->done = before;
            return TK_FAIL(TKGCN_ERROR_IO, "cannot write %s: %m", final);
        }
    }
    return TKGCN_OK;
}

void tk_batch_free(tk_batch *batch)
{
    for (const char *final = NULL; batch->done < batch->paths.size;)
        unlink(take_pair(batch, &final));
    tk_list_free(&batch->paths);
    batch->done = 0;
}
