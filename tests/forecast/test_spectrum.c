/* Koopman analysis of systems whose spectrum is known. */
#include "support/models.h"

#include <math.h>
#include <string.h>

enum { LENGTH = 300 };

static const double time_step = 0.002, pi = 3.14159265358979323846;

/* A travelling wave, or with a frequency of 0 a standing pattern. Frequencies are in Hz. */
typedef struct {
    double amplitude, frequency, growth, waves;
} component;

/* In millivolts. */
static float *superpose(const component *parts, size_t count)
{
    float *frames = guarded_memory(LENGTH * NODES * sizeof *frames);
    for (size_t frame = 0; frame < LENGTH; frame++)
        for (size_t node = 0; node < NODES; node++) {
            double value = -40, time = (double)frame * time_step;
            for (const component *c = parts; c < parts + count; c++)
                value += c->amplitude * exp(c->growth * time) *
                         cos(2 * pi * (c->frequency * time - c->waves * (double)node / NODES));
            frames[frame * NODES + node] = (float)value;
        }
    return frames;
}

static float *two_waves(void)
{
    return superpose((component[]){{4, 13, 0, 3}, {30, 5, 0, 1}}, 2);
}

static tkgcn_model *fit(const char *yaml, const float *frames)
{
    tkgcn_graph *graph = create_sheet(COLUMNS, NODES / COLUMNS);
    tkgcn_config *config = NULL;
    tkgcn_dataset *dataset = NULL;
    tkgcn_model *model = NULL;
    assert_ok(tkgcn_model_config_create(&config));
    assert_ok(tkgcn_config_read_yaml(config, yaml, strlen(yaml)));
    assert_ok(tkgcn_dataset_create(frames, LENGTH * NODES, NODES, 1, time_step, &dataset));
    assert_ok(tkgcn_model_create(NULL, graph, 1, config, &model));
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    tkgcn_dataset_release(dataset);
    tkgcn_config_release(config);
    tkgcn_graph_release(graph);
    return model;
}

/* Releases the model, which the spectrum must outlive. */
static tkgcn_spectrum *analyse(tkgcn_model *model, const float *frames, tkgcn_operator_kind kind)
{
    tkgcn_spectrum *spectrum = NULL;
    assert_ok(tkgcn_spectrum_create(NULL, model, frames, frames ? LENGTH * NODES : 0, &spectrum));
    tkgcn_model_release(model);
    assert_int_equal(tkgcn_spectrum_kind(spectrum), kind);
    return spectrum;
}

static double property(const tkgcn_spectrum *spectrum, tkgcn_mode_property which, size_t mode)
{
    double values[4];
    assert_ok(tkgcn_spectrum_get(spectrum, which, values, mode + 1));
    return values[mode];
}

/* Also releases the spectrum. */
static void assert_two_waves(tkgcn_spectrum *spectrum, double tolerance)
{
    assert_close(property(spectrum, TKGCN_MODE_FREQUENCY, 0), 5, tolerance);
    assert_close(property(spectrum, TKGCN_MODE_FREQUENCY, 1), 13, tolerance);
    assert_close(property(spectrum, TKGCN_MODE_GROWTH, 0), 0, 5 * tolerance);
    assert_close(property(spectrum, TKGCN_MODE_AMPLITUDE, 0), 30 / sqrt(2), 0.3);
    assert_close(property(spectrum, TKGCN_MODE_AMPLITUDE, 1), 4 / sqrt(2), 0.3);

    /* A travelling wave has the same swing at every node, and a phase that falls along its way. */
    float *fields = guarded_memory(4 * NODES * sizeof *fields);
    assert_ok(tkgcn_spectrum_decode(spectrum, fields, 4 * NODES));
    for (size_t mode = 0; mode < 2; mode++)
        for (size_t node = 1; node < NODES; node++) {
            const float *a = fields + 2 * mode * NODES + node, *b = a + NODES;
            assert_close(hypotf(*a, *b), mode ? 4 : 30, 0.4);
            assert_close(atan2f(*b * a[-1] - *a * b[-1], *a * a[-1] + *b * b[-1]),
                         -2 * pi * (mode ? 3 : 1) / NODES, 0.02);
        }
    tkgcn_spectrum_release(spectrum);
}

#define LINEAR "preset: dmd\nregression.ridge: 1e-10\nregression.skip: 0\nregression.modes: 99\n"

static void a_linear_system_gives_its_eigenvalues(void **state)
{
    (void)state;
    const component parts[] = {{20, 7, 0.5, 1}, {20, 0, -3, 2}, {20, 31, -8, 3}};
    tkgcn_spectrum *spectrum =
        analyse(fit(LINEAR "codec.latent: 5", superpose(parts, 3)), NULL, TKGCN_OPERATOR_COMPANION);
    assert_int_equal(tkgcn_spectrum_size(spectrum), 5);
    assert_int_equal(tkgcn_spectrum_mode_count(spectrum), 3);
    double matrix[25], trace = 0, sum = 0;
    for (size_t mode = 0; mode < 3; mode++) {
        const double modulus = exp(parts[mode].growth * time_step),
                     angle = 2 * pi * parts[mode].frequency * time_step;
        assert_close(property(spectrum, TKGCN_MODE_FREQUENCY, mode), parts[mode].frequency, 1e-3);
        assert_close(property(spectrum, TKGCN_MODE_GROWTH, mode), parts[mode].growth, 1e-3);
        assert_close(property(spectrum, TKGCN_MODE_REAL, mode), modulus * cos(angle), 1e-6);
        assert_close(property(spectrum, TKGCN_MODE_IMAGINARY, mode), modulus * sin(angle), 1e-6);
        assert_true(isnan(property(spectrum, TKGCN_MODE_AMPLITUDE, mode)));
        sum += (angle > 0 ? 2 : 1) * modulus * cos(angle);
    }
    assert_ok(tkgcn_spectrum_get_matrix(spectrum, matrix, 25));
    for (size_t i = 0; i < 25; i += 6)
        trace += matrix[i];
    assert_close(trace, sum, 1e-5);
    tkgcn_spectrum_release(spectrum);
}

static void a_wave_sampled_every_2_ms_has_5_hz_also_after_reload(void **state)
{
    (void)state;
    tkgcn_model *model = fit(LINEAR "codec.latent: 4", two_waves());
    assert_ok(tkgcn_model_save(model, scratch_path("waves")));
    assert_two_waves(analyse(model, two_waves(), TKGCN_OPERATOR_COMPANION), 1e-4);
    assert_ok(tkgcn_model_load(NULL, scratch_path("waves"), &model));
    assert_two_waves(analyse(model, two_waves(), TKGCN_OPERATOR_COMPANION), 1e-4);
}

static void delays_give_a_companion_matrix(void **state)
{
    (void)state;
    tkgcn_model *model =
        fit(LINEAR "codec.latent: 4\nregression.order: 3\nregression.stride: 2", two_waves());
    tkgcn_spectrum *spectrum = analyse(model, two_waves(), TKGCN_OPERATOR_COMPANION);
    assert_int_equal(tkgcn_spectrum_size(spectrum), 5 * 4);
    assert_two_waves(spectrum, 1e-3);
}

static void a_large_companion_is_projected_on_the_frames(void **state)
{
    (void)state;
    tkgcn_model *model = fit(
        "preset: dmd\ncodec.latent: 16\nregression: {order: 3, stride: 40, ridge: 1e-8, skip: 0, modes: 16}",
        two_waves());
    tkgcn_spectrum *spectrum = NULL;
    assert_fails(tkgcn_spectrum_create(NULL, model, NULL, 0, &spectrum), TKGCN_ERROR_ARGUMENT, "1296 rows");
    assert_fails(tkgcn_spectrum_create(NULL, model, two_waves(), 81 * NODES, &spectrum), TKGCN_ERROR_SHAPE,
                 "at least 82");
    assert_null(spectrum);
    assert_two_waves(analyse(model, two_waves(), TKGCN_OPERATOR_PROJECTED), 1e-3);
}

static void a_kernel_model_needs_no_frames(void **state)
{
    (void)state;
    tkgcn_model *model =
        fit("preset: delay-kernel\ncodec.latent: 4\nregression: {order: 3, sharpness: 0.15, skip: 0}",
            two_waves());
    assert_two_waves(analyse(model, NULL, TKGCN_OPERATOR_KERNEL), 1e-2);
}

/* Sets the learned K to a turn by 0.3 rad that shrinks by 0.9, beside features that shrink by a half. */
static float *turn_learned_matrix(tkgcn_model *model, size_t *size)
{
    assert_ok(tkgcn_model_weight_shape(model, "koopman.matrix", size, size));
    float *matrix = guarded_memory(*size * *size * sizeof *matrix);
    for (size_t i = 0; i < *size; i++)
        matrix[i * (*size + 1)] = i < 2 ? 0.9F * cosf(0.3F) : 0.5F;
    matrix[*size] = 0.9F * sinf(0.3F);
    matrix[1] = -matrix[*size];
    assert_ok(tkgcn_model_set_weight(model, "koopman.matrix", matrix, *size * *size));
    return matrix;
}

static void the_learned_matrix_is_reported_as_it_is(void **state)
{
    (void)state;
    size_t size = 0;
    tkgcn_model *model = create_fitted_model(NULL, "");
    const float *matrix = turn_learned_matrix(model, &size);
    const double step = tkgcn_model_time_step(model);
    tkgcn_spectrum *spectrum = analyse(model, NULL, TKGCN_OPERATOR_LEARNED);
    double *reported = guarded_memory(size * size * sizeof *reported);
    assert_ok(tkgcn_spectrum_get_matrix(spectrum, reported, size * size));
    for (size_t i = 0; i < size * size; i++)
        assert_close(reported[i], matrix[i], 0);
    assert_close(property(spectrum, TKGCN_MODE_FREQUENCY, 0) * step, 0.3 / (2 * pi), 1e-6);
    assert_close(property(spectrum, TKGCN_MODE_GROWTH, 0) * step, log(0.9), 1e-6);
    tkgcn_spectrum_release(spectrum);
}

static void a_regression_is_added_to_the_learned_matrix(void **state)
{
    (void)state;
    size_t size = 0, length = 0;
    tkgcn_model *model =
        create_fitted_model(NULL, "stepper: {kind: koopman, share: 0.5}\nregression.kind: linear");
    const float *matrix = turn_learned_matrix(model, &size),
                *weight = copy_weight(model, "regression.weight", &length);
    tkgcn_spectrum *spectrum = analyse(model, NULL, TKGCN_OPERATOR_COMPANION);
    double *reported = guarded_memory(length * sizeof *reported);
    assert_ok(tkgcn_spectrum_get_matrix(spectrum, reported, length));
    for (size_t i = 0; i < length; i++)
        assert_close(reported[i], 0.5 * matrix[i] + weight[i % size * size + i / size], 1e-12);
    tkgcn_spectrum_release(spectrum);
}

static void models_with_no_operator_are_refused(void **state)
{
    (void)state;
    tkgcn_spectrum *spectrum = NULL;
    tkgcn_model *plain = create_fitted_model(NULL, "koopman.horizon: 0"),
                *untrained = create_sheet_model(NULL, "");
    assert_fails(tkgcn_spectrum_create(NULL, plain, NULL, 0, &spectrum), TKGCN_ERROR_STATE,
                 "no Koopman operator");
    assert_fails(tkgcn_spectrum_create(NULL, untrained, NULL, 0, &spectrum), TKGCN_ERROR_STATE,
                 "not trained");
    assert_null(spectrum);
    tkgcn_model_release(untrained);
    tkgcn_model_release(plain);
}

static void wrong_lengths_are_refused(void **state)
{
    (void)state;
    tkgcn_spectrum *spectrum =
        analyse(fit(LINEAR "codec.latent: 4", two_waves()), NULL, TKGCN_OPERATOR_COMPANION);
    double values[17];
    assert_fails(tkgcn_spectrum_get(spectrum, TKGCN_MODE_REAL, values, 3), TKGCN_ERROR_SHAPE, "2 modes");
    assert_fails(tkgcn_spectrum_get(spectrum, (tkgcn_mode_property)6, values, 1), TKGCN_ERROR_ARGUMENT, "6");
    assert_fails(tkgcn_spectrum_get_matrix(spectrum, values, 17), TKGCN_ERROR_SHAPE, "17");
    assert_fails(tkgcn_spectrum_decode(spectrum, two_waves(), 3 * NODES), TKGCN_ERROR_SHAPE, "1 to 2 modes");
    tkgcn_spectrum_release(spectrum);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_linear_system_gives_its_eigenvalues),
        cmocka_unit_test(a_wave_sampled_every_2_ms_has_5_hz_also_after_reload),
        cmocka_unit_test(delays_give_a_companion_matrix),
        cmocka_unit_test(a_large_companion_is_projected_on_the_frames),
        cmocka_unit_test(a_kernel_model_needs_no_frames),
        cmocka_unit_test(the_learned_matrix_is_reported_as_it_is),
        cmocka_unit_test(a_regression_is_added_to_the_learned_matrix),
        cmocka_unit_test(models_with_no_operator_are_refused),
        cmocka_unit_test(wrong_lengths_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
