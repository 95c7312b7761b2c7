/* The three pacing protocols, and the search for their sites. */
#include "cardiac/fixtures.h"

#include "base/number.h"
#include "cardiac/settings.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t count;
    tk_stimulus stimuli[3];
    tk_point sites[3];
} plan;

static plan plan_of(const tkgcn_graph *graph, const char *yaml)
{
    tkgcn_simulator *simulator = new_simulator((recipe){graph, .yaml = yaml});
    tkgcn_config *config = NULL;
    assert_ok(tkgcn_simulator_get_config(simulator, &config));
    tk_records stimuli = ((const tk_simulator_settings *)tk_config_values(config))->stimuli;
    plan found = {.count = stimuli.count};
    for (size_t i = 0; i < stimuli.count; i++) {
        found.stimuli[i] = ((const tk_stimulus *)stimuli.items)[i];
        found.sites[i] = tk_graph_point(graph, (size_t)found.stimuli[i].node);
    }
    tkgcn_config_release(config);
    tkgcn_simulator_release(simulator);
    return found;
}

/* The share of nodes with at least `beats` upstrokes in the frames from `begin` to 1,499. */
static double share_beating(const float *voltage, size_t node_count, size_t begin, size_t beats)
{
    size_t beating = 0;
    for (size_t node = 0; node < node_count; node++) {
        size_t count = 0;
        for (size_t frame = begin; frame < 1500; frame++)
            count +=
                voltage[frame * node_count + node] > 0.5 && voltage[(frame - 1) * node_count + node] <= 0.5;
        beating += count >= beats;
    }
    return (double)beating / (double)node_count;
}

static void every_paced_beat_spreads_over_the_ventricles(void **state)
{
    (void)state;
    tkgcn_graph *graph = ventricles();
    const float *regular = simulate((recipe){graph, .yaml = "protocol: 1"}, 1500);
    assert_close(share_beating(regular, 1094, 1, 14), 1, 0);
    assert_close(share_beating(regular, 1094, 1, 16), 0, 0);
    assert_close(share_beating(simulate((recipe){graph, .yaml = "protocol: 2"}, 1500), 1094, 1, 16), 1, 0.05);
    plan both = plan_of(graph, "protocol: 2");
    assert_close(tk_distance(both.sites[0], (tk_point){0, 0, -70}), 0, 6);
    assert_close(tk_distance(both.sites[0], both.sites[1]), 22, 6);
    tkgcn_graph_release(graph);
}

static void protocol_3_still_reenters_at_frame_1500_after_two_stimuli(void **state)
{
    (void)state;
    tkgcn_graph *graph = ventricles();
    tkgcn_simulator *simulator = new_simulator((recipe){graph, .yaml = "protocol: 3"});
    const size_t nodes = 1094;
    float *voltage = guarded_memory(1500 * nodes * sizeof *voltage), current[1094];
    size_t pulses = 0, excited_at_the_end = 0;
    bool was_on = false;
    for (size_t frame = 0; frame < 1500; frame++) {
        assert_ok(tkgcn_simulator_step(simulator, 1, voltage + frame * nodes, nodes));
        assert_ok(tkgcn_simulator_get_stimulus(simulator, current, nodes));
        bool on = false;
        for (size_t node = 0; node < nodes; node++)
            on |= current[node] != 0;
        pulses += on && !was_on;
        was_on = on;
        assert_true(frame < 150 || !on);
    }
    assert_int_equal(pulses, 2);
    assert_close(share_beating(voltage, nodes, 1200, 2), 1, 0.05);
    for (size_t node = 0; node < nodes; node++)
        excited_at_the_end += voltage[1499 * nodes + node] > 0.5 && voltage[1497 * nodes + node] < 0.5;
    assert_in_range(excited_at_the_end, 1, nodes / 4);
    tkgcn_simulator_release(simulator);
    tkgcn_graph_release(graph);
}

static void sites_follow_a_heart_that_is_turned_renumbered_and_resized(void **state)
{
    (void)state;
    tkgcn_graph *graph = ventricles();
    plan usual = plan_of(graph, "protocol: 3");
    assert_true(usual.sites[1].x > 55);
    const double scales[] = {0.6, 1.25};
    for (size_t i = 0; i < TK_COUNT(scales); i++) {
        tkgcn_graph *other = moved(graph, scales[i]);
        plan found = plan_of(other, "protocol: 3");
        assert_int_equal(found.stimuli[0].node, 1093 - usual.stimuli[0].node);
        assert_int_equal(found.stimuli[1].node, 1093 - usual.stimuli[1].node);
        assert_true((found.stimuli[1].start > usual.stimuli[1].start) == (scales[i] > 1));
        assert_true(share_beating(simulate((recipe){other, .yaml = "protocol: 3"}, 1500), 1094, 1200, 2) >
                    0.8);
        tkgcn_graph_release(other);
    }
    tkgcn_graph_release(graph);
}

static bool within(tk_point at, double centre, double a, double b, double c)
{
    return tk_length((tk_point){(at.x - centre) / a, (at.y - 35) / b, at.z / c}) < 1;
}

/* The base is at z = 0, the apex near (35, 35, 85), and the right ventricle towards +x. */
static bool in_wall(tk_point at)
{
    return within(at, 35, 32, 32, 84) ? !within(at, 35, 20, 20, 70)
                                      : within(at, 50, 55, 30, 70) && !within(at, 50, 44, 19, 58);
}

static void protocol_3_reenters_in_solid_walls_among_unused_nodes(void **state)
{
    (void)state;
    tkgcn_graph *graph = lattice((size_t[]){22, 14, 18}, 5, in_wall);
    plan found = plan_of(graph, "protocol: 3");
    assert_close(tk_distance(found.sites[0], (tk_point){35, 35, 85}), 0, 15);
    assert_true(found.sites[1].x > 85);
    size_t used = 0;
    for (size_t node = 0; node < graph->node_count; node++)
        used += tk_graph_degree(graph, node) > 0;
    const float *voltage = simulate((recipe){graph, .yaml = "protocol: 3"}, 1500);
    assert_close(share_beating(voltage, graph->node_count, 1200, 2) * (double)graph->node_count /
                     (double)used,
                 1, 0.1);
    tkgcn_graph_release(graph);
}

static void a_caller_may_name_the_sites_and_add_stimuli(void **state)
{
    (void)state;
    tkgcn_graph *graph = ventricles();
    plan found = plan_of(
        graph, "{protocol: 3, pacing: {apex: 900, second_site: 5, reentry_time: 0}, stimuli: {node: 7}}");
    assert_int_equal(found.count, 3);
    assert_int_equal(found.stimuli[0].node, 900);
    assert_int_equal(found.stimuli[1].node, 5);
    assert_int_equal(found.stimuli[2].node, 7);
    assert_refused(graph, "{protocol: 2, pacing.second_site: 1094}", "pacing.second_site is 1094");
    assert_refused(graph, "{protocol: 3, tissue: {e0: 0, mu1: 0}}", "does not recover");
    tkgcn_graph_release(graph);
}

static void a_heart_of_another_scale_is_told_a_diffusion_that_works(void **state)
{
    (void)state;
    const struct {
        double scale;
        const char *yaml, *cause, *before_advice;
    } cases[] = {{0.1, "protocol: 1", "cover most of the mesh", "set it to "},
                 {0.3, "protocol: 3", "no second stimulus", "set it to "},
                 {2, "protocol: 2", "do not spread", "set it to "},
                 {1000, "protocol: 1", "no wave can cross", "at least "},
                 {0.001, "protocol: 1", "smallest_time_step", "centimetres, "}};
    tkgcn_graph *graph = ventricles();
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        tkgcn_graph *other = moved(graph, cases[i].scale);
        assert_refused(other, cases[i].yaml, cases[i].cause);
        const char *advice = strstr(tkgcn_error_message(), cases[i].before_advice);
        assert_non_null(advice);
        char yaml[64];
        tk_format(yaml, sizeof yaml, "{protocol: 3, tissue.diffusion: %g}",
                  strtod(advice + strlen(cases[i].before_advice), NULL));
        assert_true(share_beating(simulate((recipe){other, .yaml = yaml}, 1500), 1094, 1200, 2) > 0.9);
        tkgcn_graph_release(other);
    }
    tkgcn_graph_release(graph);
}

static void the_example_files_load(void **state)
{
    (void)state;
    const char *names[] = {"examples/protocol1.yaml", "examples/protocol2.yaml", "examples/protocol3.yaml"};
    for (size_t i = 0; i < TK_COUNT(names); i++) {
        tkgcn_config *config = NULL;
        assert_ok(tkgcn_simulator_config_create(&config));
        assert_ok(tkgcn_config_read_file(config, source_path(names[i])));
        const tk_simulator_settings *settings = tk_config_values(config);
        assert_close(settings->time_step, 0.02, 0);
        assert_int_equal(settings->stimuli.count, i == 0 ? 1 : 2);
        tkgcn_config_release(config);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_paced_beat_spreads_over_the_ventricles),
        cmocka_unit_test(protocol_3_still_reenters_at_frame_1500_after_two_stimuli),
        cmocka_unit_test(sites_follow_a_heart_that_is_turned_renumbered_and_resized),
        cmocka_unit_test(protocol_3_reenters_in_solid_walls_among_unused_nodes),
        cmocka_unit_test(a_caller_may_name_the_sites_and_add_stimuli),
        cmocka_unit_test(a_heart_of_another_scale_is_told_a_diffusion_that_works),
        cmocka_unit_test(the_example_files_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
