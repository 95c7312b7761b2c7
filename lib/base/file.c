/* Whole files: read at once, replaced atomically. */
#include "base/file.h"

#include "base/failure.h"
#include "base/memory.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static tkgcn_status system_failure(const char *action, const char *path)
{
    return TK_FAIL(TKGCN_ERROR_IO, "cannot %s %s: %m", action, path);
}

static tkgcn_status read_all(int file, const char *path, size_t limit, char **contents, size_t *size)
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return system_failure("read", path);
    size_t capacity = 0, expected = S_ISREG(about.st_mode) ? (size_t)about.st_size : 0;
    for (;;) {
        if (tk_max(*size, expected) > limit)
            return TK_FAIL(TKGCN_ERROR_FORMAT, "%s is larger than the limit of %zu bytes", path, limit);
        if (*size == capacity) {
            capacity = tk_max(expected + 1, tk_max(2 * capacity, 4096));
            char *larger = tk_allocate(capacity + 1, 1);
            if (!larger)
                return TKGCN_ERROR_MEMORY;
            if (*contents)
                memcpy(larger, *contents, *size);
            tk_free(*contents);
            *contents = larger;
        }
        ssize_t got = TEMP_FAILURE_RETRY(read(file, *contents + *size, capacity - *size));
        if (got <= 0)
            return got == 0 ? TKGCN_OK : system_failure("read", path);
        *size += (size_t)got;
    }
}

tkgcn_status tk_file_read(const char *path, size_t limit, char **contents, size_t *size)
{
    *contents = NULL;
    *size = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return system_failure("open", path);
    tkgcn_status status = read_all(file, path, limit, contents, size);
    close(file);
    if (status != TKGCN_OK) {
        tk_free(*contents);
        *contents = NULL;
    }
    return status;
}

static bool write_parts(int file, const tk_bytes *parts, size_t part_count)
{
    for (size_t part = 0; part < part_count; part++)
        for (size_t done = 0; done < parts[part].size;) {
            const char *rest = (const char *)parts[part].data + done;
            ssize_t written = TEMP_FAILURE_RETRY(write(file, rest, parts[part].size - done));
            if (written < 0)
                return false;
            done += (size_t)written;
        }
    return true;
}

/* A device or a pipe has no contents to keep, and must not be renamed over. */
static tkgcn_status write_in_place(const char *path, const tk_bytes *parts, size_t part_count)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return system_failure("write", path);
    tkgcn_status status = write_parts(file, parts, part_count) ? TKGCN_OK : system_failure("write", path);
    close(file);
    return status;
}

/* Not mkstemp, whose files ignore the umask. */
static int create_beside(const char *target, char temporary[PATH_MAX])
{
    static atomic_uint serial;
    const char *slash = strrchr(target, '/');
    int folder_length = slash ? (int)(slash + 1 - target) : 0, file = -1;
    do {
        if (tk_format(temporary, PATH_MAX, "%.*s.tkgcn-%ld-%u.tmp", folder_length, target, (long)getpid(),
                      atomic_fetch_add(&serial, 1)) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file < 0 && errno == EEXIST);
    return file;
}

tkgcn_status tk_file_replace(const char *path, const tk_bytes *parts, size_t part_count)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_in_place(path, parts, part_count);
    if (exists && access(path, W_OK) != 0)
        return system_failure("write", path);

    char resolved[PATH_MAX], temporary[PATH_MAX];
    const char *target = exists && realpath(path, resolved) ? resolved : path; /* keeps a symbolic link */
    int file = create_beside(target, temporary);
    if (file < 0)
        return system_failure("write", path);
    if (exists)
        (void)fchmod(file, old.st_mode & 0777); /* some file systems have no modes */
    bool done = write_parts(file, parts, part_count) && fsync(file) == 0 && rename(temporary, target) == 0;
    tkgcn_status status = done ? TKGCN_OK : system_failure("write", path);
    close(file);
    if (!done)
        unlink(temporary);
    return status;
}
