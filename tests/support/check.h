/* cmocka, and the assertions and scratch files that all tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <tkgcn/tkgcn.h>

#define assert_ok(call) check_status((call), TKGCN_OK, NULL, __FILE__, __LINE__)

/* The call returns `status`, and its message contains `words`. */
#define assert_fails(call, status, words) check_status((call), (status), (words), __FILE__, __LINE__)

/* Unlike cmocka's own, these fail on NaN and infinity. */
#define assert_close(actual, expected, tolerance)                                                            \
    check_close((actual), (expected), (tolerance), __FILE__, __LINE__)

/* No value is further off than `tolerance` times the largest expected magnitude. */
#define assert_all_close(actual, expected, length, tolerance)                                                \
    check_all_close((actual), (expected), (length), (tolerance), __FILE__, __LINE__)

void check_status(tkgcn_status actual, tkgcn_status expected, const char *words, const char *file, int line);
void check_close(double actual, double expected, double tolerance, const char *file, int line);
void check_all_close(const float *actual, const float *expected, size_t length, double tolerance,
                     const char *file, int line);

/* Paths that last as long as the program. The scratch folder is removed when it ends. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *contents, size_t size);
const char *source_path(const char *name);

/* A file below $TKGCN_TEST_DATA. Skips the test if that is not set. */
const char *data_path(const char *name);

/* Zeroed memory that lasts as long as the program and ends at an unmapped page. */
void *guarded_memory(size_t size);

/* Guarded values, uniform in [-1, 1), that differ from call to call. */
float *random_floats(size_t length);
