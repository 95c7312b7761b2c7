/* Errors by step, and missing values. */
#include "support/check.h"

#include <math.h>

static double error_over(const tkgcn_score *score, tkgcn_metric metric, size_t first, size_t end)
{
    double error = -1;
    assert_ok(tkgcn_score_error(score, metric, first, end, &error));
    return error;
}

static void missing_values_are_left_out_of_every_mean(void **state)
{
    (void)state;
    const float forecast[] = {11, 1, 1, 1, 1, 1}, truth[] = {1, NAN, NAN, 1, 1, 1};
    tkgcn_score *score = NULL;
    assert_ok(tkgcn_score_create(1, 3, &score));
    assert_ok(tkgcn_score_add(score, forecast, truth, 3));
    assert_ok(tkgcn_score_add(score, forecast + 3, truth + 3, 3));
    assert_close(error_over(score, TKGCN_METRIC_MAE, 0, 1), 2.5, 0);
    assert_close(error_over(score, TKGCN_METRIC_MSE, 0, 1), 25, 0);
    assert_close(error_over(score, TKGCN_METRIC_RELATIVE, 0, 1), 5, 0);
    double error = 0;
    assert_ok(tkgcn_metric_compute(TKGCN_METRIC_MAE, forecast, truth, 6, &error));
    assert_close(error, 2.5, 0);
    tkgcn_score_release(score);
}

static void each_step_pools_its_origins(void **state)
{
    (void)state;
    const float truth[] = {0, 0, 0, NAN, NAN, NAN}, first[] = {1, 1, 4, 9, 9, 9}, second[] = {3, 3};
    tkgcn_score *score = NULL;
    assert_ok(tkgcn_score_create(3, 2, &score));
    assert_ok(tkgcn_score_add(score, first, truth, 6));
    assert_ok(tkgcn_score_add(score, second, truth, 2));
    double errors[3];
    assert_ok(tkgcn_score_errors_by_step(score, TKGCN_METRIC_MAE, errors, 3));
    assert_close(errors[0], 2, 0);
    assert_close(errors[1], 4, 0);
    assert_true(isnan(errors[2]));
    assert_close(error_over(score, TKGCN_METRIC_MAE, 0, 3), 2.4, 1e-15);
    tkgcn_score_release(score);
}

static void a_refused_forecast_leaves_the_score(void **state)
{
    (void)state;
    const float truth[] = {0, NAN, 0}, good[] = {1, 1, 1}, bad[] = {5, NAN};
    tkgcn_score *score = NULL;
    double errors[3];
    assert_fails(tkgcn_score_create(0, 1, &score), TKGCN_ERROR_SHAPE, "0 steps");
    assert_ok(tkgcn_score_create(2, 1, &score));
    assert_ok(tkgcn_score_add(score, good, truth, 2));
    assert_fails(tkgcn_score_add(score, bad, truth, 2), TKGCN_ERROR_ARGUMENT, "value 1");
    assert_fails(tkgcn_score_add(score, good, truth, 3), TKGCN_ERROR_SHAPE, "1 to 2 frames");
    assert_fails(tkgcn_score_error(score, TKGCN_METRIC_MSE, 1, 3, errors), TKGCN_ERROR_ARGUMENT, "1:3");
    assert_fails(tkgcn_score_errors_by_step(score, TKGCN_METRIC_MSE, errors, 3), TKGCN_ERROR_SHAPE,
                 "2 steps");
    assert_close(error_over(score, TKGCN_METRIC_MSE, 0, 2), 1, 0);
    tkgcn_score_release(score);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_values_are_left_out_of_every_mean),
        cmocka_unit_test(each_step_pools_its_origins),
        cmocka_unit_test(a_refused_forecast_leaves_the_score),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
