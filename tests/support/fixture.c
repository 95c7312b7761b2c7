/* The files that tests/fixtures/make_fixtures.py writes. */
#include "support/fixture.h"

#include "base/number.h"

enum { NAME_SIZE = 128 };

tk_archive *read_fixture(const char *name)
{
    char path[NAME_SIZE];
    tk_format(path, sizeof path, "tests/fixtures/%s.safetensors", name);
    tk_archive *fixture = NULL;
    assert_ok(tk_archive_read_layout(source_path(path), &fixture));
    return fixture;
}

const tk_array *fixture_array(const tk_archive *fixture, const char *format, ...)
{
    char name[NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    tk_vformat(name, sizeof name, format, arguments);
    va_end(arguments);
    const tk_array *array = tk_archive_array(fixture, name);
    if (!array)
        fail_msg("the fixture has no array %s", name);
    return array;
}

tkgcn_graph *create_fixture_graph(const tk_archive *fixture)
{
    const tk_array *points = fixture_array(fixture, "points"),
                   *triangles = fixture_array(fixture, "triangles");
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_triangles(points->data, tk_array_length(points), triangles->data,
                                                tk_array_length(triangles), &graph));
    return graph;
}

void assert_matches(const float *actual, size_t length, const tk_array *expected)
{
    assert_int_equal(length, tk_array_length(expected));
    check_all_close(actual, expected->data, length, 1e-4, expected->name, 0);
}
