/* Both stages of training, and then the forecast, against PyTorch from the same weights and batches. */
#include "support/fixture.h"
#include "support/models.h"

#include <string.h>

static tkgcn_model *create_model(const tkgcn_context *context, const tk_archive *fixture)
{
    tkgcn_graph *graph = create_fixture_graph(fixture);
    for (size_t level = 0; level < 2; level++) {
        const tk_array *clusters = fixture_array(fixture, "clusters.%zu", level);
        assert_ok(tkgcn_graph_set_clusters(graph, level, clusters->data, tk_array_length(clusters)));
    }
    tkgcn_model *model = create_tiny_model(context, graph, tk_archive_metadatum(fixture, "config"));
    tkgcn_graph_release(graph);
    return model;
}

/* The stage that trains a weight, or -1 for a scaler, which is fitted in closed form. */
static int stage_of(const char *name)
{
    if (strstr(name, ".offset") || strstr(name, ".scale"))
        return -1;
    return strstr(name, "transformer.") == name;
}

static void set_weights(tkgcn_model *model, const tk_archive *fixture)
{
    const char *name = NULL;
    for (size_t i = 0, rows = 0, columns = 0; (name = tkgcn_model_weight_name(model, i)); i++) {
        if (stage_of(name) < 0)
            continue;
        const tk_array *initial = fixture_array(fixture, "initial.%s", name);
        assert_ok(tkgcn_model_weight_shape(model, name, &rows, &columns));
        assert_int_equal(rows, initial->shape[0]);
        assert_int_equal(columns, initial->shape[1]);
        assert_ok(tkgcn_model_set_weight(model, name, initial->data, rows * columns));
    }
}

static void check_gradients(const tkgcn_model *model, tkgcn_optimizer *optimizer, int stage,
                            const tk_archive *fixture)
{
    const char *name = NULL;
    float *gradient = NULL;
    size_t checked = 0, length = 0;
    for (size_t i = 0; (name = tkgcn_model_weight_name(model, i)); i++)
        if (stage_of(name) == stage) {
            assert_ok(tkgcn_optimizer_gradient(optimizer, name, &gradient, &length));
            assert_matches(gradient, length, fixture_array(fixture, "gradient.%s", name));
            checked += length;
        }
    assert_ok(tkgcn_optimizer_gradient(optimizer, NULL, &gradient, &length));
    assert_int_equal(checked, length);
}

static void check_stage(tkgcn_model *model, const tkgcn_dataset *dataset, int stage,
                        const tk_archive *fixture)
{
    const char *name = tkgcn_model_stage_name(model, (size_t)stage);
    const tk_array *batches = fixture_array(fixture, "%s.starts", name);
    const float *losses = fixture_array(fixture, "%s.losses", name)->data;
    const size_t batch = batches->shape[1];
    size_t *starts = guarded_memory(batch * sizeof *starts);
    tkgcn_optimizer *optimizer = NULL;
    assert_ok(tkgcn_optimizer_create(model, dataset, (size_t)stage, &optimizer));
    assert_int_equal(batches->shape[0], 10);
    for (size_t step = 0; step < batches->shape[0]; step++) {
        for (size_t i = 0; i < batch; i++)
            starts[i] = (size_t)((const int32_t *)batches->data)[step * batch + i];
        double loss = 0;
        assert_ok(tkgcn_optimizer_backward(optimizer, starts, batch, &loss));
        assert_close(loss, losses[step], 1e-4 * losses[step]);
        if (step == 0)
            check_gradients(model, optimizer, stage, fixture);
        assert_ok(tkgcn_optimizer_step(optimizer));
    }
    tkgcn_optimizer_release(optimizer);
}

static void check_weights(const tkgcn_model *model, const tk_archive *fixture)
{
    const char *name = NULL;
    for (size_t i = 0, length = 0; (name = tkgcn_model_weight_name(model, i)); i++) {
        const float *values = copy_weight(model, name, &length);
        if (stage_of(name) >= 0)
            assert_matches(values, length, fixture_array(fixture, "final.%s", name));
    }
}

/* A channel at a time, since their units differ a hundredfold. */
static void check_frames(const float *actual, const tk_array *expected)
{
    const size_t length = tk_array_length(expected) / CHANNELS;
    float *ours = guarded_memory(length * sizeof *ours), *theirs = guarded_memory(length * sizeof *theirs);
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        for (size_t i = 0; i < length; i++) {
            ours[i] = actual[i * CHANNELS + channel];
            theirs[i] = ((const float *)expected->data)[i * CHANNELS + channel];
        }
        assert_all_close(ours, theirs, length, 1e-4);
    }
}

static void check_forecast(const tkgcn_model *model, const tk_archive *fixture)
{
    const tk_array *frames = fixture_array(fixture, "frames"), *forecast = fixture_array(fixture, "forecast");
    const tk_array *reconstruction = fixture_array(fixture, "reconstruction");
    tkgcn_forecaster *forecaster = NULL;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_ok(tkgcn_forecaster_observe(forecaster, frames->data, tk_array_length(frames)));
    float *newest = random_floats(tk_array_length(reconstruction));
    assert_ok(tkgcn_forecaster_decode(forecaster, NULL, 0, newest, tk_array_length(reconstruction)));
    check_frames(newest, reconstruction);
    check_frames(next_frames(forecaster, tk_array_length(forecast)), forecast);
    tkgcn_forecaster_release(forecaster);
}

static void check_recipe(const char *name)
{
    tk_archive *fixture = read_fixture(name);
    const tk_array *frames = fixture_array(fixture, "frames");
    tkgcn_dataset *dataset = NULL;
    assert_ok(
        tkgcn_dataset_create(frames->data, tk_array_length(frames), frames->shape[1], CHANNELS, 1, &dataset));
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        tkgcn_model *model = create_model(&context, fixture);
        set_weights(model, fixture);
        check_stage(model, dataset, 0, fixture);
        check_stage(model, dataset, 1, fixture);
        check_weights(model, fixture);
        check_forecast(model, fixture);
        tkgcn_model_release(model);
    }
    tkgcn_dataset_release(dataset);
    tk_archive_free(fixture);
}

static void post_norm_with_linear_splines_matches_pytorch(void **state)
{
    (void)state;
    check_recipe("post_norm");
}

static void pre_norm_with_quadratic_splines_matches_pytorch(void **state)
{
    (void)state;
    check_recipe("pre_norm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(post_norm_with_linear_splines_matches_pytorch),
        cmocka_unit_test(pre_norm_with_quadratic_splines_matches_pytorch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
