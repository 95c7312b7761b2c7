/* Scores prediction intervals against the truth. */
#include "coverage.h"

#include "frames.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

outcome coverage_start(coverage *tally, const trial *test, const tkgcn_model *model, const arguments *given)
{
    const size_t calibrated = tkgcn_model_calibrated_horizon(model);
    const size_t count = given->text[OPTION_LEVEL] || test->horizon < calibrated ? test->horizon : calibrated;
    if (count == 0)
        return SUCCESS;
    *tally = (coverage){given->level, count, .width = test->node_count * test->scored_channels};
    TRY(load_margins(model, given->level, count, &tally->margins));
    trial_keep_scored(test, tally->margins, count);
    tally->sums = calloc(count, sizeof *tally->sums);
    return tally->sums ? SUCCESS : FAIL(FAILURE, "out of memory");
}

void coverage_add(const coverage *tally, const float *forecast, const float *truth)
{
    for (size_t step = 0, at = 0; step < tally->step_count; step++)
        for (coverage_sums *sums = tally->sums + step; at < (step + 1) * tally->width; at++)
            if (!isnan(truth[at])) {
                sums->inside += fabsf(truth[at] - forecast[at]) <= tally->margins[at];
                sums->width += 2.0 * tally->margins[at];
                sums->count++;
            }
}

void coverage_free(coverage *tally)
{
    free(tally->margins);
    free(tally->sums);
}

static coverage_sums mean_over(const coverage *tally, frame_range steps)
{
    coverage_sums total = {0};
    for (const coverage_sums *each = tally->sums + steps.first; each < tally->sums + steps.end; each++)
        total = (coverage_sums){total.inside + each->inside, total.width + each->width,
                                total.count + each->count};
    return (coverage_sums){total.inside / total.count, total.width / total.count, 1};
}

void print_coverage(const coverage *tally, const trial *test, bool by_step)
{
    if (tally->step_count == 0)
        return;
    if (by_step)
        printf("\n%-16s %10s %10s\n", "intervals", "coverage", "width");
    for (size_t step = 0; by_step && step < tally->step_count; step++) {
        const coverage_sums mean = mean_over(tally, (frame_range){step, step + 1});
        printf("+%-15zu", step);
        print_cell(mean.inside);
        print_cell(mean.width);
        putchar('\n');
    }
    const coverage_sums mean = mean_over(tally, (frame_range){0, tally->step_count});
    printf("The %g%% intervals hold %.1f%% of the truth, with a mean width of %.3g", 100 * tally->level,
           100 * mean.inside, mean.width);
    if (tally->step_count < test->horizon)
        printf(", over the %zu steps that are calibrated", tally->step_count);
    puts(".");
}

static void print_json_means(const coverage *tally, const char *before, frame_range steps)
{
    const coverage_sums mean = mean_over(tally, steps);
    print_json_member(before, "coverage", mean.inside);
    print_json_member(", ", "width", mean.width);
}

void print_json_coverage(const coverage *tally)
{
    if (tally->step_count == 0)
        return;
    print_json_member(", \"intervals\": {", "level", tally->level);
    print_json_means(tally, ", ", (frame_range){0, tally->step_count});
    for (size_t step = 0; step < tally->step_count; step++)
        print_json_means(tally, step ? "}, {" : ", \"by_step\": [{", (frame_range){step, step + 1});
    printf("}]}");
}
