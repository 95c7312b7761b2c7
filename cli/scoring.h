/* Puts methods to a trial, and keeps their errors as plain numbers. Nothing here prints a result. */
#pragma once

#include "coverage.h"
#include "page/glimpse.h"

#include <tkgcn/tkgcn.h>

enum {
    METRIC_COUNT = TKGCN_METRIC_RELATIVE + 1,
    BEAT_MEASURE_COUNT = TKGCN_BEATS_DURATION_BIAS + 1,
    NAME_SIZE = 64,
    REASON_SIZE = 1024,
};

typedef struct {
    char name[NAME_SIZE];
    char failure[REASON_SIZE];                  /* why there are no errors; empty if there are */
    double parts[MOST_PARTS + 1][METRIC_COUNT]; /* see trial_part() */
    double *steps;                              /* [metric][step] */
    double beats[BEAT_MEASURE_COUNT];           /* if the trial is cardiac */
    double step_seconds;                        /* with decoding */
    double training_seconds, shared_seconds;    /* the first includes the second, spent on a shared codec */
    coverage intervals;                         /* scored with the errors, if it has been started */
    glimpse kept;                               /* if the trial asks for it */
} method;

typedef struct {
    trial test;
    method *methods;
    size_t method_count;
    double replay_period; /* in frames, if replay was fitted */
} evaluation;

/* Makes room for the results of `count` methods, once the trial is loaded. */
outcome evaluation_reserve(evaluation *result, size_t count);
void evaluation_free(evaluation *result);

/* These print nothing, since a failure may be a row of a table. The library's message has the cause. */
tkgcn_status score_model(const trial *test, const tkgcn_model *model, method *result);
tkgcn_status score_saved_forecast(const trial *test, const float *forecast, method *result);
tkgcn_status score_persistence(const trial *test, method *result);

/* The observed frames of the first origin, which are all that a method may learn from. */
tkgcn_status create_training_set(const trial *test, bool driven, tkgcn_dataset **dataset);

/* Keeps the library's message as the method's failure, unless `status` is TKGCN_OK. */
void note_failure(method *result, tkgcn_status status);
