/* Building graphs from cells, edges and points, and ordering their nodes. */
#include "graph/edges.h"

#include "base/random.h"

#include <stdlib.h>

static const double cube[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1};

static void shuffled_repeated_and_one_way_edges_give_one_graph(void **state)
{
    (void)state;
    const int32_t messy[] = {3, 1, 2, 2, 0, 1, 1, 3, 2, 0, 1, 3, 3, 2, 1, 0};
    tkgcn_graph *graph = graph_on_a_line(NULL, 5, messy, TK_COUNT(messy));
    assert_edges(graph, 0, 1, 0, 2, 1, 3, 2, 3);
    assert_memory_equal(graph->offsets, ((size_t[]){0, 2, 4, 6, 8, 8}), 6 * sizeof(size_t));
    assert_memory_equal(graph->neighbours, ((int32_t[]){1, 2, 0, 3, 0, 3, 1, 2}), 8 * sizeof(int32_t));
    assert_int_equal(tkgcn_graph_cell_count(graph) + tkgcn_graph_corner_count(graph), 0);
    assert_ok(tkgcn_graph_get_cells(graph, NULL, 0));
    tkgcn_graph_release(graph);
}

static void a_tetrahedron_has_six_edges(void **state)
{
    (void)state;
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_tetrahedra(cube, 15, (int32_t[]){4, 1, 0, 2}, 4, &graph));
    assert_edges(graph, 0, 1, 0, 2, 0, 4, 1, 2, 1, 4, 2, 4);
    assert_int_equal(tkgcn_graph_corner_count(graph), 4);
    tkgcn_graph_release(graph);
}

static void the_nearest_corners_of_a_quad_and_a_hexahedron_are_their_edges(void **state)
{
    (void)state;
    tkgcn_graph *quad = NULL, *hexahedron = NULL;
    assert_ok(tkgcn_graph_create_from_nearest(cube, 12, 2, &quad));
    assert_edges(quad, 0, 1, 0, 2, 1, 3, 2, 3);
    assert_ok(tkgcn_graph_create_from_nearest(cube, 24, 3, &hexahedron));
    assert_edges(hexahedron, 0, 1, 0, 2, 0, 4, 1, 3, 1, 5, 2, 3, 2, 6, 3, 7, 4, 5, 4, 6, 5, 7, 6, 7);
    tkgcn_graph_release(quad);
    tkgcn_graph_release(hexahedron);
}

static void a_surface_comes_back_as_it_was_given(void **state)
{
    (void)state;
    const int32_t triangles[] = {2, 0, 1, 1, 3, 2, 3, 3, 1};
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_triangles(cube, 12, triangles, 9, &graph));
    assert_edges(graph, 0, 1, 0, 2, 1, 2, 1, 3, 2, 3);
    assert_int_equal(tkgcn_graph_cell_count(graph), 3);
    double points[12];
    int32_t cells[9];
    assert_ok(tkgcn_graph_get_points(graph, points, 12));
    assert_ok(tkgcn_graph_get_cells(graph, cells, 9));
    assert_memory_equal(points, cube, sizeof points);
    assert_memory_equal(cells, triangles, sizeof cells);
    assert_fails(tkgcn_graph_get_points(graph, points, 11), TKGCN_ERROR_SHAPE,
                 "11 values, but it needs 4 x 3");
    assert_fails(tkgcn_graph_get_edges(graph, NULL, 10), TKGCN_ERROR_ARGUMENT, "edges is NULL");
    tkgcn_graph_release(graph);
}

static void a_bad_mesh_is_refused_by_name(void **state)
{
    (void)state;
    const int32_t nodes[] = {0, 1, 2, 1, 2, 4, -1, 0};
    tkgcn_graph *graph = (tkgcn_graph *)&graph;
    assert_fails(tkgcn_graph_create_from_triangles(cube, 12, nodes, 6, &graph), TKGCN_ERROR_ARGUMENT,
                 "triangle 1 names node 4");
    assert_null(graph);
    assert_fails(tkgcn_graph_create_from_edges(cube, 24, nodes, 8, &graph), TKGCN_ERROR_ARGUMENT, "node -1");
    assert_fails(tkgcn_graph_create_from_tetrahedra(cube, 24, nodes, 6, &graph), TKGCN_ERROR_SHAPE,
                 "no multiple of 4");
    assert_fails(tkgcn_graph_create_from_triangles(cube, 12, nodes, 0, &graph), TKGCN_ERROR_SHAPE,
                 "no triangles");
    assert_fails(tkgcn_graph_create_from_edges(cube, 0, nodes, 0, &graph), TKGCN_ERROR_SHAPE, "no points");
    assert_fails(tkgcn_graph_create_from_edges(NULL, 3, nodes, 0, &graph), TKGCN_ERROR_ARGUMENT, "NULL");
    assert_fails(tkgcn_graph_create_from_edges(cube, 3ULL << 31, nodes, 0, &graph), TKGCN_ERROR_SHAPE,
                 "limit");
    assert_fails(tkgcn_graph_create_from_nearest((double[]){0, 0, 0, 0, NAN, 0}, 6, 1, &graph),
                 TKGCN_ERROR_ARGUMENT, "y of node 1 is nan");
    assert_fails(tkgcn_graph_create_from_nearest(cube, 12, 4, &graph), TKGCN_ERROR_ARGUMENT, "is 4");
    assert_fails(tkgcn_graph_create_from_nearest(cube, 12, 0, &graph), TKGCN_ERROR_ARGUMENT, "is 0");
}

/* How many other nodes are nearer to `node` than `other` is. */
static size_t count_nearer(const tkgcn_graph *graph, size_t node, size_t other)
{
    size_t count = 0;
    tk_point centre = tk_graph_point(graph, node);
    double limit = tk_distance(centre, tk_graph_point(graph, other));
    for (size_t rival = 0; rival < graph->node_count; rival++) {
        double distance = tk_distance(centre, tk_graph_point(graph, rival));
        count += rival != node && (distance < limit || (distance == limit && rival < other));
    }
    return count;
}

static void nearest_neighbours_match_a_full_search_with_many_ties(void **state)
{
    (void)state;
    enum { NODES = 131 };
    static int32_t expected[NODES * NODES];
    tk_random random = tk_random_stream(1, "test", 0);
    double points[3 * NODES];
    for (size_t i = 0; i < TK_COUNT(points); i++)
        points[i] = (double)tk_random_below(&random, 5);
    for (size_t k = 1; k < 40; k += 6) {
        tkgcn_graph *graph = NULL;
        assert_ok(tkgcn_graph_create_from_nearest(points, TK_COUNT(points), k, &graph));
        size_t length = 0;
        for (size_t low = 0; low < NODES; low++)
            for (size_t high = low + 1; high < NODES; high++)
                if (count_nearer(graph, low, high) < k || count_nearer(graph, high, low) < k)
                    expected[length++] = (int32_t)low, expected[length++] = (int32_t)high;
        check_edges(graph, expected, length);
        tkgcn_graph_release(graph);
    }
}

static void coincident_points_join_the_lowest_nodes(void **state)
{
    (void)state;
    const size_t node_count = 200000;
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_nearest(guarded_memory(3 * node_count * sizeof(double)), 3 * node_count,
                                              2, &graph));
    assert_int_equal(tkgcn_graph_edge_count(graph), 2 * node_count - 3);
    assert_int_equal(tk_graph_degree(graph, 1), node_count - 1);
    tkgcn_graph_release(graph);
}

/* Checks that the order is a permutation, and returns how far apart it puts neighbours at most. */
static int ordered_bandwidth(tkgcn_graph *graph)
{
    int32_t *order = guarded_memory(graph->node_count * sizeof *order);
    int32_t *places = guarded_memory(graph->node_count * sizeof *places);
    assert_ok(tk_graph_order(graph, order));
    for (size_t place = 0; place < graph->node_count; place++) {
        assert_int_equal(places[order[place]], 0);
        places[order[place]] = (int32_t)place + 1;
    }
    int widest = 0;
    for (size_t node = 0; node < graph->node_count; node++)
        for (size_t i = graph->offsets[node]; i < graph->offsets[node + 1]; i++)
            widest = (int)fmax(widest, abs(places[node] - places[graph->neighbours[i]]));
    tkgcn_graph_release(graph);
    return widest;
}

static void ordering_straightens_shuffled_paths(void **state)
{
    (void)state;
    const int32_t paths[] = {5, 2, 2, 0, 0, 7, 7, 3, 8, 1, 1, 6};
    assert_int_equal(ordered_bandwidth(graph_on_a_line(NULL, 9, paths, TK_COUNT(paths))), 1);
    assert_int_equal(ordered_bandwidth(star(100000)), 99999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shuffled_repeated_and_one_way_edges_give_one_graph),
        cmocka_unit_test(a_tetrahedron_has_six_edges),
        cmocka_unit_test(the_nearest_corners_of_a_quad_and_a_hexahedron_are_their_edges),
        cmocka_unit_test(a_surface_comes_back_as_it_was_given),
        cmocka_unit_test(a_bad_mesh_is_refused_by_name),
        cmocka_unit_test(nearest_neighbours_match_a_full_search_with_many_ties),
        cmocka_unit_test(coincident_points_join_the_lowest_nodes),
        cmocka_unit_test(ordering_straightens_shuffled_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
