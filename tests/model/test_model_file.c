/* Saving and loading. */
#include "base/file.h"
#include "format/safetensors.h"
#include "support/models.h"

#include <unistd.h>

static char *saved_bytes(const tkgcn_model *model, size_t *size)
{
    char *bytes = NULL;
    assert_ok(tkgcn_model_save(model, scratch_path("model")));
    assert_ok(tk_file_read(scratch_path("model"), 1 << 24, &bytes, size));
    return bytes;
}

/* Takes over the graph. */
static void check_round_trip(tkgcn_graph *graph, const char *yaml)
{
    tkgcn_model *model = create_tiny_model(NULL, graph, yaml), *loaded = NULL;
    assert_ok(fit_wave(model, NULL, NULL));
    size_t size = 0, size_again = 0;
    char *bytes = saved_bytes(model, &size);
    assert_ok(tkgcn_model_load(NULL, scratch_path("model"), &loaded));
    assert_int_equal(hash_weights(loaded), hash_weights(model));
    assert_int_equal(hash_forecast(loaded), hash_forecast(model));
    assert_close(tkgcn_model_time_step(loaded), 2, 0);
    assert_int_equal(tkgcn_graph_edge_count(tkgcn_model_graph(loaded)), tkgcn_graph_edge_count(graph));
    assert_int_equal(tkgcn_graph_cell_count(tkgcn_model_graph(loaded)), tkgcn_graph_cell_count(graph));
    char *again = saved_bytes(loaded, &size_again);
    assert_int_equal(size_again, size);
    assert_memory_equal(again, bytes, size);
    tk_free(bytes);
    tk_free(again);
    tkgcn_model_release(loaded);
    tkgcn_model_release(model);
    tkgcn_graph_release(graph);
}

static const double *random_points(size_t count)
{
    const float *values = random_floats(3 * count);
    double *points = guarded_memory(3 * count * sizeof *points);
    for (size_t i = 0; i < 3 * count; i++)
        points[i] = values[i];
    return points;
}

static tkgcn_graph *create_linked(const double *points, size_t count, const int32_t *edges, size_t length)
{
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_edges(points, 3 * count, edges, length, &graph));
    return graph;
}

static void triangles_come_back_with_any_settings(void **state)
{
    (void)state;
    check_round_trip(create_sheet(7, 5), "");
    check_round_trip(create_sheet(7, 5),
                     "{codec: {degree: 2, neighbours: 0, bottleneck: [], rate: 0.0123456789},"
                     " transformer.norm: pre, scaling: standard}");
}

static void the_callers_clusters_come_back(void **state)
{
    (void)state;
    int32_t clusters[NODES];
    for (int32_t node = 0; node < NODES; node++)
        clusters[node] = node % 11;
    tkgcn_graph *graph = create_sheet(COLUMNS, NODES / COLUMNS);
    assert_ok(tkgcn_graph_set_clusters(graph, 0, clusters, NODES));
    check_round_trip(graph, "");
}

static void tetrahedra_and_nearest_neighbours_come_back(void **state)
{
    (void)state;
    const int32_t tetrahedra[] = {0, 1, 2, 3, 1, 2, 3, 4, 5, 4, 3, 2}; /* node 6 is in none */
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_tetrahedra(random_points(7), 21, tetrahedra, 12, &graph));
    check_round_trip(graph, "");
    assert_ok(tkgcn_graph_create_from_nearest(random_points(29), 87, 4, &graph));
    check_round_trip(graph, "");
}

static void networks_and_split_cells_come_back(void **state)
{
    (void)state;
    const int32_t edges[] = {0, 1, 1, 0, 1, 2, 2, 3, 3, 0, 4, 2}, cells[] = {0, 1, 2, 0, 2, 3};
    const double weights[] = {1, 0.25, 3, 0, 2, 7};
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_weighted_edges(6, NULL, 0, edges, 12, weights, 6, &graph));
    check_round_trip(graph, "");
    assert_ok(tkgcn_graph_create_from_weighted_edges(6, random_points(6), 18, edges, 12, weights, 6, &graph));
    check_round_trip(graph, "");
    assert_ok(tkgcn_graph_create_from_split_cells(random_points(5), 15, cells, 6, 3, edges, 12, &graph));
    check_round_trip(graph, "");
}

static void edge_lists_and_isolated_nodes_come_back(void **state)
{
    (void)state;
    int32_t star[200] = {0};
    for (int32_t leaf = 1; leaf <= 100; leaf++)
        star[2 * leaf - 1] = leaf;
    static const char *const coarse_edges[] = {"codec.neighbours: 0", "codec.neighbours: 6"};
    for (size_t i = 0; i < TK_COUNT(coarse_edges); i++) {
        check_round_trip(create_linked(random_points(101), 101, star, 200), coarse_edges[i]);
        check_round_trip(create_linked(random_points(5), 5, star, 2), coarse_edges[i]);
        check_round_trip(create_linked(random_points(5), 5, star, 0), coarse_edges[i]);
        check_round_trip(create_linked(random_points(1), 1, star, 0), coarse_edges[i]);
        check_round_trip(create_linked((const double[15]){0}, 5, star, 8),
                         coarse_edges[i]); /* at one point */
    }
}

static void an_untrained_model_comes_back_untrained(void **state)
{
    (void)state;
    tkgcn_model *model = create_sheet_model(NULL, ""), *loaded = NULL;
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_model_save(model, scratch_path("model")));
    assert_ok(tkgcn_model_load(NULL, scratch_path("model"), &loaded));
    assert_fails(tkgcn_forecaster_create(NULL, loaded, &forecaster), TKGCN_ERROR_STATE, "not trained");
    assert_ok(fit_wave(model, NULL, NULL));
    assert_ok(fit_wave(loaded, NULL, NULL));
    assert_int_equal(hash_weights(loaded), hash_weights(model));
    tkgcn_model_release(model);
    tkgcn_model_release(loaded);
}

static void assert_refused(const char *path, tkgcn_status status, const char *words)
{
    tkgcn_model *model = guarded_memory(1);
    assert_fails(tkgcn_model_load(NULL, path, &model), status, words);
    assert_null(model);
}

static void assert_bytes_refused(const char *bytes, size_t size)
{
    const char *path = scratch_file("damaged", bytes, size);
    assert_refused(path, TKGCN_ERROR_FORMAT, path);
    assert_int_equal(unlink(path), 0);
}

static void a_cut_or_altered_file_is_refused(void **state)
{
    (void)state;
    tkgcn_model *model = create_fitted_model(NULL, "");
    size_t size = 0;
    char *bytes = saved_bytes(model, &size);
    for (size_t at = 0; at < size; at += at < 16 || at + 200 > size ? 1 : 61) {
        assert_bytes_refused(bytes, at);
        bytes[at] ^= 1;
        assert_bytes_refused(bytes, size);
        bytes[at] ^= 1;
    }
    assert_bytes_refused(bytes, size + 1);
    tk_free(bytes);
    tkgcn_model_release(model);
}

static void files_of_another_kind_or_version_are_refused(void **state)
{
    (void)state;
    const char *path = scratch_path("other");
    const tk_array array = {"values", TK_FLOAT32, 1, {3}, random_floats(3)};
    assert_refused(path, TKGCN_ERROR_IO, path);
    assert_ok(tk_archive_write(path, &array, 1, NULL, 0));
    assert_refused(path, TKGCN_ERROR_FORMAT, "not a tkgcn model");
    assert_ok(tk_archive_write(path, &array, 1, (tk_metadatum[]){{"format", "tkgcn"}, {"version", "99"}}, 2));
    assert_refused(path, TKGCN_ERROR_FORMAT, "version is 99");
    assert_ok(tk_archive_write(path, &array, 1, (tk_metadatum[]){{"format", "tkgcn"}, {"version", "1"}}, 2));
    assert_refused(path, TKGCN_ERROR_FORMAT, "is missing");
}

static void a_path_that_cannot_be_written_is_named(void **state)
{
    (void)state;
    tkgcn_model *model = create_sheet_model(NULL, "");
    assert_fails(tkgcn_model_save(model, scratch_path("absent/model")), TKGCN_ERROR_IO, "absent/model");
    assert_fails(tkgcn_model_save(model, NULL), TKGCN_ERROR_ARGUMENT, "path is NULL");
    tkgcn_model_release(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_come_back_with_any_settings),
        cmocka_unit_test(the_callers_clusters_come_back),
        cmocka_unit_test(tetrahedra_and_nearest_neighbours_come_back),
        cmocka_unit_test(networks_and_split_cells_come_back),
        cmocka_unit_test(edge_lists_and_isolated_nodes_come_back),
        cmocka_unit_test(an_untrained_model_comes_back_untrained),
        cmocka_unit_test(a_cut_or_altered_file_is_refused),
        cmocka_unit_test(files_of_another_kind_or_version_are_refused),
        cmocka_unit_test(a_path_that_cannot_be_written_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
