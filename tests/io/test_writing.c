/* Writing series and meshes, and reading them back. */
#include "files.h"

#include "base/file.h"

#include <sys/stat.h>
#include <unistd.h>

static tkgcn_mesh *read_mesh(const char *path)
{
    tkgcn_mesh *mesh = NULL;
    assert_ok(tkgcn_mesh_read(path, &mesh));
    return mesh;
}

static tkgcn_mesh *triangle(void)
{
    return read_mesh(write_text("one.obj", "v 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 2 3\n"));
}

/* It lasts as long as the program. */
static const char *contents_of(const char *path, size_t *size)
{
    char *contents = NULL;
    assert_ok(tk_file_read(path, 1 << 20, &contents, size));
    const char *kept = memcpy(guarded_memory(*size + 1), contents, *size);
    tk_free(contents);
    return kept;
}

static tkgcn_writer *writer_of(const char *name, const float *frames, size_t channel_count,
                               const tkgcn_mesh *mesh)
{
    tkgcn_writer *writer = NULL;
    assert_ok(tkgcn_writer_create((size_t[]){2, 3, channel_count}, channel_count > 1 ? 3 : 2, &writer));
    assert_ok(tkgcn_writer_add_field(writer, name, frames, 6 * channel_count));
    assert_ok(tkgcn_writer_set_mesh(writer, mesh));
    return writer;
}

static void values_times_and_units_come_back(void **state)
{
    (void)state;
    static const char *const names[] = {"out.npy", "out.csv", "out.igb", "out.pvd"};
    tkgcn_mesh *mesh = triangle();
    for (size_t i = 0; i < 2 * TK_COUNT(names); i++) {
        size_t format = i / 2, channel_count = i % 2 ? 3 : 1;
        float *frames = random_floats(6 * channel_count);
        frames[1] = NAN, frames[2] = 3e30F, frames[5] = -INFINITY;
        tkgcn_writer *writer = writer_of("v", frames, channel_count, mesh);
        assert_ok(tkgcn_writer_set_time(writer, 7, 0.1));
        assert_ok(tkgcn_writer_set_units(writer, "µV", "ms"));
        assert_ok(tkgcn_writer_write(writer, scratch_path(names[format])));
        tkgcn_writer_release(writer);
        tkgcn_series *series = open_series(scratch_path(names[format]));
        assert_close(tkgcn_series_time_step(series), format > 0 ? 0.1 : 0, 0);
        assert_close(tkgcn_series_start_time(series), format > 0 ? 7 : 0, 0);
        assert_string_equal(tkgcn_series_time_unit(series), format > 0 ? "ms" : "");
        assert_string_equal(tkgcn_series_unit(series), format > 1 ? "µV" : "");
        assert_null(tkgcn_series_notice(series, 0));
        assert_values(series, 3, frames, 6 * channel_count);
    }
    tkgcn_mesh_release(mesh);
}

static void an_igb_header_has_short_crlf_lines(void **state)
{
    (void)state;
    size_t size = 0;
    assert_ok(tkgcn_series_write(scratch_path("a.igb"), random_floats(6), 6, (size_t[]){2, 3}, 2));
    const char *header = contents_of(scratch_path("a.igb"), &size), *line = header;
    assert_int_equal(size, 1024 + 24);
    for (; *line != '\f'; line = strstr(line, "\r\n") + 2)
        assert_true(strcspn(line, "\n") < 70);
    assert_int_equal(line - header, 1023);
    assert_fails(tkgcn_series_write(scratch_path("a.igb"), random_floats(6), 6, (size_t[]){1, 3, 2}, 3),
                 TKGCN_ERROR_SHAPE, "not 2");
}

static void a_collection_holds_several_fields_whose_names_stay_text(void **state)
{
    (void)state;
    const char *path = scratch_path("a\"<&>\xFF.pvd"), *odd = "<b a='1'>&amp;\"";
    const float *forecast = random_floats(6), *truth = random_floats(6);
    tkgcn_mesh *mesh = triangle();
    tkgcn_writer *writer = writer_of("forecast", forecast, 1, mesh);
    assert_ok(tkgcn_writer_add_field(writer, odd, truth, 6));
    assert_fails(tkgcn_writer_add_field(writer, odd, truth, 6), TKGCN_ERROR_ARGUMENT, "already");
    assert_fails(tkgcn_writer_write(writer, scratch_path("two.csv")), TKGCN_ERROR_FORMAT, "holds one field");
    assert_ok(tkgcn_writer_write(writer, path));
    tkgcn_series *series = open_series(path);
    assert_contains(tkgcn_series_notice(series, 0), "'forecast' is read");
    assert_values(series, 3, forecast, 6);
    assert_ok(tkgcn_series_open_with(path, odd, TKGCN_CSV_HEADER_AUTO, &series));
    assert_values(series, 3, truth, 6);
    tkgcn_writer_release(writer);
    tkgcn_mesh_release(mesh);
    assert_fails(tkgcn_series_write(path, truth, 6, (size_t[]){2, 3}, 2), TKGCN_ERROR_STATE, "needs a mesh");
}

static void a_failed_collection_leaves_the_old_frames(void **state)
{
    (void)state;
    const char *path = scratch_path("kept.pvd"), *first = scratch_path("kept_frames/000000.vtu");
    const char *second = scratch_path("kept_frames/000001.vtu");
    const float *old = random_floats(6);
    tkgcn_mesh *mesh = triangle();
    tkgcn_writer *writers[] = {writer_of("v", old, 1, mesh), writer_of("v", random_floats(6), 1, mesh)};
    assert_ok(tkgcn_writer_write(writers[0], path));
    assert_true(unlink(second) == 0 && mkdir(second, 0777) == 0);
    assert_fails(tkgcn_writer_write(writers[1], path), TKGCN_ERROR_IO, "cannot replace");
    assert_values(open_series(first), 3, old, 3);
    assert_true(unlink(first) == 0 && rmdir(second) == 0 && rmdir(scratch_path("kept_frames")) == 0);
    tkgcn_writer_release(writers[0]);
    tkgcn_writer_release(writers[1]);
    tkgcn_mesh_release(mesh);
}

static void csv_continues_dates_and_names_which_stay_text(void **state)
{
    (void)state;
    tkgcn_series *series =
        open_series(write_text("in.csv", "date,773869,=1+1,\"a,\"\"b\"\n2024-02-28 23:50,1,2,3\n"
                                         "2024-02-28 23:55,1,2,3\n"));
    tkgcn_mesh *mesh = triangle();
    tkgcn_writer *writer = writer_of("v", (float[]){0.1F, NAN, -3, 4, 5, 6}, 1, mesh);
    assert_ok(tkgcn_writer_continue_series(writer, series, 2));
    tkgcn_series_release(series);
    assert_ok(tkgcn_writer_write(writer, scratch_path("next.csv")));
    assert_string_equal(contents_of(scratch_path("next.csv"), &(size_t){0}),
                        "\"time\",\"773869\",\"'=1+1\",\"a,\"\"b\"\n2024-02-29 00:00:00,0.1,,-3\n"
                        "2024-02-29 00:05:00,4,5,6\n");
    tkgcn_writer_release(writer);
    tkgcn_mesh_release(mesh);
}

static void a_mesh_comes_back_as_far_as_each_format_holds_it(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t edge_count;
        bool whole;
    } cases[] = {{"a.vtu", 13, true},  {"b.vtk", 13, true},  {"c.elem", 13, true}, {"d.vtp", 18, false},
                 {"e.obj", 18, false}, {"f.fac", 18, false}, {"g.csv", 13, false}};
    const char *elements = "2\nHx 0 1 2 3 4 7 6 5 3\nLn 7 8 4\n";
    write_text("cube.elem", elements);
    write_text("cube.lon", "1\n0.1 0.2 0.3\n1 0 0\n");
    tkgcn_mesh *mesh = read_mesh(write_text(
        "cube.pts", "10\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 1\n1 0 1\n1 1 1\n0 1 1\n0.1 2 2\n9 9 9\n"));
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        const char *path = scratch_path(cases[i].name);
        assert_ok(tkgcn_mesh_write(mesh, path));
        assert_graph(path, 10, cases[i].edge_count);
        tkgcn_mesh *again = read_mesh(path);
        if (!strstr(path, ".csv"))
            assert_memory_equal(tkgcn_mesh_points(again, NULL), tkgcn_mesh_points(mesh, NULL),
                                30 * sizeof(double));
        if (cases[i].whole) {
            assert_memory_equal(tkgcn_mesh_fibres(again, NULL), tkgcn_mesh_fibres(mesh, NULL),
                                18 * sizeof(double));
            assert_int_equal(tkgcn_mesh_regions(again, NULL)[5], 3);
        }
        tkgcn_mesh_release(again);
    }
    assert_string_equal(contents_of(scratch_path("c.elem"), &(size_t){0}), elements);
    tkgcn_mesh_release(mesh);
    mesh = read_mesh(scratch_path("g.csv"));
    assert_fails(tkgcn_mesh_write(mesh, scratch_path("h.vtu")), TKGCN_ERROR_STATE, "needs coordinates");
    tkgcn_mesh_release(mesh);
}

static void legacy_binary_is_big_endian(void **state)
{
    (void)state;
    tkgcn_mesh *mesh = triangle();
    assert_ok(tkgcn_mesh_write(mesh, scratch_path("one.vtk")));
    tkgcn_mesh_release(mesh);
    const char expected[] = "POINTS 3 float\n\x3F\x80\0\0";
    assert_memory_equal(strstr(contents_of(scratch_path("one.vtk"), &(size_t){0}), "POINTS"), expected,
                        sizeof expected);
}

static void a_graph_makes_a_mesh_with_its_weights(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    tkgcn_mesh *mesh = NULL;
    assert_ok(tkgcn_graph_create_from_adjacency(2, (double[6]){1}, 6, (double[]){0, 2, 3, 0}, 4, &graph));
    assert_ok(tkgcn_mesh_create_from_graph(graph, &mesh));
    tkgcn_graph_release(graph);
    static const char *const names[] = {"roads.vtp", "roads.vtk", "roads.csv"};
    for (size_t i = 0; i < TK_COUNT(names); i++) {
        double weights[2];
        assert_ok(tkgcn_mesh_write(mesh, scratch_path(names[i])));
        graph = read_graph(scratch_path(names[i]), NULL);
        assert_ok(tkgcn_graph_get_weights(graph, weights, 2));
        assert_true(weights[0] == 2 && weights[1] == 3);
        tkgcn_graph_release(graph);
    }
    tkgcn_mesh_release(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_times_and_units_come_back),
        cmocka_unit_test(an_igb_header_has_short_crlf_lines),
        cmocka_unit_test(a_collection_holds_several_fields_whose_names_stay_text),
        cmocka_unit_test(a_failed_collection_leaves_the_old_frames),
        cmocka_unit_test(csv_continues_dates_and_names_which_stay_text),
        cmocka_unit_test(a_mesh_comes_back_as_far_as_each_format_holds_it),
        cmocka_unit_test(legacy_binary_is_big_endian),
        cmocka_unit_test(a_graph_makes_a_mesh_with_its_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
