/* The closed-form fits against PyDMD, statsmodels and plain loops. */
#include "support/fixture.h"
#include "support/presets.h"

#include <math.h>
#include <string.h>

/* Fits a model of one channel on a graph with no edges. */
static tkgcn_model *fit_plain(const tkgcn_context *context, const char *preset, const char *yaml,
                              const float *frames, size_t frame_count, size_t nodes)
{
    tkgcn_graph *graph = NULL;
    tkgcn_dataset *dataset = NULL;
    tkgcn_model *model = NULL;
    tkgcn_config *config = create_preset_config(preset, yaml);
    assert_ok(tkgcn_graph_create_from_edges(guarded_memory(3 * nodes * sizeof(double)), 3 * nodes, NULL, 0,
                                            &graph));
    assert_ok(tkgcn_dataset_create(frames, frame_count * nodes, nodes, 1, 1, &dataset));
    assert_ok(tkgcn_model_create(context, graph, 1, config, &model));
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    tkgcn_config_release(config);
    tkgcn_dataset_release(dataset);
    tkgcn_graph_release(graph);
    return model;
}

static void check_baseline(const char *name, const char *preset, const char *yaml, double tolerance)
{
    tk_archive *fixture = read_fixture("baselines");
    const tk_array *frames = fixture_array(fixture, "%s.frames", name),
                   *expected = fixture_array(fixture, "%s.forecast", name);
    assert_int_equal(expected->shape[0], FUTURE_FRAMES);
    for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
        tkgcn_model *model =
            fit_plain(&context, preset, yaml, frames->data, frames->shape[0], frames->shape[1]);
        assert_all_close(forecast_from(model, frames->data, frames->shape[0]), expected->data,
                         tk_array_length(expected), tolerance);
        tkgcn_model_release(model);
    }
    tk_archive_free(fixture);
}

/* PyDMD subtracts nothing and has no penalty. */
#define AS_PYDMD                                                                                             \
    "scaling: none\ncodec.centred: false\nregression: {intercept: false, ridge: 1e-15, skip: 0}\n"

static void dmd_agrees_with_pydmd(void **state)
{
    (void)state;
    check_baseline("dmd", "dmd", AS_PYDMD "codec.latent: 12", 1e-5);
}

/* Our modes come from every frame, and PyDMD's from all but the last. */
static void truncated_dmd_nearly_agrees_with_pydmd(void **state)
{
    (void)state;
    check_baseline("truncated", "dmd", AS_PYDMD "codec.latent: 4", 1e-3);
}

static void var_agrees_with_statsmodels(void **state)
{
    (void)state;
    check_baseline("var", "var", "{codec.latent: 12, regression: {order: 3, ridge: 1e-15, skip: 0}}", 1e-5);
}

enum { WIDTH = 5, COUNT = 40, ORDER = 3 };

typedef struct {
    const char *yaml;
    bool matern;
    size_t lags[ORDER];
    size_t first; /* the newest frame of the oldest sample */
} kernel_case;

static const double ridge = 1e-3, sharpness = 0.4;

/* Between two points in time, each given by its newest frame. `energy` is a frame's variance. */
static double plain_kernel(const kernel_case *c, const float *a, const float *b, double energy)
{
    double distance = 0;
    for (size_t lag = 0; lag < ORDER; lag++)
        for (size_t i = 0; i < WIDTH; i++)
            distance += pow((double)(a - c->lags[lag] * WIDTH)[i] - (b - c->lags[lag] * WIDTH)[i], 2);
    distance *= sharpness / ORDER / energy;
    return c->matern ? (1 + sqrt(3 * distance)) * exp(-sqrt(3 * distance)) : exp(-distance);
}

static double column_mean(const float *frames, size_t first, size_t column, int power)
{
    double sum = 0;
    for (size_t frame = first; frame < COUNT; frame++)
        sum += pow(frames[frame * WIDTH + column], power);
    return sum / (double)(COUNT - first);
}

/* Gauss-Jordan elimination of the rows from `first` on: a Gram matrix, then the right-hand sides. */
static void solve(double system[COUNT - 1][COUNT - 1 + WIDTH], size_t first)
{
    for (size_t pivot = first; pivot < COUNT - 1; pivot++)
        for (size_t row = first; row < COUNT - 1; row++) {
            const double factor = (system[row][pivot] - (row == pivot)) / system[pivot][pivot];
            for (size_t column = first; column < COUNT - 1 + WIDTH; column++)
                system[row][column] -= factor * system[pivot][column];
        }
}

/* Appends FUTURE_FRAMES to the COUNT frames. */
static void plain_forecast(const kernel_case *c, float *frames)
{
    double system[COUNT - 1][COUNT - 1 + WIDTH], means[WIDTH], energy = 0;
    for (size_t i = 0; i < WIDTH; i++) {
        energy += column_mean(frames, 0, i, 2) - pow(column_mean(frames, 0, i, 1), 2);
        means[i] = column_mean(frames, c->first + 1, i, 1);
    }
    for (size_t a = c->first; a < COUNT - 1; a++) {
        for (size_t b = c->first; b < COUNT - 1; b++)
            system[a][b] = plain_kernel(c, frames + a * WIDTH, frames + b * WIDTH, energy) + ridge * (a == b);
        for (size_t i = 0; i < WIDTH; i++)
            system[a][COUNT - 1 + i] = frames[(a + 1) * WIDTH + i] - means[i];
    }
    solve(system, c->first);
    for (size_t at = (size_t)COUNT * WIDTH; at < (size_t)(COUNT + FUTURE_FRAMES) * WIDTH; at++) {
        const float *newest = frames + (at / WIDTH - 1) * WIDTH;
        double sum = means[at % WIDTH];
        for (size_t a = c->first; a < COUNT - 1; a++)
            sum += plain_kernel(c, newest, frames + a * WIDTH, energy) * system[a][COUNT - 1 + at % WIDTH];
        frames[at] = (float)sum;
    }
}

#define PLAIN_KERNEL                                                                                         \
    "scaling: none\ncodec.kind: identity\nregression: {order: 3, whitening: 0, sharpness: 0.4, ridge: "      \
    "1e-3, "

static void a_kernel_regression_equals_plain_loops(void **state)
{
    (void)state;
    static const kernel_case cases[] = {
        {PLAIN_KERNEL "stride: 0}", true, {0, 1, 3}, 3},
        {PLAIN_KERNEL "stride: 2, kind: gaussian}", false, {0, 2, 4}, 4},
        {PLAIN_KERNEL "stride: 1, skip: 0.25}", true, {0, 1, 2}, 12},
        {PLAIN_KERNEL "stride: 0, most_centres: 20}", true, {0, 1, 3}, 22},
    };
    float *frames = random_floats((size_t)(COUNT + FUTURE_FRAMES) * WIDTH);
    for (size_t frame = 0; frame < COUNT; frame++)
        for (size_t i = 0; i < WIDTH; i++)
            frames[frame * WIDTH + i] =
                (float)(0.1 * frames[frame * WIDTH + i] + sin(0.7 * (double)(frame + i)));
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        plain_forecast(&cases[i], frames);
        for (tkgcn_context context = {.threads = 1}; cpu_runs(context); context.isa++) {
            tkgcn_model *model = fit_plain(&context, "delay-kernel", cases[i].yaml, frames, COUNT, WIDTH);
            assert_all_close(forecast_from(model, frames, COUNT), frames + (size_t)COUNT * WIDTH,
                             (size_t)FUTURE_FRAMES * WIDTH, 1e-5);
            tkgcn_model_release(model);
        }
    }
}

/* After three steps the stepper is still useless, so the regression must cancel its share exactly. */
static void the_regression_fits_what_the_stepper_leaves(void **state)
{
    (void)state;
    const float *series = wave_series(1);
    tkgcn_model *alone = create_fitted_preset("tkgcn", "{codec.steps: 0, regression.kind: none}", series),
                *both = create_fitted_preset("tkgcn", "codec.steps: 0", series);
    assert_true(future_error(alone, series) > 20);
    assert_close(future_error(both, series), 0, 0.01);
    tkgcn_model_release(alone);
    tkgcn_model_release(both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dmd_agrees_with_pydmd),
        cmocka_unit_test(truncated_dmd_nearly_agrees_with_pydmd),
        cmocka_unit_test(var_agrees_with_statsmodels),
        cmocka_unit_test(a_kernel_regression_equals_plain_loops),
        cmocka_unit_test(the_regression_fits_what_the_stepper_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
