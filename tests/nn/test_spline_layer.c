/* The spline convolution's values and gradients, against PyTorch Geometric's and by hand. */
#include "nn/field.h"
#include "nn/sequence.h"
#include "support/fixture.h"
#include "support/models.h"

#include <string.h>

/* One frame, which is the weight "input.frame", through the layer "spline". The loss is its squared norm. */
typedef struct {
    tk_arena arena;
    tk_level level;
    tk_stencil stencil;
    tk_catalog catalog;
    tk_tape tape;
    tk_tensor *output;
    float *weights;
} layer;

static tk_tensor *build(layer *l, const tkgcn_context *context, size_t inputs, size_t outputs)
{
    tk_tape_start(&l->tape, context, &l->catalog, l->catalog.sealed);
    const tk_weight_form form = {.rows = 1, .columns = l->level.node_count * inputs};
    tk_tensor *x = tk_to_field(&l->tape, tk_tape_weight(&l->tape, "input", "frame", form), &l->level);
    x = tk_convolve(&l->tape, "spline", &l->stencil, x, outputs, NULL, false);
    l->output = tk_to_frames(&l->tape, x, &l->level, 1);
    return tk_error(&l->tape, l->output, NULL, TK_LOSS_SQUARED, 0);
}

static void start_layer(layer *l, const tkgcn_context *context, const tkgcn_graph *graph, tk_spline spline,
                        size_t inputs, size_t outputs)
{
    *l = (layer){0};
    tk_hierarchy hierarchy;
    tk_hierarchy_start(&hierarchy, graph);
    assert_ok(tk_levels_build(&l->arena, &hierarchy, &l->level));
    assert_ok(tk_stencil_build(&l->arena, graph, &l->level, NULL, spline, &l->stencil));
    tk_hierarchy_free(&hierarchy);
    build(l, context, inputs, outputs);
    tk_tape_free(&l->tape);
    tk_catalog_seal(&l->catalog);
    tk_tensor *row_weights = build(l, context, inputs, outputs);
    assert_ok(tk_tape_plan(&l->tape, l->output));
    row_weights->value[0] = (float)l->output->columns;
    l->weights = guarded_memory(l->catalog.length * sizeof(float));
}

static float *weight_of(const layer *l, const char *name)
{
    return l->weights + tk_catalog_find(&l->catalog, name)->offset;
}

static const float *run_layer(layer *l)
{
    tk_tape_bind(&l->tape, l->weights);
    tk_tape_forward(&l->tape);
    return l->output->value;
}

static void free_layer(layer *l)
{
    tk_tape_free(&l->tape);
    tk_catalog_free(&l->catalog);
    tk_arena_free(&l->arena);
}

static void check_degree(const tkgcn_context *context, const tk_archive *fixture, int32_t degree)
{
    tkgcn_graph *graph = create_fixture_graph(fixture);
    layer l;
    start_layer(&l, context, graph, (tk_spline){degree, degree + 2}, 2, 3);
    const tk_weight *first = l.catalog.weights, *end = first + l.catalog.count;
    for (const tk_weight *w = first; w < end; w++) {
        const tk_array *given = fixture_array(fixture, "%d.%s", degree, w->name);
        assert_int_equal(tk_array_length(given), tk_weight_length(w));
        memcpy(l.weights + w->offset, given->data, tk_array_length(given) * sizeof(float));
    }
    assert_matches(run_layer(&l), l.output->columns, fixture_array(fixture, "%d.output", degree));
    tk_tape_backward(&l.tape);
    for (const tk_weight *w = first; w < end; w++)
        assert_matches(l.tape.gradient + w->offset, tk_weight_length(w),
                       fixture_array(fixture, "%d.gradient.%s", degree, w->name));
    free_layer(&l);
    tkgcn_graph_release(graph);
}

static void each_degree_matches_pytorch_geometric(void **state)
{
    (void)state;
    tk_archive *fixture = read_fixture("spline");
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++)
        for (int32_t degree = 1; degree <= 3; degree++)
            check_degree(&context, fixture, degree);
    tk_archive_free(fixture);
}

/* A 3 x 3 grid, and a tenth node with no edges. */
static void start_grid_layer(layer *l)
{
    static const double points[10][3] = {{0, 0}, {1, 0}, {2, 0}, {0, 1}, {1, 1},
                                         {2, 1}, {0, 2}, {1, 2}, {2, 2}, {9, 9}};
    static const int32_t edges[] = {0, 1, 1, 2, 3, 4, 4, 5, 6, 7, 7, 8, 0, 3, 3, 6, 1, 4, 4, 7, 2, 5, 5, 8};
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_from_edges((const double *)points, 30, edges, TK_COUNT(edges), &graph));
    const tkgcn_context context = tk_context_or_default(NULL);
    start_layer(l, &context, graph, (tk_spline){1, 3}, 1, 1);
    tkgcn_graph_release(graph);
}

static void one_weight_reads_one_neighbour(void **state)
{
    (void)state;
    layer l;
    start_grid_layer(&l);
    weight_of(&l, "input.frame")[4] = 6;
    weight_of(&l, "spline.weight")[2 + 3 * 1 + 9 * 1] = 1; /* towards +x */
    const float expected[10] = {[3] = 6.0F / 3};           /* node 3 has three neighbours */
    assert_all_close(run_layer(&l), expected, 10, 1e-6);
    free_layer(&l);
}

static void an_isolated_node_keeps_its_root_term_and_bias(void **state)
{
    (void)state;
    layer l;
    start_grid_layer(&l);
    for (size_t i = 0; i < l.catalog.length; i++)
        l.weights[i] = 2;
    const float *y = run_layer(&l);
    assert_close(y[4], 2 * 2 + 2 * 2 + 2, 1e-5);
    assert_close(y[9], 2 * 2 + 2, 0);
    free_layer(&l);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_degree_matches_pytorch_geometric),
        cmocka_unit_test(one_weight_reads_one_neighbour),
        cmocka_unit_test(an_isolated_node_keeps_its_root_term_and_bias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
