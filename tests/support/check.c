/* The assertions and scratch files that all tests share. */
#include "support/check.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void check_status(tkgcn_status actual, tkgcn_status expected, const char *words, const char *file, int line)
{
    if (actual == expected && (!words || strstr(tkgcn_error_message(), words)))
        return;
    print_error("expected %s (%s), got %s (%s)\n", tkgcn_status_name(expected), words ? words : "",
                tkgcn_status_name(actual), tkgcn_error_message());
    _fail(file, line);
}

void check_close(double actual, double expected, double tolerance, const char *file, int line)
{
    if (isfinite(actual) && isfinite(expected) && fabs(actual - expected) <= tolerance)
        return;
    print_error("%.9g is not within %.3g of %.9g\n", actual, tolerance, expected);
    _fail(file, line);
}

void check_all_close(const float *actual, const float *expected, size_t length, double tolerance,
                     const char *file, int line)
{
    float largest = 0;
    for (size_t i = 0; i < length; i++)
        largest = fmaxf(largest, fabsf(expected[i]));
    for (size_t i = 0; i < length; i++)
        check_close(actual[i], expected[i], tolerance * largest, file, line);
}

void *guarded_memory(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = tk_round_up(size, page);
    char *start = mmap(NULL, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED);
    assert_int_equal(mprotect(start + usable, page, PROT_NONE), 0);
    return start + usable - size;
}

float *random_floats(size_t length)
{
    static tk_random random;
    float *values = guarded_memory(length * sizeof *values);
    for (size_t i = 0; i < length; i++)
        values[i] = (float)(2 * tk_random_uniform(&random) - 1);
    return values;
}

static const char *joined(const char *folder, const char *name)
{
    char *path = guarded_memory(PATH_MAX);
    tk_format(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

static char scratch_folder[] = P_tmpdir "/tkgcn-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(scratch_folder));
        assert_int_equal(atexit(remove_scratch), 0);
        made = true;
    }
    return joined(scratch_folder, name);
}

const char *scratch_file(const char *name, const void *contents, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(contents, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *source_path(const char *name)
{
    const char *root = getenv("TKGCN_SOURCE_DIR");
    return joined(root ? root : ".", name);
}

const char *data_path(const char *name)
{
    const char *folder = getenv("TKGCN_TEST_DATA");
    if (!folder || !*folder)
        skip();
    return joined(folder, name);
}
