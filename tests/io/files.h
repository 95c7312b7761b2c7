/* Scratch files of text, and assertions on the meshes and series that are read from them. */
#pragma once

#include "support/check.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <string.h>
#include <tkgcn/io.h>

static inline const char *write_text(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

static inline void assert_contains(const char *text, const char *words)
{
    if (!text || !strstr(text, words))
        fail_msg("'%s' lacks '%s'", text ? text : "(none)", words);
}

static inline tkgcn_graph *read_graph(const char *path, const char *coordinates)
{
    tkgcn_mesh *mesh = NULL;
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_mesh_read_with_coordinates(path, coordinates, &mesh));
    assert_ok(tkgcn_mesh_create_graph(mesh, &graph));
    tkgcn_mesh_release(mesh);
    return graph;
}

static inline void assert_graph(const char *path, size_t node_count, size_t edge_count)
{
    tkgcn_graph *graph = read_graph(path, NULL);
    assert_int_equal(tkgcn_graph_node_count(graph), node_count);
    assert_int_equal(tkgcn_graph_edge_count(graph), edge_count);
    tkgcn_graph_release(graph);
}

static inline void assert_two_triangles(const char *path)
{
    const double coordinates[] = {0, 0, 0, 1.5, 0, 0, 0, -2, 0, 1, 1, 25};
    const int32_t nodes[] = {0, 1, 2, 1, 3, 2};
    tkgcn_mesh *mesh = NULL;
    size_t length = 0;
    assert_ok(tkgcn_mesh_read(path, &mesh));
    assert_memory_equal(tkgcn_mesh_points(mesh, &length), coordinates, sizeof coordinates);
    assert_int_equal(length, 12);
    assert_memory_equal(tkgcn_mesh_triangles(mesh, &length), nodes, sizeof nodes);
    assert_int_equal(length, 6);
    tkgcn_mesh_release(mesh);
}

static inline void assert_mesh_refused(const char *path, const char *words)
{
    tkgcn_mesh *mesh = NULL;
    assert_fails(tkgcn_mesh_read(path, &mesh), TKGCN_ERROR_FORMAT, words);
    assert_null(mesh);
}

static inline void assert_series_refused(const char *path, const char *words)
{
    tkgcn_series *series = NULL;
    assert_fails(tkgcn_series_open(path, &series), TKGCN_ERROR_FORMAT, words);
    assert_null(series);
}

static inline tkgcn_series *open_series(const char *path)
{
    tkgcn_series *series = NULL;
    assert_ok(tkgcn_series_open(path, &series));
    return series;
}

/* The series holds just these values, which may be NaN. Releases it. */
static inline void assert_values(tkgcn_series *series, size_t node_count, const float *expected,
                                 size_t length)
{
    float *frames = guarded_memory(length * sizeof *frames);
    assert_int_equal(tkgcn_series_node_count(series), node_count);
    assert_int_equal(tkgcn_series_frame_count(series) * node_count * tkgcn_series_channel_count(series),
                     length);
    assert_ok(tkgcn_series_read(series, 0, frames, length));
    for (size_t i = 0; i < length; i++)
        if (frames[i] != expected[i] && !(isnan(frames[i]) && isnan(expected[i])))
            fail_msg("value %zu is %.9g, not %.9g", i, frames[i], expected[i]);
    tkgcn_series_release(series);
}
