/* The files that tests/fixtures/make_fixtures.py writes. */
#pragma once

#include "format/safetensors.h"
#include "support/check.h"

/* Reads tests/fixtures/NAME.safetensors. */
tk_archive *read_fixture(const char *name);

/* The array whose name is the formatted text. Fails the test if there is none. */
const tk_array *fixture_array(const tk_archive *fixture, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

tkgcn_graph *create_fixture_graph(const tk_archive *fixture);

/* No value is further off than 1e-4 of the array's largest magnitude. */
void assert_matches(const float *actual, size_t length, const tk_array *expected);
