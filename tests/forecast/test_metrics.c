/* Errors of a forecast against the truth. */
#include "support/check.h"

#include <math.h>

static double score(tkgcn_metric metric, const float *forecast, const float *truth, size_t length)
{
    double error = NAN;
    assert_ok(tkgcn_metric_compute(metric, forecast, truth, length, &error));
    return error;
}

static void each_metric_has_its_value(void **state)
{
    (void)state;
    const float forecast[] = {4, 1, 0, 0}, truth[] = {3, 4, 0, 0};
    assert_close(score(TKGCN_METRIC_MSE, forecast, truth, 4), 2.5, 0);
    assert_close(score(TKGCN_METRIC_MAE, forecast, truth, 4), 1, 0);
    assert_close(score(TKGCN_METRIC_RELATIVE, forecast, truth, 4), sqrt(10) / 5, 1e-15);
}

static void extreme_values_do_not_overflow(void **state)
{
    (void)state;
    const float high = 0x1p127F, low = -high, zero = 0;
    assert_close(score(TKGCN_METRIC_MSE, &high, &low, 1), 0x1p256, 0);
    assert_close(score(TKGCN_METRIC_RELATIVE, &zero, &zero, 1), 0, 0);
    assert_true(isinf(score(TKGCN_METRIC_RELATIVE, &high, &zero, 1)));
}

static void bad_values_are_refused(void **state)
{
    (void)state;
    const float good[] = {1, 2}, bad[] = {1, NAN}, infinite[] = {1, INFINITY};
    double error = 7;
    assert_fails(tkgcn_metric_compute(TKGCN_METRIC_MSE, bad, good, 2, &error), TKGCN_ERROR_ARGUMENT,
                 "value 1");
    assert_fails(tkgcn_metric_compute(TKGCN_METRIC_MAE, good, infinite, 2, &error), TKGCN_ERROR_ARGUMENT,
                 "value 1");
    assert_fails(tkgcn_metric_compute(TKGCN_METRIC_MSE, good, good, 0, &error), TKGCN_ERROR_SHAPE,
                 "no values");
    assert_fails(tkgcn_metric_compute((tkgcn_metric)99, good, good, 2, &error), TKGCN_ERROR_ARGUMENT, "99");
    assert_close(error, 7, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_metric_has_its_value),
        cmocka_unit_test(extreme_values_do_not_overflow),
        cmocka_unit_test(bad_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
