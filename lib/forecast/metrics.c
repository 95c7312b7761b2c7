/* Errors of a forecast against the truth. */
#include "base/failure.h"
#include "base/float_state.h"

#include <math.h>
#include <tkgcn/metrics.h>

tkgcn_status tkgcn_metric_compute(tkgcn_metric metric, const float *forecast, const float *truth,
                                  size_t length, double *error)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecast);
    TK_REQUIRE(truth);
    TK_REQUIRE(error);
    if ((unsigned)metric > TKGCN_METRIC_RELATIVE)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%d is not a metric", (int)metric);
    if (length == 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "there are no values to score");
    double squares = 0, magnitudes = 0, truth_squares = 0;
    for (size_t i = 0; i < length; i++) {
        double gap = (double)forecast[i] - truth[i];
        if (!isfinite(gap))
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "value %zu is not finite: %g in the forecast, %g in the truth", i, forecast[i],
                           truth[i]);
        squares += gap * gap;
        magnitudes += fabs(gap);
        truth_squares += (double)truth[i] * truth[i];
    }
    if (metric == TKGCN_METRIC_RELATIVE)
        *error = squares > 0 ? sqrt(squares / truth_squares) : 0;
    else
        *error = (metric == TKGCN_METRIC_MSE ? squares : magnitudes) / (double)length;
    return TKGCN_OK;
}
