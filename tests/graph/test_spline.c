/* Pseudo-coordinates and the B-spline basis. */
#include "graph/edges.h"

#include "graph/spline.h"

typedef struct {
    size_t count;
    int32_t indices[TK_MOST_SPLINE_TERMS];
    double values[TK_MOST_SPLINE_TERMS];
} terms;

static terms basis(int32_t degree, int32_t size, const double pseudo[3])
{
    terms found = {0};
    found.count = tk_spline_basis((tk_spline){degree, size}, pseudo, found.indices, found.values);
    return found;
}

static void axis_zero_varies_fastest(void **state)
{
    (void)state;
    terms found = basis(1, 3, (double[]){0.25, 0.5, 1});
    assert_int_equal(found.count, 2);
    assert_memory_equal(found.indices, ((int32_t[]){21, 22}), 2 * sizeof(int32_t));
    assert_close(found.values[0], 0.5, 0);
    assert_close(found.values[1], 0.5, 0);
}

static void higher_degrees_have_the_values_of_spline_conv(void **state)
{
    (void)state;
    const double expected[2][5] = {{0.005, 0.59, 0.405}, {0.010667, 0.414667, 0.538667, 0.036}};
    for (int32_t degree = 2; degree <= 3; degree++) {
        terms found = basis(degree, 5, (double[]){0.3, 0.8, 0.1});
        double along_x[5] = {0};
        for (size_t i = 0; i < found.count; i++)
            along_x[found.indices[i] % 5] += found.values[i];
        for (size_t i = 0; i < 5; i++)
            assert_close(along_x[i], expected[degree - 2][i], 1e-6);
    }
}

static void the_basis_sums_to_one_inside_the_weights_even_at_the_ends(void **state)
{
    (void)state;
    const double places[] = {-1e-7, 0, 0.37, 0.5, 1, 1 + 1e-7};
    for (int32_t degree = 1; degree <= 3; degree++)
        for (int32_t size = degree + 1; size < 9; size++)
            for (size_t i = 0; i < 216; i++) {
                terms found =
                    basis(degree, size, (double[]){places[i % 6], places[i / 6 % 6], places[i / 36]});
                double sum = 0;
                for (size_t term = 0; term < found.count; term++) {
                    assert_in_range(found.indices[term], 0, size * size * size - 1);
                    assert_true(found.values[term] > 0);
                    sum += found.values[term];
                }
                assert_close(sum, 1, 1e-14);
            }
}

static void one_scale_serves_all_axes_of_a_flat_mesh(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_edges((double[]){0, 0, 7, 4, 1, 7, 4, 3, 7}, 9, (int32_t[]){0, 1, 1, 2},
                                            4, &graph));
    double pseudo[12];
    tk_pseudo_coordinates(graph, pseudo);
    const double expected[] = {1, 0.625, 0.5, 0, 0.375, 0.5, 0.5, 0.75, 0.5, 0.5, 0.25, 0.5};
    assert_memory_equal(pseudo, expected, sizeof expected);
    tkgcn_graph_release(graph);
}

static void coincident_nodes_lie_at_the_kernels_centre(void **state)
{
    (void)state;
    tkgcn_graph *graph = star(2);
    double pseudo[12];
    tk_pseudo_coordinates(graph, pseudo);
    for (size_t i = 0; i < 12; i++)
        assert_close(pseudo[i], 0.5, 0);
    tkgcn_graph_release(graph);
}

static void each_neighbour_on_a_grid_has_its_own_weight(void **state)
{
    (void)state;
    double points[27] = {0}, pseudo[48];
    int32_t edges[18];
    for (int32_t node = 0; node < 9; node++) {
        int32_t column = node % 3, row = node / 3;
        points[3 * node] = column, points[3 * node + 1] = row;
        edges[2 * node] = 4, edges[2 * node + 1] = node;
    }
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_edges(points, 27, edges, 18, &graph));
    tk_pseudo_coordinates(graph, pseudo);
    assert_int_equal(tk_graph_degree(graph, 4), 8);
    for (size_t i = graph->offsets[4]; i < graph->offsets[5]; i++) {
        terms found = basis(1, 3, pseudo + 3 * i);
        assert_int_equal(found.count, 1);
        assert_int_equal(found.indices[0], 9 + graph->neighbours[i]);
    }
    tkgcn_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(axis_zero_varies_fastest),
        cmocka_unit_test(higher_degrees_have_the_values_of_spline_conv),
        cmocka_unit_test(the_basis_sums_to_one_inside_the_weights_even_at_the_ends),
        cmocka_unit_test(one_scale_serves_all_axes_of_a_flat_mesh),
        cmocka_unit_test(coincident_nodes_lie_at_the_kernels_centre),
        cmocka_unit_test(each_neighbour_on_a_grid_has_its_own_weight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
