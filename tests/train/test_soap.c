/* SOAP: what it gains over AdamW, and that all its state is saved. */
#include "support/presets.h"

#include <math.h>
#include <string.h>

enum { SIDE = 8, SIZE = SIDE * SIDE };

/* Curvatures from 1 down to 1e-4, along the cosine basis, so that no scaling of single weights evens them. */
static double hessian(size_t row, size_t column)
{
    double sum = 0;
    for (size_t k = 0; k < SIDE; k++)
        sum += pow(1e-4, (double)k / (SIDE - 1)) * (k ? 2 : 1) / SIDE *
               cos(M_PI * (double)k * ((double)row + 0.5) / SIDE) *
               cos(M_PI * (double)k * ((double)column + 0.5) / SIDE);
    return sum;
}

/* Replaces the gradient of one of the rule's matrices by that of a least-squares problem. Returns the root
 * mean square distance that is left to its solution. */
static double distance_after_descent(const char *yaml, const float *solution)
{
    static const char name[] = "local.second.weight";
    tkgcn_model *model = create_fitted_preset("local", yaml, wave_series(1));
    tkgcn_dataset *dataset = create_dataset(wave_series(1), 2);
    tkgcn_optimizer *optimizer = NULL;
    float weights[SIZE] = {0}, *gradient = NULL;
    size_t length = 0;
    assert_ok(tkgcn_model_set_weight(model, name, weights, SIZE));
    assert_ok(tkgcn_optimizer_create(model, dataset, 1, &optimizer));
    while (tkgcn_optimizer_steps_done(optimizer) < tkgcn_optimizer_step_count(optimizer)) {
        assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
        assert_ok(tkgcn_optimizer_gradient(optimizer, NULL, &gradient, &length));
        memset(gradient, 0, length * sizeof *gradient);
        assert_ok(tkgcn_optimizer_gradient(optimizer, name, &gradient, &length));
        for (size_t i = 0; i < SIZE; i++)
            for (size_t k = 0, at = i % SIDE; k < SIDE; k++, at += SIDE)
                gradient[i] += (float)hessian(i / SIDE, k) * (weights[at] - solution[at]);
        assert_ok(tkgcn_optimizer_step(optimizer));
        assert_ok(tkgcn_model_get_weight(model, name, weights, SIZE));
    }
    double squares = 0;
    assert_ok(tkgcn_metric_compute(TKGCN_METRIC_MSE, weights, solution, SIZE, &squares));
    tkgcn_optimizer_release(optimizer);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
    return sqrt(squares);
}

static void soap_solves_an_ill_conditioned_problem_that_adamw_does_not_at_any_rate(void **state)
{
    (void)state;
#define DESCENT(rate, soap)                                                                                  \
    "{local: {width: 8, substeps: 1, unroll: 1}, stepper: {steps: 200, weight_decay: 0, rate: " #rate        \
    "}, optimizer.soap: " #soap "}"
    static const char *const plain[] = {DESCENT(0.01, false), DESCENT(0.1, false), DESCENT(1, false)};
    const float *solution = random_floats(SIZE);
    const double distance = distance_after_descent(DESCENT(0.1, true), solution);
    assert_close(distance, 0, 0.01);
    for (size_t i = 0; i < TK_COUNT(plain); i++)
        assert_true(distance_after_descent(plain[i], solution) > 0.1);
}

/* The first gradients span few directions, so each renewal turns the mean into some that have no square yet.
 */
static void renewed_eigenvectors_cause_no_leap(void **state)
{
    (void)state;
    const double rate = 0.02;
    tkgcn_model *model = create_preset_model(
        "local",
        "{stepper: {steps: 45, rate: 0.02}, local: {hidden: 2, embedding: 2, forced: 3, unroll: 10}}");
    tkgcn_dataset *dataset = create_dataset(wave_series(1), SERIES_FRAMES);
    tkgcn_optimizer *optimizer = NULL;
    assert_ok(tkgcn_optimizer_create(model, dataset, 0, &optimizer));
    tkgcn_optimizer_release(optimizer);
    assert_ok(tkgcn_optimizer_create(model, dataset, 1, &optimizer));
    for (size_t step = 0, length = 0; step < 45; step++) {
        const float *before = copy_weight(model, "local.first.weight", &length);
        assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
        assert_ok(tkgcn_optimizer_step(optimizer));
        const float *after = copy_weight(model, "local.first.weight", &length);
        double squares = 0;
        assert_ok(tkgcn_metric_compute(TKGCN_METRIC_MSE, after, before, length, &squares));
        assert_close(sqrt(squares), 0, 2 * rate);
    }
    tkgcn_optimizer_release(optimizer);
    tkgcn_dataset_release(dataset);
    tkgcn_model_release(model);
}

static int32_t stop_at(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)stage, (void)step_count, (void)loss;
    return step == *(int64_t *)user;
}

/* The eigenvectors are renewed in each of the first 20 steps, and then in every 20th. */
static void a_resumed_run_has_the_bits_of_an_unbroken_one(void **state)
{
    (void)state;
    static const char yaml[] = "{stepper.steps: 45, local: {hidden: 2, embedding: 2, forced: 3, unroll: 10}}";
    tkgcn_model *unbroken = create_fitted_preset("local", yaml, wave_series(1));
    tkgcn_dataset *dataset = create_dataset(wave_series(1), SERIES_FRAMES);
    tkgcn_model *model = create_preset_model("local", yaml);
    assert_string_equal(setting_of(model, "optimizer.soap"), "true");
    int64_t stops[] = {1, 20, 27, 40};
    for (size_t i = 0; i < TK_COUNT(stops); i++) {
        assert_fails(tkgcn_model_fit(model, dataset, stop_at, &stops[i]), TKGCN_CANCELLED, "cancelled");
        tkgcn_model *loaded = reload(model);
        tkgcn_model_release(model);
        model = loaded;
    }
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    assert_int_equal(hash_weights(model), hash_weights(unbroken));
    tkgcn_model_release(model);
    tkgcn_model_release(unbroken);
    tkgcn_dataset_release(dataset);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(soap_solves_an_ill_conditioned_problem_that_adamw_does_not_at_any_rate),
        cmocka_unit_test(renewed_eigenvectors_cause_no_leap),
        cmocka_unit_test(a_resumed_run_has_the_bits_of_an_unbroken_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
