/* Forecasts from each origin of a trial, and pools the errors. */
#include "scoring.h"

#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double repolarization = 0.9; /* APD90 */

/* A method at work. */
typedef struct contestant {
    tkgcn_status (*predict)(struct contestant *self, size_t origin); /* fills `forecast`; origins ascend */
    const trial *test;
    recording record; /* a view of the trial's, with the inputs that the model takes */
    const float *saved;
    tkgcn_forecaster *forecaster;
    void *snapshot;
    size_t observed_end;
    double seconds;
    float *forecast, *latest; /* the second is each value's last known one */
    tkgcn_score *score;
    tkgcn_beat_score *beats;
} contestant;

static size_t width_of(const trial *test)
{
    return test->node_count * test->channel_count;
}

static tkgcn_status copy_saved(contestant *self, size_t origin)
{
    (void)origin;
    memcpy(self->forecast, self->saved, self->test->horizon * width_of(self->test) * sizeof(float));
    return TKGCN_OK;
}

/* The mean of a channel in the observed frames, or 0 if it has no value there. */
static float observed_mean(const trial *test, size_t channel)
{
    const size_t length = (test->observed.end - test->observed.first) * width_of(test);
    double sum = 0, count = 0;
    for (size_t i = channel; i < length; i += test->channel_count)
        if (!isnan(test->record.frames[i])) {
            sum += test->record.frames[i];
            count++;
        }
    return count > 0 ? (float)(sum / count) : 0;
}

static void take_known(float *frame, const float *observed, size_t width)
{
    for (size_t i = 0; observed && i < width; i++)
        if (!isnan(observed[i]))
            frame[i] = observed[i];
}

/* A value that has never been known takes its channel's mean. */
static tkgcn_status repeat_newest(contestant *self, size_t origin)
{
    const trial *test = self->test;
    const size_t width = width_of(test);
    for (size_t i = 0; self->observed_end == test->observed.first && i < width; i++)
        self->latest[i] =
            i < test->channel_count ? observed_mean(test, i) : self->latest[i - test->channel_count];
    for (; self->observed_end < origin; self->observed_end++)
        take_known(self->latest, recording_frame(&test->record, self->observed_end), width);
    float *frame = memcpy(self->forecast, self->latest, width * sizeof(float));
    for (size_t step = 1; step < test->horizon; step++) {
        frame = memcpy(frame + width, frame, width * sizeof(float));
        take_known(frame, recording_observation(&test->record, origin + step - 1), width);
    }
    return TKGCN_OK;
}

/* Returns to the origin afterwards, so that each frame is observed once however many origins there are. */
static tkgcn_status roll_out(contestant *self, size_t origin)
{
    const size_t size = tkgcn_forecaster_snapshot_size(self->forecaster);
    PASS(recording_observe(&self->record, self->forecaster, (frame_range){self->observed_end, origin}));
    self->observed_end = origin;
    PASS(tkgcn_forecaster_snapshot(self->forecaster, self->snapshot, size));
    const double start = seconds_now();
    PASS(recording_forecast(&self->record, self->forecaster,
                            (frame_range){origin, origin + self->test->horizon}, self->forecast));
    self->seconds += seconds_now() - start;
    return tkgcn_forecaster_restore(self->forecaster, self->snapshot, size);
}

static tkgcn_status pool_origins(contestant *self, method *result)
{
    const trial *test = self->test;
    const size_t width = test->node_count * test->scored_channels;
    PASS(tkgcn_score_create(test->horizon, width, &self->score));
    if (test->cardiac)
        PASS(tkgcn_beat_score_create(test->node_count, test->time_step, test->rest, test->peak,
                                     repolarization, &self->beats));
    for (size_t index = 0; index < test->origin_count; index++) {
        const size_t origin = trial_origin(test, index);
        const float *truth = test->truth + (origin - test->observed.end) * width;
        PASS(self->predict(self, origin));
        trial_keep_scored(test, self->forecast, test->horizon);
        PASS(tkgcn_score_add(self->score, self->forecast, truth, test->horizon * width));
        if (index == 0 && test->is_glimpsed)
            PASS(glimpse_frames(&result->kept, test, self->forecast));
        coverage_add(&result->intervals, self->forecast, truth);
        if (self->beats)
            PASS(tkgcn_beat_score_add(self->beats, self->forecast, truth, test->horizon * width));
        if (test->origin_count > 1)
            progress_show(result->name, (int64_t)index + 1, (int64_t)test->origin_count, NAN);
    }
    return TKGCN_OK;
}

static tkgcn_status collect(const contestant *self, method *result)
{
    const trial *test = self->test;
    for (tkgcn_metric metric = 0; metric <= TKGCN_METRIC_RELATIVE; metric++) {
        PASS(tkgcn_score_errors_by_step(self->score, metric, result->steps + metric * test->horizon,
                                        test->horizon));
        for (size_t part = 0; part <= test->part_count; part++)
            PASS(tkgcn_score_error(self->score, metric, trial_part(test, part).first,
                                   trial_part(test, part).end, &result->parts[part][metric]));
    }
    for (tkgcn_beat_measure measure = 0; self->beats && measure <= TKGCN_BEATS_DURATION_BIAS; measure++)
        PASS(tkgcn_beat_score_get(self->beats, measure, &result->beats[measure]));
    result->step_seconds = self->seconds / (double)(test->origin_count * test->horizon);
    return TKGCN_OK;
}

static tkgcn_status compete(contestant self, method *result)
{
    tkgcn_status status = TKGCN_ERROR_MEMORY;
    self.forecast = calloc(self.test->horizon, width_of(self.test) * sizeof(float));
    self.latest = calloc(width_of(self.test), sizeof(float));
    self.observed_end = self.test->observed.first;
    self.snapshot = malloc(tkgcn_forecaster_snapshot_size(self.forecaster) + 1);
    if (!self.forecast || !self.latest || !self.snapshot)
        tkgcn_error_set_message("out of memory for the forecast");
    else if ((status = pool_origins(&self, result)) == TKGCN_OK)
        status = collect(&self, result);
    tkgcn_beat_score_release(self.beats);
    tkgcn_score_release(self.score);
    free(self.latest);
    free(self.snapshot);
    free(self.forecast);
    return status;
}

tkgcn_status score_model(const trial *test, const tkgcn_model *model, method *result)
{
    const bool driven = tkgcn_model_input_count(model) > 0 || tkgcn_model_run_parameter_count(model) > 0;
    contestant self = {roll_out, test, .record = driven ? test->record : recording_undriven(&test->record)};
    glimpse_losses(&result->kept, model);
    tkgcn_status status = recording_start(&self.record, model, &self.forecaster);
    if (status == TKGCN_OK)
        status = compete(self, result);
    tkgcn_forecaster_release(self.forecaster);
    return status;
}

tkgcn_status score_saved_forecast(const trial *test, const float *forecast, method *result)
{
    return compete((contestant){copy_saved, test, .saved = forecast}, result);
}

tkgcn_status score_persistence(const trial *test, method *result)
{
    return compete((contestant){repeat_newest, .test = test}, result);
}

tkgcn_status create_training_set(const trial *test, bool driven, tkgcn_dataset **dataset)
{
    const recording record = driven ? test->record : recording_undriven(&test->record);
    return recording_add_run(&record, test->observed.end, test->time_step, dataset);
}

void note_failure(method *result, tkgcn_status status)
{
    if (status != TKGCN_OK)
        snprintf(result->failure, sizeof result->failure, "%s", tkgcn_error_message());
}

outcome evaluation_reserve(evaluation *result, size_t count)
{
    result->methods = calloc(count, sizeof *result->methods);
    for (; result->methods && result->method_count < count; result->method_count++) {
        method *next = result->methods + result->method_count;
        next->steps = calloc(result->test.horizon, METRIC_COUNT * sizeof *next->steps);
        if (!next->steps)
            break;
    }
    return result->method_count == count ? SUCCESS : FAIL(FAILURE, "out of memory");
}

void evaluation_free(evaluation *result)
{
    for (size_t i = 0; i < result->method_count; i++) {
        free(result->methods[i].steps);
        glimpse_free(&result->methods[i].kept);
        coverage_free(&result->methods[i].intervals);
    }
    free(result->methods);
    trial_free(&result->test);
}
