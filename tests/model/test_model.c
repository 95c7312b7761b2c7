/* The model handle: its settings, its weights and its lifetime. */
#include "support/models.h"

#include <math.h>

static void a_model_describes_itself(void **state)
{
    (void)state;
    tkgcn_model *model = create_fitted_model(NULL, "");
    assert_int_equal(tkgcn_model_node_count(model), NODES);
    assert_int_equal(tkgcn_model_channel_count(model), CHANNELS);
    assert_int_equal(tkgcn_model_shortest_prompt(model), WINDOW);
    assert_close(tkgcn_model_time_step(model), 2, 0);
    assert_string_equal(tkgcn_model_stage_name(model, 1), "stepper");
    assert_null(tkgcn_model_stage_name(model, 2));
    size_t total = 0, length = 0;
    for (size_t i = 0; tkgcn_model_weight_name(model, i); i++, total += length)
        copy_weight(model, tkgcn_model_weight_name(model, i), &length);
    assert_int_equal(tkgcn_model_parameter_count(model), total);
    tkgcn_model_release(model);
}

static void the_preset_paper_has_the_papers_sizes(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        size_t rows, columns;
    } weights[] = {
        {"encoder.0.spline.weight", 28, 8},     {"encoder.1.spline.weight", 28 * 8, 16},
        {"encoder.0.squeeze.weight", 16, 16},   {"encoder.1.squeeze.weight", 16, 4},
        {"decoder.0.spline.weight", 28 * 8, 8}, {"koopman.matrix", 64, 64},
        {"transformer.embed.weight", 64, 128},  {"transformer.1.widen.weight", 128, 512},
    };
    tkgcn_graph *graph = create_sheet(COLUMNS, 5);
    tkgcn_config *config = NULL;
    tkgcn_model *model = NULL;
    assert_ok(tkgcn_model_config_create(&config));
    assert_ok(tkgcn_config_set(config, "preset", "paper"));
    assert_ok(tkgcn_model_create(NULL, graph, 1, config, &model));
    for (size_t i = 0, rows = 0, columns = 0; i < TK_COUNT(weights); i++) {
        assert_ok(tkgcn_model_weight_shape(model, weights[i].name, &rows, &columns));
        assert_int_equal(rows, weights[i].rows);
        assert_int_equal(columns, weights[i].columns);
    }
    assert_int_equal(tkgcn_model_shortest_prompt(model), 128);
    tkgcn_model_release(model);
    tkgcn_config_release(config);
    tkgcn_graph_release(graph);
}

static void bad_settings_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const contradictions[][2] = {
        {"codec: {degree: 3, kernel_size: 3}", "codec.kernel_size is 3"},
        {"codec.channels: []", "codec.channels"},
        {"transformer.heads: 3", "transformer.width is 10"},
    };
    tkgcn_graph *graph = create_sheet(COLUMNS, 5);
    tkgcn_model *model = (tkgcn_model *)graph;
    for (size_t i = 0; i < TK_COUNT(contradictions); i++) {
        tkgcn_config *config = create_tiny_config(contradictions[i][0]);
        assert_fails(tkgcn_model_create(NULL, graph, 1, config, &model), TKGCN_ERROR_CONFIG,
                     contradictions[i][1]);
        assert_null(model);
        tkgcn_config_release(config);
    }
    tkgcn_config *config = create_tiny_config(""), *foreign = NULL;
    assert_fails(tkgcn_config_set(config, "codec.latnet", "8"), TKGCN_ERROR_CONFIG, "codec.latent");
    assert_fails(tkgcn_config_set(config, "stepper.window", "0"), TKGCN_ERROR_CONFIG, "stepper.window");
    assert_fails(tkgcn_config_set_number(config, "codec.rate", NAN), TKGCN_ERROR_CONFIG, "codec.rate");
    assert_fails(tkgcn_model_create(NULL, graph, 0, config, &model), TKGCN_ERROR_SHAPE, "0 channels");
    assert_fails(tkgcn_model_create(NULL, graph, SIZE_MAX, config, &model), TKGCN_ERROR_SHAPE, "channels");
    assert_fails(tkgcn_model_create(NULL, NULL, 1, config, &model), TKGCN_ERROR_ARGUMENT, "graph is NULL");
    assert_ok(tkgcn_simulator_config_create(&foreign));
    assert_fails(tkgcn_model_create(NULL, graph, 1, foreign, &model), TKGCN_ERROR_CONFIG, "simulator");
    tkgcn_config_release(foreign);
    tkgcn_config_release(config);
    tkgcn_graph_release(graph);
}

static void bad_weights_are_refused(void **state)
{
    (void)state;
    tkgcn_model *model = create_sheet_model(NULL, "");
    const uint64_t before = hash_weights(model);
    const char *name = "decoder.head.bias";
    float values[] = {1, NAN, 3};
    assert_fails(tkgcn_model_set_weight(model, name, values, 2), TKGCN_ERROR_ARGUMENT, "value 1");
    assert_fails(tkgcn_model_set_weight(model, name, values, 1), TKGCN_ERROR_SHAPE, name);
    assert_fails(tkgcn_model_get_weight(model, name, values, 3), TKGCN_ERROR_SHAPE, name);
    assert_fails(tkgcn_model_set_weight(model, "head", values, 2), TKGCN_ERROR_ARGUMENT, "\"head\"");
    assert_fails(tkgcn_model_get_weight(model, NULL, values, 2), TKGCN_ERROR_ARGUMENT, "name is NULL");
    assert_int_equal(hash_weights(model), before);
    tkgcn_model_release(model);
}

typedef struct {
    tkgcn_graph *graph;
    tkgcn_dataset *dataset;
    tkgcn_model *model;
    tkgcn_optimizer *optimizer;
    tkgcn_forecaster *forecaster;
} handles;

enum { HANDLES = 5, ORDERS = 5 * 4 * 3 * 2 };

static void release_one(handles *h, size_t which)
{
    if (which == 0)
        tkgcn_graph_release(h->graph), h->graph = NULL;
    if (which == 1)
        tkgcn_dataset_release(h->dataset), h->dataset = NULL;
    if (which == 2)
        tkgcn_model_release(h->model), h->model = NULL;
    if (which == 3)
        tkgcn_optimizer_release(h->optimizer), h->optimizer = NULL;
    if (which == 4)
        tkgcn_forecaster_release(h->forecaster), h->forecaster = NULL;
}

static void use_the_rest(const handles *h)
{
    float frame[FRAME];
    if (h->model)
        assert_int_equal(tkgcn_graph_node_count(tkgcn_model_graph(h->model)), NODES);
    if (h->optimizer) {
        assert_ok(tkgcn_optimizer_backward(h->optimizer, NULL, 0, NULL));
        assert_ok(tkgcn_optimizer_step(h->optimizer));
    }
    if (h->forecaster)
        assert_ok(tkgcn_forecaster_step(h->forecaster, frame, FRAME));
}

static void handles_are_released_in_any_order(void **state)
{
    (void)state;
    for (size_t order = 0; order < ORDERS; order++) {
        tkgcn_context *context = NULL;
        assert_ok(tkgcn_context_create(&context));
        assert_ok(tkgcn_context_set_threads(context, 1));
        handles h = {.graph = create_sheet(COLUMNS, NODES / COLUMNS)};
        h.dataset = create_wave(h.graph);
        h.model = create_tiny_model(context, h.graph, "{codec.steps: 1, stepper.steps: 1}");
        tkgcn_context_release(context);
        assert_ok(tkgcn_model_fit(h.model, h.dataset, NULL, NULL));
        h.forecaster = create_prompted(h.model);
        assert_ok(tkgcn_optimizer_create(h.model, h.dataset, 0, &h.optimizer));
        size_t left[HANDLES] = {0, 1, 2, 3, 4};
        for (size_t count = HANDLES, digits = order; count > 0; digits /= count--) {
            release_one(&h, left[digits % count]);
            left[digits % count] = left[count - 1];
            use_the_rest(&h);
        }
    }
    for (size_t which = 0; which < HANDLES; which++)
        release_one(&(handles){0}, which);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_describes_itself),
        cmocka_unit_test(the_preset_paper_has_the_papers_sizes),
        cmocka_unit_test(bad_settings_are_refused_by_name),
        cmocka_unit_test(bad_weights_are_refused),
        cmocka_unit_test(handles_are_released_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
