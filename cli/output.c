/* Checks --out before the work starts, so that no run is lost at its end, and writes a series there. */
#include "output.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static outcome check_distinct(const char *path, const struct stat *output, const char *input)
{
    struct stat about;
    if (input && stat(input, &about) == 0 && about.st_dev == output->st_dev && about.st_ino == output->st_ino)
        return FAIL(FAILURE, "--out %s would overwrite the input %s", path, input);
    return SUCCESS;
}

/* A file is replaced through a temporary one beside it. Only a trial tells whether its folder takes one. */
static bool folder_takes_files(const char *path)
{
    char resolved[PATH_MAX], probe[PATH_MAX + 32];
    const char *target = realpath(path, resolved) ? resolved : path, *slash = strrchr(target, '/');
    snprintf(probe, sizeof probe, "%.*s.tkgcn-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
    int file = mkstemp(probe);
    if (file < 0)
        return false;
    close(file);
    unlink(probe);
    return true;
}

static bool can_replace(const char *path, const struct stat *output)
{
    errno = EISDIR;
    return !S_ISDIR(output->st_mode) && access(path, W_OK) == 0 &&
           (!S_ISREG(output->st_mode) || folder_takes_files(path));
}

outcome check_output(const session *work, const arguments *given)
{
    const char *path = given->text[OPTION_OUT];
    struct stat output;
    bool exists = stat(path, &output) == 0;
    if (exists) {
        TRY(check_distinct(path, &output, given->operand));
        TRY(check_distinct(path, &output, given->text[OPTION_INIT]));
        TRY(check_distinct(path, &output, given->text[OPTION_SERIES]));
        TRY(check_distinct(path, &output, given->text[OPTION_CONFIG]));
        for (size_t i = 0; tkgcn_mesh_file(work->mesh, i); i++)
            TRY(check_distinct(path, &output, tkgcn_mesh_file(work->mesh, i)));
    }
    if (exists ? can_replace(path, &output) : errno == ENOENT && folder_takes_files(path))
        return SUCCESS;
    return FAIL(FAILURE, "cannot write %s: %s", path,
                errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

outcome write_series(const arguments *given, const float *frames, const size_t shape[3], size_t rank)
{
    CHECK(tkgcn_series_write(given->text[OPTION_OUT], frames, shape[0] * shape[1] * shape[2], shape, rank));
    fprintf(stderr, "wrote %s: %zu frames of %zu nodes\n", given->text[OPTION_OUT], shape[0], shape[1]);
    return SUCCESS;
}
