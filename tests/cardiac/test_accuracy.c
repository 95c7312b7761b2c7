/* The simulator against a plain reference and against theory. */
#include "cardiac/fixtures.h"

#include "base/number.h"

/* Adds each triangle's cotangent fluxes to `inflow` and a third of its area to `mass`. */
static void cotangent_inflow(const tkgcn_graph *graph, const double *u, double *inflow, double *mass)
{
    for (size_t i = 0; i < 3 * graph->cell_count; i++) {
        const int32_t *cell = graph->cells + i / 3 * 3;
        size_t top = (size_t)cell[i % 3], left = (size_t)cell[(i + 1) % 3], right = (size_t)cell[(i + 2) % 3];
        tk_point a = tk_minus(tk_graph_point(graph, left), tk_graph_point(graph, top));
        tk_point b = tk_minus(tk_graph_point(graph, right), tk_graph_point(graph, top));
        double twice_area = tk_length(tk_cross(a, b));
        double flux = tk_inner(a, b) / twice_area / 2 * (u[right] - u[left]);
        inflow[left] += flux, inflow[right] -= flux, mass[top] += twice_area / 6;
    }
}

/* The run of `uneven_tissue` below, in double precision: [node][2] at time 30. */
static float *reference_state(const tkgcn_graph *graph)
{
    size_t count = graph->node_count;
    double *u = guarded_memory(4 * count * sizeof *u), *v = u + count, *inflow = v + count,
           *mass = inflow + count;
    for (size_t step = 0; step < 1500; step++) {
        cotangent_inflow(graph, u, inflow, mass);
        double drive = step < 25 ? 0.75 : step < 50 ? 1.5 : step < 75 ? 0.75 : 0;
        for (size_t node = 0; node < count; node++) {
            double x = u[node], y = v[node];
            double current = tk_length(tk_graph_point(graph, node)) <= 9 ? drive : 0;
            u[node] += 0.02 * (6 * inflow[node] / mass[node] + 7 * x * (x - 0.1) * (1 - x) - x * y + current);
            v[node] += 0.02 * (0.004 + 0.25 * y / (x + 0.35)) * (-y - 7 * x * (x - 0.1 - 1));
            inflow[node] = mass[node] = 0;
        }
    }
    float *state = guarded_memory(2 * count * sizeof *state);
    for (size_t node = 0; node < count; node++)
        state[2 * node] = (float)u[node], state[2 * node + 1] = (float)v[node];
    return state;
}

static void every_instruction_set_matches_a_double_precision_reference(void **state)
{
    (void)state;
    const char *uneven_tissue = "time_step: 0.02\n"
                                "tissue: {diffusion: 6, k: 7, a: 0.1, e0: 0.004, mu1: 0.25, mu2: 0.35}\n"
                                "stimuli: [{point: [0, 0, 0], radius: 9, start: 0.25, amplitude: 1.5}]";
    /* Crumpled, so that some cotangents are negative. */
    tkgcn_graph *graph = lattice((size_t[]){18, 22, 0}, 3, NULL);
    const float *noise = random_floats(3 * graph->node_count);
    for (size_t i = 0; i < 3 * graph->node_count; i++)
        graph->points[i] += 0.7 * noise[i];
    size_t length = 2 * graph->node_count;
    float *expected = reference_state(graph), *actual = guarded_memory(length * sizeof *actual);
    assert_true(expected[1] > 0.1 && expected[length - 2] > 0.5);
    for (tkgcn_isa isa = TKGCN_ISA_BASELINE; isa <= TKGCN_ISA_AVX512; isa++) {
        tkgcn_context *context = NULL;
        assert_ok(tkgcn_context_create(&context));
        assert_ok(tkgcn_context_limit_isa(context, isa));
        tkgcn_simulator *simulator = new_simulator((recipe){graph, uneven_tissue, .context = context});
        assert_ok(tkgcn_simulator_step(simulator, 60, NULL, 0));
        assert_ok(tkgcn_simulator_get_state(simulator, actual, length));
        assert_all_close(actual, expected, length, 1e-4);
        tkgcn_simulator_release(simulator);
        tkgcn_context_release(context);
    }
    tkgcn_graph_release(graph);
}

typedef struct {
    size_t depth; /* 0 for triangles, 1 for tetrahedra */
    tk_point fibre;
    double conductivity;
    double diffusion; /* what that leaves along the strip */
} strip;

/* Without recovery, a plane front moves at sqrt(k D / 2) (1 - 2 a). Returns the relative error of that speed
 * on a strip that lies askew in space, with `cells_per_width` cells across the front. */
static double speed_error(strip tissue, size_t cells_per_width)
{
    double width = sqrt(2 * tissue.diffusion / 8), spacing = width / (double)cells_per_width;
    size_t cubes = 60 * cells_per_width;
    tkgcn_graph *straight = lattice((size_t[]){cubes, 1, tissue.depth}, spacing, NULL),
                *graph = moved(straight, 1);
    tk_point *fibres = guarded_memory(graph->cell_count * sizeof *fibres);
    for (size_t cell = 0; cell < graph->cell_count; cell++)
        fibres[cell] = turned(tissue.fibre);
    char yaml[256];
    tk_format(yaml, sizeof yaml,
              "{tissue: {diffusion: 2, e0: 0, mu1: 0}, regions: [{tag: 0, conductivity: %g}], time_step: %g,"
              " stimuli: [{node: 0, radius: %g}]}",
              tissue.conductivity, 0.01 / pow((double)cells_per_width, 2), 8 * width);
    const int32_t *regions = guarded_memory(graph->cell_count * sizeof *regions);
    const float *voltage = simulate((recipe){graph, yaml, (const double *)fibres, regions, NULL}, 24);
    /* The front's position is the integral of the voltage along one edge of the strip. */
    double travelled = 0;
    for (size_t node = 0; node <= cubes; node++)
        travelled +=
            spacing * (voltage[23 * graph->node_count + node] - voltage[11 * graph->node_count + node]);
    tkgcn_graph_release(straight);
    tkgcn_graph_release(graph);
    return fabs(travelled / 6 / (sqrt(8 * tissue.diffusion / 2) * 0.7) - 1);
}

static void a_plane_waves_speed_converges_along_and_across_fibres(void **state)
{
    (void)state;
    const strip strips[] = {{0, {0, 0, 0}, 1, 2}, {0, {3, 0, 0}, 1, 2},   {0, {0, -1, 0}, 1, 0.5},
                            {1, {1, 0, 0}, 1, 2}, {1, {0, 0, 2}, 1, 0.5}, {0, {1, 0, 0}, 0.3, 0.6},
                            {1, {0, 0, 0}, 4, 8}};
    for (size_t i = 0; i < TK_COUNT(strips); i++) {
        double coarse = speed_error(strips[i], 1), middle = speed_error(strips[i], 2),
               fine = speed_error(strips[i], 4);
        assert_close(coarse / middle, 4, 0.6);
        assert_close(middle / fine, 4, 0.6);
        assert_close(fine, 0, 0.004);
    }
}

static void a_bump_spreads_by_the_whole_tensor_of_an_oblique_fibre(void **state)
{
    (void)state;
    tkgcn_graph *graph = lattice((size_t[]){20, 20, 20}, 1, NULL);
    tk_point *fibres = guarded_memory(graph->cell_count * sizeof *fibres);
    for (size_t cell = 0; cell < graph->cell_count; cell++)
        fibres[cell] = (tk_point){1, -2, 2};
    tkgcn_simulator *simulator = new_simulator((recipe){
        graph, "tissue: {diffusion: 2, cross_fibre_ratio: 0.1, k: 0}", .fibres = (const double *)fibres});
    size_t centre = graph->node_count / 2;
    float *start = guarded_memory(2 * graph->node_count * sizeof *start);
    start[2 * centre] = 1;
    assert_ok(tkgcn_simulator_set_state(simulator, start, 2 * graph->node_count));
    const float *voltage = run(simulator, 1);
    /* At time t its covariance is 2 t D, and D = 0.2 I + 1.8 f f'. */
    const double fibre[] = {1, -2, 2};
    for (size_t i = 0; i < 9; i++) {
        double covariance = 0;
        for (size_t node = 0; node < graph->node_count; node++)
            covariance += voltage[node] * (graph->points[3 * node + i / 3] - 10) *
                          (graph->points[3 * node + i % 3] - 10);
        assert_close(covariance, 0.2 * ((i / 3 == i % 3) + fibre[i / 3] * fibre[i % 3]), 1e-4);
    }
    tkgcn_simulator_release(simulator);
    tkgcn_graph_release(graph);
}

static void a_scar_stops_a_wave(void **state)
{
    (void)state;
    tkgcn_graph *graph = lattice((size_t[]){20, 1, 0}, 2, NULL);
    int32_t regions[40] = {[24] = -7, [25] = -7};
    const float *voltage =
        simulate((recipe){graph, "{stimuli: [{node: 0}], regions: [{tag: 0}, {tag: -7, conductivity: 0}]}",
                          .regions = regions},
                 30);
    assert_true(voltage[29 * 42 + 12] > 0.8);
    assert_close(voltage[29 * 42 + 13], 0, 0);
    tkgcn_graph_release(graph);
}

static void the_chosen_step_damps_the_roughest_state_and_a_longer_one_is_refused(void **state)
{
    (void)state;
    /* The fastest mode of this grid decays at a little over 8 D / h^2 = 1280. */
    tkgcn_graph *graph = lattice((size_t[]){30, 30, 0}, 0.25, NULL);
    tkgcn_simulator *simulator = new_simulator((recipe){graph, .yaml = ""});
    assert_close(tkgcn_simulator_time_step(simulator), 0.85 * 2 / 1280, 0.1 * 2 / 1280);
    float *rough = guarded_memory(2 * graph->node_count * sizeof *rough);
    for (size_t node = 0; node < graph->node_count; node++)
        rough[2 * node] = (float)(node % 2);
    assert_ok(tkgcn_simulator_set_state(simulator, rough, 2 * graph->node_count));
    const float *voltage = run(simulator, 1);
    for (size_t node = 1; node < graph->node_count; node++)
        assert_close(voltage[node], voltage[0], 0.01);
    assert_refused(graph, "time_step: 0.0016", "time_step is 0.0016");
    assert_refused(graph, "{time_step: 0.02, tissue: {diffusion: 0, k: 100}}", "stable");
    tkgcn_simulator_release(simulator);
    tkgcn_graph_release(graph);
}

static void threads_do_not_change_a_bit(void **state)
{
    (void)state;
    tkgcn_graph *graph = lattice((size_t[]){100, 90, 0}, 2, NULL);
    const float *voltages[2];
    for (int32_t i = 0; i < 2; i++) {
        tkgcn_context *context = NULL;
        assert_ok(tkgcn_context_create(&context));
        assert_ok(tkgcn_context_set_threads(context, 1 + 2 * i));
        voltages[i] =
            simulate((recipe){graph, "stimuli: [{point: [90, 90, 0], radius: 70}]", .context = context}, 3);
        tkgcn_context_release(context);
    }
    assert_true(voltages[0][2 * graph->node_count + 4590] > 0.9);
    assert_memory_equal(voltages[0], voltages[1], 3 * graph->node_count * sizeof(float));
    tkgcn_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_matches_a_double_precision_reference),
        cmocka_unit_test(a_plane_waves_speed_converges_along_and_across_fibres),
        cmocka_unit_test(a_bump_spreads_by_the_whole_tensor_of_an_oblique_fibre),
        cmocka_unit_test(a_scar_stops_a_wave),
        cmocka_unit_test(the_chosen_step_damps_the_roughest_state_and_a_longer_one_is_refused),
        cmocka_unit_test(threads_do_not_change_a_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
