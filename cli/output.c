/* Checks --out before the work starts, so that no run is lost at its end, and writes a series there. */
#include "output.h"

#include "files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat about;
    return path && stat(path, &about) == 0 && about.st_dev == file->st_dev && about.st_ino == file->st_ino;
}

/* The input that is the file `output`, or NULL. */
static const char *find_input(const session *work, const arguments *given, const struct stat *output)
{
    const char *const single[] = {given->operand, given->text[OPTION_INIT], given->text[OPTION_CONFIG],
                                  given->text[OPTION_OBSERVATIONS]};
    for (size_t i = 0; i < sizeof single / sizeof *single; i++)
        if (is_same_file(single[i], output))
            return single[i];
    for (const run_options *run = given->runs; run < given->runs + given->run_count; run++) {
        const char *const paths[] = {run->series, run->inputs, run->mask};
        for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
            if (is_same_file(paths[i], output))
                return paths[i];
    }
    for (size_t i = 0; tkgcn_mesh_file(work->mesh, i); i++)
        if (is_same_file(tkgcn_mesh_file(work->mesh, i), output))
            return tkgcn_mesh_file(work->mesh, i);
    return NULL;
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

/* The file need not exist yet, so its folder and its name are compared. */
static bool is_same_place(const char *path, const char *other)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *other_slash = strrchr(other, '/'), *other_name = other_slash ? other_slash + 1 : other;
    char folder[PATH_MAX], other_folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    snprintf(other_folder, sizeof other_folder, "%.*s.", (int)(other_name - other), other);
    struct stat about;
    return strcmp(name, other_name) == 0 && stat(folder, &about) == 0 && is_same_file(other_folder, &about);
}

static outcome check_one_output(const session *work, const arguments *given, option_id id)
{
    const char *path = given->text[id];
    struct stat output;
    const bool exists = stat(path, &output) == 0;
    const char *input = exists ? find_input(work, given, &output) : NULL;
    if (input)
        return FAIL(FAILURE, "--%s %s would overwrite the input %s", option_name(id), path, input);
    for (option_id other = OPTION_OUT; other < id; other++)
        if (given->text[other] && (is_same_place(given->text[other], path) ||
                                   (exists && is_same_file(given->text[other], &output))))
            return FAIL(MISUSE, "--%s and --%s both name %s", option_name(other), option_name(id), path);
    if (exists ? can_replace(path, &output) : errno == ENOENT && folder_takes_files(path))
        return SUCCESS;
    return FAIL(FAILURE, "cannot write %s: %s", path,
                errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

outcome check_output(const session *work, const arguments *given)
{
    for (option_id id = OPTION_OUT; id < OPTION_HELP; id++)
        if (given->text[id])
            TRY(check_one_output(work, given, id));
    return SUCCESS;
}

outcome check_series_outputs(const session *work, const arguments *given)
{
    TRY(check_output(work, given));
    for (option_id id = OPTION_OUT; id < OPTION_HELP; id++)
        if (given->text[id])
            CHECK(tkgcn_series_check_name(given->text[id]));
    return SUCCESS;
}

outcome check_model_output(const session *work, const arguments *given)
{
    const char *out = given->text[OPTION_OUT];
    TRY(check_output(work, given));
    if (tkgcn_file_kind_of(out) != TKGCN_FILE_UNKNOWN)
        return FAIL(FAILURE, "--out %s has the name of a mesh or a series; try model.safetensors", out);
    return SUCCESS;
}

outcome start_series(session *work, const char *name, const float *frames, const size_t shape[3], size_t rank)
{
    const timing when = work->written;
    tkgcn_writer_release(work->writer);
    CHECK(tkgcn_writer_create(shape, rank, &work->writer));
    CHECK(tkgcn_writer_add_field(work->writer, name, frames, shape[0] * shape[1] * shape[2]));
    if (when.source)
        CHECK(tkgcn_writer_continue_series(work->writer, when.source, when.first));
    if (is_same_step(tkgcn_series_time_step(when.source), when.step))
        return SUCCESS;
    CHECK(tkgcn_writer_set_time(work->writer, (double)when.first * when.step, when.step));
    CHECK(tkgcn_writer_set_units(work->writer, NULL, ""));
    return SUCCESS;
}

outcome finish_series(session *work, const char *path, const size_t shape[3])
{
    if (has_extension(path, ".pvd")) {
        if (!work->mesh)
            CHECK(tkgcn_mesh_create_from_graph(work->graph ? work->graph : tkgcn_model_graph(work->model),
                                               &work->mesh));
        CHECK(tkgcn_writer_set_mesh(work->writer, work->mesh));
    }
    CHECK(tkgcn_writer_write(work->writer, path));
    fprintf(stderr, "wrote %s: %zu frames of %zu nodes\n", path, shape[0], shape[1]);
    return SUCCESS;
}

outcome write_series(session *work, const arguments *given, option_id id, const char *name,
                     const float *frames, const size_t shape[3], size_t rank)
{
    if (!given->text[id])
        return SUCCESS;
    TRY(start_series(work, name, frames, shape, rank));
    return finish_series(work, given->text[id], shape);
}
