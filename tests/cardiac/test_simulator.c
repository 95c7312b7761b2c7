/* The simulator as a host sees it: stepping, state, currents and refusals. */
#include "cardiac/fixtures.h"

enum { NODES = 11 * 3, STATES = 2 * NODES };

static tkgcn_graph *sheet;

static int make_sheet(void **state)
{
    (void)state;
    sheet = lattice((size_t[]){10, 2, 0}, 3, NULL);
    return 0;
}

static int release_sheet(void **state)
{
    (void)state;
    tkgcn_graph_release(sheet);
    return 0;
}

static tkgcn_simulator *on_sheet(const char *yaml)
{
    return new_simulator((recipe){sheet, .yaml = yaml});
}

static float stimulus_at(const tkgcn_simulator *simulator, size_t node)
{
    float current[NODES];
    assert_ok(tkgcn_simulator_get_stimulus(simulator, current, NODES));
    return current[node];
}

static void the_defaults_rest_and_outlive_the_graph(void **state)
{
    (void)state;
    tkgcn_graph *graph = lattice((size_t[]){10, 2, 0}, 3, NULL);
    tkgcn_simulator *simulator = NULL;
    assert_ok(tkgcn_simulator_create(NULL, graph, NULL, &simulator));
    tkgcn_graph_release(graph);
    assert_memory_equal(run(simulator, 3), (float[3 * NODES]){0}, sizeof(float[3 * NODES]));
    assert_close(tkgcn_simulator_time(simulator), 1.5, 0);
    assert_close(tkgcn_simulator_frame_interval(simulator), 0.5, 0);
    tkgcn_simulator_release(simulator);
}

static void pulses_are_averaged_over_each_frame_and_add_up(void **state)
{
    (void)state;
    tkgcn_simulator *simulator =
        on_sheet("stimuli:\n"
                 "- {node: 0, radius: 3, start: 0.4, duration: 0.3, period: 1.1, count: 2}\n"
                 "- {point: [4, 0, 0], radius: 2, start: 0.5, amplitude: 0.25}");
    const double first[] = {0.2, 0.4, 0, 0.6, 0, 0, 0}, second[] = {0, 0.25, 0.25, 0, 0, 0, 0};
    assert_close(stimulus_at(simulator, 0), 0, 0);
    for (size_t frame = 0; frame < TK_COUNT(first); frame++) {
        run(simulator, 1);
        assert_close(stimulus_at(simulator, 0), first[frame], 1e-7);
        assert_close(stimulus_at(simulator, 1), first[frame] + second[frame], 1e-7);
        assert_close(stimulus_at(simulator, 2), second[frame], 1e-7);
        assert_close(stimulus_at(simulator, 3), 0, 0);
    }
    tkgcn_simulator_release(simulator);
}

static void a_hosts_current_acts_like_a_stimulus(void **state)
{
    (void)state;
    const float *expected =
        simulate((recipe){sheet, .yaml = "stimuli: [{node: 4, radius: 0, amplitude: 0.5}]"}, 3);
    tkgcn_simulator *simulator = on_sheet("");
    assert_ok(tkgcn_simulator_set_current(simulator, (float[NODES]){[4] = 0.5F}, NODES));
    assert_memory_equal(run(simulator, 2), expected, sizeof(float[2][NODES]));
    assert_ok(tkgcn_simulator_set_current(simulator, NULL, 0));
    assert_close(stimulus_at(simulator, 4), 0.5, 0);
    assert_memory_equal(run(simulator, 1), expected + (size_t)2 * NODES, sizeof(float[NODES]));
    assert_close(stimulus_at(simulator, 4), 0, 0);
    tkgcn_simulator_release(simulator);
}

static void a_run_resumes_from_its_state_in_another_simulator(void **state)
{
    (void)state;
    tkgcn_simulator *first = on_sheet("stimuli: [{node: 0}]"), *second = on_sheet("");
    float saved[STATES];
    const float *voltage = run(first, 5);
    assert_ok(tkgcn_simulator_get_state(first, saved, STATES));
    assert_true(saved[2] == voltage[4 * NODES + 1] && saved[2] > 0.9 && saved[3] > 0);
    assert_ok(tkgcn_simulator_set_state(second, saved, STATES));
    assert_memory_equal(run(first, 60), run(second, 60), sizeof(float[60][NODES]));
    tkgcn_simulator_release(first);
    tkgcn_simulator_release(second);
}

static void a_long_frame_gives_the_bits_of_several_short_ones(void **state)
{
    (void)state;
    const float *all = simulate((recipe){sheet, .yaml = "stimuli: [{node: 0, start: 0.3}]"}, 10);
    tkgcn_simulator *simulator = on_sheet("{stimuli: [{node: 0, start: 0.3}], frame_interval: 5}");
    assert_memory_equal(run(simulator, 1), all + (size_t)9 * NODES, sizeof(float[NODES]));
    assert_close(stimulus_at(simulator, 0), 0.2, 1e-7);
    assert_close(tkgcn_simulator_time(simulator), 5, 0);
    tkgcn_simulator_release(simulator);
}

static void the_reported_settings_repeat_the_run(void **state)
{
    (void)state;
    tkgcn_graph *graph = ventricles();
    tkgcn_simulator *first = new_simulator((recipe){graph, .yaml = "{protocol: 3, time_step: 0.03}"}),
                    *second = NULL;
    assert_close(tkgcn_simulator_time_step(first), 0.5 / 17, 0);
    tkgcn_config *config = NULL;
    char protocol[8];
    assert_ok(tkgcn_simulator_get_config(first, &config));
    assert_ok(tkgcn_config_get(config, "protocol", protocol, sizeof protocol, NULL));
    assert_string_equal(protocol, "none");
    assert_ok(tkgcn_simulator_create(NULL, graph, config, &second));
    assert_memory_equal(run(first, 200), run(second, 200), sizeof(float[200][1094]));
    tkgcn_config_release(config);
    tkgcn_simulator_release(first);
    tkgcn_simulator_release(second);
    tkgcn_graph_release(graph);
}

static void a_diverged_or_refused_call_changes_nothing(void **state)
{
    (void)state;
    tkgcn_simulator *simulator = on_sheet("stimuli: [{node: 0}]");
    const float *expected = simulate((recipe){sheet, .yaml = "stimuli: [{node: 0}]"}, 4);
    float values[STATES] = {[9] = 1e6F};
    run(simulator, 1);
    assert_ok(tkgcn_simulator_set_current(simulator, values, NODES));
    assert_fails(tkgcn_simulator_step(simulator, 5, NULL, 0), TKGCN_ERROR_DIVERGED, "by time 1:");
    assert_close(stimulus_at(simulator, 9), 0, 0);
    assert_ok(tkgcn_simulator_set_current(simulator, NULL, 0));
    values[9] = NAN;
    assert_fails(tkgcn_simulator_set_current(simulator, values, NODES), TKGCN_ERROR_ARGUMENT,
                 "node 9 is nan");
    assert_fails(tkgcn_simulator_set_state(simulator, values, STATES), TKGCN_ERROR_ARGUMENT, "node 4");
    values[2] = -80;
    assert_fails(tkgcn_simulator_set_state(simulator, values, STATES), TKGCN_ERROR_ARGUMENT, "voltage -80");
    assert_fails(tkgcn_simulator_set_state(simulator, values, NODES), TKGCN_ERROR_SHAPE, "33 x 2");
    assert_fails(tkgcn_simulator_step(simulator, 3, values, STATES), TKGCN_ERROR_SHAPE, "3 x 33");
    assert_fails(tkgcn_simulator_step(simulator, 1, NULL, NODES), TKGCN_ERROR_ARGUMENT, "NULL");
    assert_memory_equal(run(simulator, 3), expected + NODES, sizeof(float[3][NODES]));
    tkgcn_simulator_release(simulator);
}

static void settings_that_do_not_fit_are_named(void **state)
{
    (void)state;
    assert_refused(sheet, "stimuli: [{node: 0}, {node: 33}]", "stimulus 2 of 2: node is 33");
    assert_refused(sheet, "stimuli: [{radius: 2}]", "either a node or a point");
    assert_refused(sheet, "stimuli: [{node: 1, point: [0, 0, 0]}]", "either a node or a point");
    assert_refused(sheet, "stimuli: [{point: [0, 0]}]", "2 coordinates");
    assert_refused(sheet, "stimuli: [{point: [0, 0, 50]}]", "nearest is 50 away");
    assert_refused(sheet, "stimuli: [{node: 0, radius: 40}]", "covers the whole mesh");
    assert_refused(sheet, "stimuli: [{node: 0, count: 3}]", "needs a period");
    assert_refused(sheet, "stimuli: [{node: 0, period: 0.5}]", "shorter than the duration");
    assert_refused(sheet, "regions: [{tag: 2}]", "no cell has a tag");
    assert_refused(sheet, "regions: [{tag: 2}, {tag: 1}, {tag: 2}]", "tag 2 twice");
    assert_refused(sheet, "time_step: 1e-300", "smallest_time_step");
}

static void a_mesh_without_tissue_or_with_a_bad_fibre_is_refused(void **state)
{
    (void)state;
    tkgcn_simulator *simulator = NULL;
    double fibres[3 * 40] = {[16] = INFINITY};
    assert_fails(try_simulator((recipe){sheet, "", .fibres = fibres}, &simulator), TKGCN_ERROR_ARGUMENT,
                 "cell 5");
    assert_fails(tkgcn_simulator_create_with_tissue(NULL, sheet, NULL, fibres, 99, NULL, 0, &simulator),
                 TKGCN_ERROR_SHAPE, "40 x 3");
    tkgcn_graph *edges = NULL, *flat = NULL;
    assert_ok(tkgcn_graph_create_from_nearest(sheet->points, 9, 1, &edges));
    assert_fails(tkgcn_simulator_create(NULL, edges, NULL, &simulator), TKGCN_ERROR_ARGUMENT, "only edges");
    assert_ok(tkgcn_graph_create_from_triangles(sheet->points, 9, (int32_t[]){0, 1, 2, 1, 1, 0}, 6, &flat));
    assert_fails(tkgcn_simulator_create(NULL, flat, NULL, &simulator), TKGCN_ERROR_ARGUMENT, "any area");
    tkgcn_graph_release(edges);
    tkgcn_graph_release(flat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_rest_and_outlive_the_graph),
        cmocka_unit_test(pulses_are_averaged_over_each_frame_and_add_up),
        cmocka_unit_test(a_hosts_current_acts_like_a_stimulus),
        cmocka_unit_test(a_run_resumes_from_its_state_in_another_simulator),
        cmocka_unit_test(a_long_frame_gives_the_bits_of_several_short_ones),
        cmocka_unit_test(the_reported_settings_repeat_the_run),
        cmocka_unit_test(a_diverged_or_refused_call_changes_nothing),
        cmocka_unit_test(settings_that_do_not_fit_are_named),
        cmocka_unit_test(a_mesh_without_tissue_or_with_a_bad_fibre_is_refused),
    };
    return cmocka_run_group_tests(tests, make_sheet, release_sheet);
}
