/* How often the truth lies within a model's prediction intervals, and how wide they are. */
#pragma once

#include "trial.h"

typedef struct {
    double inside, width, count; /* sums over the true values that are known */
} coverage_sums;

/* It starts as {0}, which covers no step. */
typedef struct {
    double level;
    size_t step_count, width; /* the steps that have intervals, and the scored values in each */
    float *margins;           /* [step][value] */
    coverage_sums *sums;      /* [step] */
} coverage;

/* Covers as much of the horizon as the model is calibrated for. With --level, that must be all of it. */
outcome coverage_start(coverage *tally, const trial *test, const tkgcn_model *model, const arguments *given);
void coverage_add(const coverage *tally, const float *forecast, const float *truth);
void coverage_free(coverage *tally);

/* These print nothing if no step is covered. The second prints the member "intervals" after a comma. */
void print_coverage(const coverage *tally, const trial *test, bool by_step);
void print_json_coverage(const coverage *tally);
