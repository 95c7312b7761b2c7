/* Errors of a forecast's values against the truth. */
#include "forecast/metrics.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/memory.h"

#include <math.h>

typedef struct {
    double squares, magnitudes, truth_squares;
    size_t count;
} sums;

struct tkgcn_score {
    size_t step_count, frame_length;
    sums *steps;
};

tkgcn_status tk_check_scored(const float *forecast, const float *truth, size_t length)
{
    if (length == 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "there are no values to score");
    for (size_t i = 0; i < length; i++)
        if (!isfinite(forecast[i]) || isinf(truth[i]))
            return TK_FAIL(TKGCN_ERROR_ARGUMENT,
                           "value %zu is not finite: %g in the forecast, %g in the truth", i, forecast[i],
                           truth[i]);
    return TKGCN_OK;
}

static sums add_values(sums total, const float *forecast, const float *truth, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (isnan(truth[i]))
            continue;
        double gap = (double)forecast[i] - truth[i];
        total.squares += gap * gap;
        total.magnitudes += fabs(gap);
        total.truth_squares += (double)truth[i] * truth[i];
        total.count++;
    }
    return total;
}

static tkgcn_status error_of(sums total, tkgcn_metric metric, double *error)
{
    if ((unsigned)metric > TKGCN_METRIC_RELATIVE)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%d is not a metric", (int)metric);
    if (total.count == 0)
        *error = NAN;
    else if (metric == TKGCN_METRIC_RELATIVE)
        *error = total.squares > 0 ? sqrt(total.squares / total.truth_squares) : 0;
    else
        *error = (metric == TKGCN_METRIC_MSE ? total.squares : total.magnitudes) / (double)total.count;
    return TKGCN_OK;
}

tkgcn_status tkgcn_metric_compute(tkgcn_metric metric, const float *forecast, const float *truth,
                                  size_t length, double *error)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(forecast);
    TK_REQUIRE(truth);
    TK_REQUIRE(error);
    TK_TRY(tk_check_scored(forecast, truth, length));
    return error_of(add_values((sums){0}, forecast, truth, length), metric, error);
}

tkgcn_status tkgcn_score_create(size_t step_count, size_t frame_length, tkgcn_score **score)
{
    TK_REQUIRE(score);
    *score = NULL;
    if (step_count == 0 || frame_length == 0)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "%zu steps of %zu values leave nothing to score", step_count,
                       frame_length);
    sums *steps = tk_allocate(step_count, sizeof *steps);
    *score = steps ? tk_duplicate(&(tkgcn_score){step_count, frame_length, steps}, 1, sizeof **score) : NULL;
    if (*score)
        return TKGCN_OK;
    tk_free(steps);
    return TKGCN_ERROR_MEMORY;
}

void tkgcn_score_release(tkgcn_score *score)
{
    if (score)
        tk_free(score->steps);
    tk_free(score);
}

tkgcn_status tkgcn_score_add(tkgcn_score *score, const float *forecast, const float *truth, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(score);
    TK_REQUIRE(forecast);
    TK_REQUIRE(truth);
    const size_t width = score->frame_length;
    if (length % width != 0 || length / width > score->step_count)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "%zu values are not 1 to %zu frames of %zu values", length,
                       score->step_count, width);
    TK_TRY(tk_check_scored(forecast, truth, length));
    for (size_t step = 0; step < length / width; step++)
        score->steps[step] =
            add_values(score->steps[step], forecast + step * width, truth + step * width, width);
    return TKGCN_OK;
}

tkgcn_status tkgcn_score_error(const tkgcn_score *score, tkgcn_metric metric, size_t first, size_t end,
                               double *error)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(score);
    TK_REQUIRE(error);
    if (first >= end || end > score->step_count)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "steps %zu:%zu are not a part of the score's 0:%zu", first, end,
                       score->step_count);
    sums total = {0};
    for (const sums *step = score->steps + first; step < score->steps + end; step++)
        total = (sums){total.squares + step->squares, total.magnitudes + step->magnitudes,
                       total.truth_squares + step->truth_squares, total.count + step->count};
    return error_of(total, metric, error);
}

tkgcn_status tkgcn_score_errors_by_step(const tkgcn_score *score, tkgcn_metric metric, double *errors,
                                        size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(score);
    TK_REQUIRE(errors);
    if (length != score->step_count)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "errors holds %zu values, but the score has %zu steps", length,
                       score->step_count);
    for (size_t step = 0; step < length; step++)
        TK_TRY(error_of(score->steps[step], metric, errors + step));
    return TKGCN_OK;
}
