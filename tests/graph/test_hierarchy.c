/* Graclus matching, a caller's own clusters, and the coarse graphs of both. */
#include "graph/edges.h"

#include "graph/hierarchy.h"

#define assert_clusters(clusters, ...)                                                                       \
    assert_memory_equal(clusters, ((int32_t[]){__VA_ARGS__}), sizeof((int32_t[]){__VA_ARGS__}))

/* A path that is folded back, so that its ends are near in space but not along the edges. */
static tkgcn_graph *folded_path(void)
{
    return graph_on_a_line((double[]){0, 10, 11, 20, 22, 1}, 6, (int32_t[]){0, 1, 1, 2, 2, 3, 3, 4, 4, 5},
                           10);
}

static void the_shortest_edges_are_matched_first(void **state)
{
    (void)state;
    tkgcn_graph *graph = folded_path(), *contracted = NULL, *nearest = NULL;
    int32_t clusters[6];
    assert_ok(tkgcn_graph_coarsen(graph, 0, clusters, 6, &contracted));
    assert_clusters(clusters, 0, 1, 1, 2, 2, 3);
    assert_close(tk_graph_point(contracted, 1).x, 10.5, 0);
    assert_close(tk_graph_point(contracted, 2).x, 21, 0);
    assert_edges(contracted, 0, 1, 1, 2, 2, 3);
    assert_ok(tkgcn_graph_coarsen(graph, 1, NULL, 0, &nearest));
    assert_edges(nearest, 0, 3, 1, 2, 1, 3);
    tkgcn_graph_release(graph);
    tkgcn_graph_release(contracted);
    tkgcn_graph_release(nearest);
}

static void five_nodes_with_one_edge_give_four_clusters(void **state)
{
    (void)state;
    tkgcn_graph *graph = graph_on_a_line((double[]){0, 1, 2, 3, 4}, 5, (int32_t[]){3, 1}, 2), *coarse = NULL;
    int32_t clusters[5];
    assert_ok(tkgcn_graph_coarsen(graph, 0, clusters, 5, &coarse));
    assert_clusters(clusters, 0, 1, 2, 1, 3);
    assert_int_equal(tkgcn_graph_node_count(coarse), 4);
    assert_ok(tkgcn_graph_get_edges(coarse, NULL, 0));
    tkgcn_graph_release(graph);
    tkgcn_graph_release(coarse);
}

static void a_star_coarsens_alike_twice_and_from_its_saved_clusters(void **state)
{
    (void)state;
    tkgcn_graph *graph = star(100);
    tk_hierarchy first, second, reloaded;
    tk_hierarchy_start(&first, graph);
    tk_hierarchy_start(&second, graph);
    tk_hierarchy_start(&reloaded, graph);
    tkgcn_graph_release(graph);
    assert_ok(tk_hierarchy_deepen(&first, 31, 0));
    assert_ok(tk_hierarchy_deepen(&second, 31, 0));
    for (size_t level = 0; level < 31; level++) {
        size_t node_count = first.graphs[level]->node_count;
        assert_int_equal(node_count, 101 - level);
        assert_memory_equal(first.clusters[level], second.clusters[level], node_count * sizeof(int32_t));
        assert_ok(tk_hierarchy_coarsen(&reloaded, first.clusters[level], node_count, 0));
    }
    assert_int_equal(tkgcn_graph_edge_count(reloaded.graphs[31]), 69);
    assert_memory_equal(reloaded.graphs[31]->neighbours, first.graphs[31]->neighbours, 138 * sizeof(int32_t));
    assert_fails(tk_hierarchy_coarsen(&first, NULL, 0, 0), TKGCN_ERROR_ARGUMENT, "at most 31 times");
    tk_hierarchy_free(&first);
    tk_hierarchy_free(&second);
    tk_hierarchy_free(&reloaded);
    tk_hierarchy_free(&reloaded);
}

static void coarsening_goes_on_past_one_node(void **state)
{
    (void)state;
    tkgcn_graph *graph = folded_path();
    tk_hierarchy hierarchy;
    tk_hierarchy_start(&hierarchy, graph);
    assert_ok(tk_hierarchy_deepen(&hierarchy, 5, 6));
    assert_int_equal(tkgcn_graph_edge_count(hierarchy.graphs[1]), 6);
    assert_int_equal(hierarchy.graphs[3]->node_count, 1);
    assert_int_equal(hierarchy.graphs[5]->node_count, 1);
    tk_hierarchy_free(&hierarchy);
    tkgcn_graph_release(graph);
}

static void a_callers_clusters_replace_the_matching(void **state)
{
    (void)state;
    tkgcn_graph *graph = folded_path(), *middle = NULL, *coarse = NULL;
    assert_ok(tkgcn_graph_set_clusters(graph, 0, (int32_t[]){2, 2, 2, 0, 3, 1}, 6));
    assert_ok(tkgcn_graph_set_clusters(graph, 1, (int32_t[]){0, 0, 1, 2}, 4));
    tk_hierarchy hierarchy;
    tk_hierarchy_start(&hierarchy, graph);
    assert_ok(tk_hierarchy_deepen(&hierarchy, 3, 0));
    assert_close(tk_graph_point(hierarchy.graphs[1], 2).x, 7, 0);
    assert_clusters(hierarchy.clusters[1], 0, 0, 1, 2);
    assert_clusters(hierarchy.clusters[2], 0, 0, 1);
    tk_hierarchy_free(&hierarchy);

    int32_t clusters[6];
    assert_ok(tkgcn_graph_coarsen(graph, 0, NULL, 0, &middle));
    assert_ok(tkgcn_graph_coarsen(middle, 0, clusters, 4, &coarse));
    assert_clusters(clusters, 0, 0, 1, 2);
    tkgcn_graph_release(coarse);

    assert_ok(tkgcn_graph_set_clusters(graph, 0, NULL, 0));
    assert_ok(tkgcn_graph_coarsen(graph, 0, clusters, 6, &coarse));
    assert_clusters(clusters, 0, 1, 1, 2, 2, 3);
    tkgcn_graph_release(graph);
    tkgcn_graph_release(middle);
    tkgcn_graph_release(coarse);
}

static void bad_clusters_are_refused_and_change_nothing(void **state)
{
    (void)state;
    tkgcn_graph *graph = star(2), *coarse = NULL;
    int32_t clusters[3] = {1, 0, 0};
    assert_fails(tkgcn_graph_set_clusters(graph, 1, clusters, 3), TKGCN_ERROR_STATE, "level 0 before");
    assert_ok(tkgcn_graph_set_clusters(graph, 0, clusters, 3));
    assert_fails(tkgcn_graph_set_clusters(graph, 1, clusters, 3), TKGCN_ERROR_SHAPE, "level 1 has 2 nodes");
    assert_fails(tkgcn_graph_set_clusters(graph, 31, clusters, 3), TKGCN_ERROR_ARGUMENT, "level is 31");
    assert_fails(tkgcn_graph_set_clusters(graph, 0, (int32_t[]){0, 2, 2}, 3), TKGCN_ERROR_ARGUMENT,
                 "cluster 1");
    assert_fails(tkgcn_graph_set_clusters(graph, 0, (int32_t[]){0, -1, 1}, 3), TKGCN_ERROR_ARGUMENT, "-1");
    assert_fails(tkgcn_graph_set_clusters(graph, 0, (int32_t[]){0, 1, 3}, 3), TKGCN_ERROR_ARGUMENT,
                 "cluster 3");
    assert_fails(tkgcn_graph_coarsen(graph, 0, clusters, 2, &coarse), TKGCN_ERROR_SHAPE, "2 values");
    assert_ok(tkgcn_graph_coarsen(graph, 0, clusters, 3, &coarse));
    assert_clusters(clusters, 1, 0, 0);
    tkgcn_graph_release(graph);
    tkgcn_graph_release(coarse);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shortest_edges_are_matched_first),
        cmocka_unit_test(five_nodes_with_one_edge_give_four_clusters),
        cmocka_unit_test(a_star_coarsens_alike_twice_and_from_its_saved_clusters),
        cmocka_unit_test(coarsening_goes_on_past_one_node),
        cmocka_unit_test(a_callers_clusters_replace_the_matching),
        cmocka_unit_test(bad_clusters_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
