/* Networks: weighted edges, adjacency matrices, and graphs without coordinates or with split cells. */
#include "edges.h"

#include "graph/spline.h"

#define assert_weights(graph, ...)                                                                           \
    check_weights(graph, (const double[]){__VA_ARGS__}, TK_COUNT(((const double[]){__VA_ARGS__})))

static void check_weights(const tkgcn_graph *graph, const double *expected, size_t length)
{
    double *weights = guarded_memory(length * sizeof *weights);
    assert_ok(tkgcn_graph_get_weights(graph, weights, length));
    assert_memory_equal(weights, expected, length * sizeof *weights);
}

/* A ring of four nodes whose heavy edges are 1-2 and 3-0, and a node apart. */
static tkgcn_graph *ring(void)
{
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_weighted_edges(5, NULL, 0, (int32_t[]){0, 1, 1, 2, 2, 3, 3, 0, 1, 0},
                                                     10, (double[]){1, 8, 2, 4, 0.5}, 5, &graph));
    return graph;
}

static void a_list_and_a_matrix_give_the_same_network(void **state)
{
    (void)state;
    tkgcn_graph *graphs[2] = {NULL};
    assert_ok(tkgcn_graph_create_from_weighted_edges(3, NULL, 0, (int32_t[]){2, 1, 0, 0, 1, 0, 0, 1, 2, 1},
                                                     10, (double[]){5, 9, 2, 3, 4}, 5, &graphs[0]));
    assert_ok(tkgcn_graph_create_from_adjacency(3, (double[9]){[8] = 7}, 9,
                                                (double[]){1, 3, 0, 2, 1, 0, 0, 5, 1}, 9, &graphs[1]));
    double points[9] = {0};
    assert_fails(tkgcn_graph_get_points(graphs[0], points, 9), TKGCN_ERROR_STATE, "no coordinates");
    assert_ok(tkgcn_graph_get_points(graphs[1], points, 9));
    assert_close(points[8], 7, 0);
    for (int32_t i = 0; i < 2; i++) {
        assert_int_equal(tkgcn_graph_has_points(graphs[i]), i);
        assert_edges(graphs[i], 0, 1, 1, 2);
        assert_weights(graphs[i], 3, 2, 5, 5);
        tkgcn_graph_release(graphs[i]);
    }
}

static void bad_weights_and_sizes_are_refused(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    const double bad[] = {-1, NAN, INFINITY};
    for (size_t i = 0; i < TK_COUNT(bad); i++)
        assert_fails(tkgcn_graph_create_from_adjacency(2, NULL, 0, (double[]){0, 1, bad[i], 0}, 4, &graph),
                     TKGCN_ERROR_ARGUMENT, "from node 1 to node 0");
    assert_fails(tkgcn_graph_create_from_adjacency(2, NULL, 0, bad, 3, &graph), TKGCN_ERROR_SHAPE, "2 x 2");
    assert_fails(tkgcn_graph_create_from_adjacency(0, NULL, 0, NULL, 0, &graph), TKGCN_ERROR_SHAPE, "not 0");
    assert_fails(tkgcn_graph_create_from_weighted_edges(2, NULL, 0, (int32_t[]){0, 2}, 2, NULL, 0, &graph),
                 TKGCN_ERROR_ARGUMENT, "names node 2");
    assert_fails(tkgcn_graph_create_from_weighted_edges(2, bad, 3, NULL, 0, NULL, 0, &graph),
                 TKGCN_ERROR_SHAPE, "points");
    assert_null(graph);
}

static void pseudo_coordinates_come_from_weights_and_degrees(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_weighted_edges(3, NULL, 0, (int32_t[]){0, 1, 1, 2}, 4, (double[]){2, 8},
                                                     2, &graph));
    double pseudo[12];
    const double expected[] = {0.25, 0, 1, 0.25, 1, 0, 1, 1, 0, 1, 0, 1};
    tk_pseudo_coordinates(graph, pseudo);
    assert_memory_equal(pseudo, expected, sizeof expected);
    tkgcn_graph_release(graph);
}

static void heavy_edges_are_matched_and_light_ones_add_up(void **state)
{
    (void)state;
    tkgcn_graph *graph = ring(), *coarse = NULL;
    int32_t clusters[5];
    const int32_t expected[] = {0, 1, 1, 0, 2};
    assert_ok(tkgcn_graph_coarsen(graph, 6, clusters, 5, &coarse));
    assert_memory_equal(clusters, expected, sizeof expected);
    assert_false(tkgcn_graph_has_points(coarse));
    assert_edges(coarse, 0, 1);
    assert_weights(coarse, 3, 2.5);
    tkgcn_graph_release(coarse);
    tkgcn_graph_release(graph);
}

static void a_simulator_refuses_a_network(void **state)
{
    (void)state;
    tkgcn_graph *graph = ring();
    tkgcn_simulator *simulator = NULL;
    assert_fails(tkgcn_simulator_create(NULL, graph, NULL, &simulator), TKGCN_ERROR_ARGUMENT,
                 "no coordinates");
    tkgcn_graph_release(graph);
}

static void a_split_quad_has_four_edges_and_simulates_as_its_triangles(void **state)
{
    (void)state;
    const double points[] = {0, 0, 0, 2, 0, 0, 2, 3, 0, 0, 2, 0};
    const int32_t cells[] = {0, 1, 2, 0, 2, 3}, sides[] = {0, 1, 1, 2, 2, 3, 3, 0};
    tkgcn_graph *graphs[2] = {NULL};
    assert_fails(tkgcn_graph_create_from_split_cells(points, 12, cells, 6, 4, sides, 8, graphs),
                 TKGCN_ERROR_SHAPE, "no multiple of 4");
    assert_ok(tkgcn_graph_create_from_split_cells(points, 12, cells, 6, 3, sides, 8, &graphs[0]));
    assert_ok(tkgcn_graph_create_from_triangles(points, 12, cells, 6, &graphs[1]));
    assert_edges(graphs[0], 0, 1, 0, 3, 1, 2, 2, 3);
    float voltage[2][4];
    for (size_t i = 0; i < 2; i++) {
        tkgcn_simulator *simulator = NULL;
        assert_ok(tkgcn_simulator_create(NULL, graphs[i], NULL, &simulator));
        assert_ok(tkgcn_simulator_set_state(simulator, (float[8]){1}, 8));
        assert_ok(tkgcn_simulator_step(simulator, 1, voltage[i], 4));
        tkgcn_simulator_release(simulator);
        tkgcn_graph_release(graphs[i]);
    }
    assert_true(voltage[0][2] > 0);
    assert_memory_equal(voltage[0], voltage[1], sizeof voltage[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_and_a_matrix_give_the_same_network),
        cmocka_unit_test(bad_weights_and_sizes_are_refused),
        cmocka_unit_test(pseudo_coordinates_come_from_weights_and_degrees),
        cmocka_unit_test(heavy_edges_are_matched_and_light_ones_add_up),
        cmocka_unit_test(a_simulator_refuses_a_network),
        cmocka_unit_test(a_split_quad_has_four_edges_and_simulates_as_its_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
