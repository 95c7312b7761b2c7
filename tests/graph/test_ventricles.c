/* The built-in ventricles, and the mesher behind them. */
#include "support/check.h"

#include "graph/isosurface.h"

static tk_point corner_of(const tkgcn_graph *graph, size_t cell, size_t corner)
{
    return tk_graph_point(graph, (size_t)graph->cells[3 * cell + corner % 3]);
}

static double enclosed_volume(const tkgcn_graph *graph)
{
    double volume = 0;
    for (size_t cell = 0; cell < graph->cell_count; cell++)
        volume += tk_inner(corner_of(graph, cell, 0),
                           tk_cross(corner_of(graph, cell, 1), corner_of(graph, cell, 2)));
    return volume / 6;
}

static double ball(tk_point at)
{
    return tk_length(at) - 1;
}

static void a_ball_is_meshed_facing_outwards(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    assert_ok(tk_graph_create_isosurface(&(tk_solid){ball, {-1.23, -1.22, -1.21}, 18, 0.15}, 500, &graph));
    assert_int_equal(graph->node_count, 500);
    for (size_t node = 0; node < 500; node++)
        assert_close(tk_length(tk_graph_point(graph, node)), 1, 1e-4);
    assert_close(enclosed_volume(graph), 4 * M_PI / 3, 0.06);
    tkgcn_graph_release(graph);
}

static void the_ventricles_are_a_closed_surface_of_even_triangles(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_ventricles(&graph));
    assert_int_equal(graph->node_count, 1094);
    assert_int_equal(graph->cell_count, 2184);
    assert_int_equal(tkgcn_graph_edge_count(graph), 3276);
    for (size_t i = 0; i < 3 * graph->cell_count; i++) {
        tk_point at = corner_of(graph, i / 3, i);
        tk_point a = tk_minus(corner_of(graph, i / 3, i + 1), at),
                 b = tk_minus(corner_of(graph, i / 3, i + 2), at);
        assert_close(tk_length(a), 6.25, 2.75);
        assert_close(acos(tk_inner(tk_unit(a), tk_unit(b))) * 180 / M_PI, 65, 35);
    }
    assert_close(enclosed_volume(graph), 171000, 2000);
    tkgcn_graph_release(graph);
}

/* How many triangles a line along x passes through. */
static size_t count_crossings(const tkgcn_graph *graph, double y, double z)
{
    size_t count = 0;
    for (size_t cell = 0; cell < graph->cell_count; cell++) {
        size_t left = 0;
        for (size_t i = 0; i < 3; i++)
            left += tk_cross(tk_minus(corner_of(graph, cell, i), (tk_point){0, y, z}),
                             tk_minus(corner_of(graph, cell, i + 1), (tk_point){0, y, z}))
                        .x > 0;
        count += left % 3 == 0;
    }
    return count;
}

static void three_walls_part_two_cavities(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_ventricles(&graph));
    assert_int_equal(count_crossings(graph, 0, -10), 6);
    assert_int_equal(count_crossings(graph, 0, -63), 2);
    tkgcn_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_is_meshed_facing_outwards),
        cmocka_unit_test(the_ventricles_are_a_closed_surface_of_even_triangles),
        cmocka_unit_test(three_walls_part_two_cavities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
