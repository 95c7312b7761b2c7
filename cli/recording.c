/* Reads a series with what goes with it, and hands it to datasets and forecasters. */
#include "recording.h"

#include "files.h"
#include "frames.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DESCRIPTION_SIZE = 96,
    MOST_USUAL_SHARED_INPUTS = 32, /* more are likely the nodes of another mesh */
};

static size_t width_of(const recording *record)
{
    return record->node_count * record->channel_count;
}

static void release_series(tkgcn_series **series)
{
    tkgcn_series_release(*series);
}

/* Marks a series that is closed when the enclosing block ends. */
#define SCOPED __attribute__((cleanup(release_series)))

static outcome check_rows(const tkgcn_series *series, const char *path, size_t end)
{
    if (tkgcn_series_frame_count(series) < end)
        return FAIL(FAILURE,
                    "%s has %zu rows, but needs %zu: row t goes with frame t of the series, whatever "
                    "--frames says",
                    path, tkgcn_series_frame_count(series), end);
    return SUCCESS;
}

/* A mask without channels covers them all. */
static outcome apply_mask(const tkgcn_series *series, const run_options *run, frame_range range,
                          float *frames)
{
    SCOPED tkgcn_series *mask = NULL;
    TRY(open_series(NULL, run->mask, &mask));
    const size_t channels = tkgcn_series_channel_count(series);
    const size_t spread = tkgcn_series_channel_count(mask) == 1 ? channels : 1;
    TRY(check_shape(mask, run->mask, run->series, tkgcn_series_node_count(series), channels / spread));
    TRY(check_rows(mask, run->mask, range.end));
    float *flags = NULL;
    const outcome result = read_frames(mask, run->mask, range, &flags);
    for (size_t i = 0; result == SUCCESS && i < (range.end - range.first) * frame_length(series); i++)
        if (flags[i / spread] == 0)
            frames[i] = NAN;
    free(flags);
    return result;
}

outcome read_masked_frames(const tkgcn_series *series, const run_options *run, frame_range range,
                           float **frames)
{
    TRY(read_unchecked_frames(series, range, frames));
    if (run->mask)
        TRY(apply_mask(series, run, range, *frames));
    return check_values(series, run->series, range, *frames, true);
}

static outcome load_inputs(recording *record, const run_options *run, frame_range range)
{
    SCOPED tkgcn_series *inputs = NULL;
    TRY(open_series(NULL, run->inputs, &inputs));
    const bool per_node =
        tkgcn_series_rank(inputs) == 3 || tkgcn_series_node_count(inputs) == record->node_count;
    if (per_node)
        TRY(check_shape(inputs, run->inputs, run->series, record->node_count, 0));
    TRY(check_rows(inputs, run->inputs, range.end));
    record->layout = per_node ? TKGCN_INPUTS_PER_NODE : TKGCN_INPUTS_SHARED;
    record->input_count = per_node ? tkgcn_series_channel_count(inputs) : frame_length(inputs);
    if (!per_node && record->input_count > MOST_USUAL_SHARED_INPUTS)
        complain("note: %s has %zu values per frame, not one for each of the %zu nodes, so they are taken "
                 "for inputs of the whole mesh",
                 run->inputs, record->input_count, record->node_count);
    return read_frames(inputs, run->inputs, range, &record->inputs);
}

static size_t count_missing(const float *values, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += isnan(values[i]) != 0;
    return count;
}

outcome recording_load(recording *record, const tkgcn_series *series, const run_options *run,
                       frame_range range, size_t inputs_end)
{
    recording_free(record);
    *record = (recording){range.first, tkgcn_series_node_count(series),
                          .channel_count = tkgcn_series_channel_count(series)};
    if (run->parameters) {
        record->parameter_count = parse_numbers(run->parameters, NULL);
        TRY(allocate_frames(1, record->parameter_count, &record->parameters));
        parse_numbers(run->parameters, record->parameters);
    }
    if (run->inputs)
        TRY(load_inputs(record, run, (frame_range){range.first, inputs_end}));
    TRY(read_masked_frames(series, run, range, &record->frames));
    const size_t length = (range.end - range.first) * width_of(record),
                 missing = count_missing(record->frames, length);
    if (missing == length)
        return FAIL(FAILURE, "%s: every value of frames %zu:%zu is missing", run->series, range.first,
                    range.end);
    if (missing)
        complain("note: %zu values (%.3g%%) of frames %zu:%zu of %s are missing", missing,
                 100 * (double)missing / (double)length, range.first, range.end, run->series);
    return SUCCESS;
}

outcome recording_load_observations(recording *record, const arguments *given, frame_range range)
{
    const char *path = given->text[OPTION_OBSERVATIONS];
    if (!path)
        return SUCCESS;
    SCOPED tkgcn_series *series = NULL;
    TRY(open_series(given, path, &series));
    TRY(check_shape(series, path, given->text[OPTION_SERIES], record->node_count, record->channel_count));
    TRY(check_rows(series, path, range.end));
    record->first_observation = range.first;
    TRY(read_masked_frames(series, &(run_options){.series = path}, range, &record->observations));
    const size_t length = (range.end - range.first) * width_of(record);
    complain("note: %zu observed values in frames %zu:%zu of %s correct the forecast",
             length - count_missing(record->observations, length), range.first, range.end, path);
    return SUCCESS;
}

void recording_free(recording *record)
{
    free(record->frames);
    free(record->inputs);
    free(record->parameters);
    free(record->observations);
    *record = (recording){0};
}

recording recording_undriven(const recording *record)
{
    recording view = *record;
    view.inputs = view.parameters = NULL;
    view.input_count = view.parameter_count = 0;
    return view;
}

static const char *describe_inputs(const recording *record, char text[DESCRIPTION_SIZE])
{
    snprintf(text, DESCRIPTION_SIZE, "--inputs of %zu value%s %s", record->input_count,
             record->input_count == 1 ? "" : "s",
             record->layout == TKGCN_INPUTS_PER_NODE ? "per node" : "for the whole mesh");
    return record->input_count ? text : "no --inputs";
}

outcome recording_check_like(const recording *record, const char *path, const recording *other,
                             const char *owner)
{
    char held[DESCRIPTION_SIZE], needed[DESCRIPTION_SIZE];
    if (record->input_count != other->input_count || (record->input_count && record->layout != other->layout))
        return FAIL(FAILURE, "%s comes with %s, but %s has %s", path, describe_inputs(record, held), owner,
                    describe_inputs(other, needed));
    if (record->parameter_count != other->parameter_count)
        return FAIL(FAILURE, "%s comes with %zu --parameters, but %s has %zu", path, record->parameter_count,
                    owner, other->parameter_count);
    return SUCCESS;
}

outcome recording_check_model(const recording *record, const char *path, const tkgcn_model *model)
{
    const recording trained = {.layout = tkgcn_model_input_layout(model),
                               .input_count = tkgcn_model_input_count(model),
                               .parameter_count = tkgcn_model_run_parameter_count(model)};
    return recording_check_like(record, path, &trained, "the model");
}

const float *recording_frame(const recording *record, size_t frame)
{
    return record->frames + (frame - record->first) * width_of(record);
}

const float *recording_observation(const recording *record, size_t frame)
{
    if (!record->observations)
        return NULL;
    const float *values = record->observations + (frame - record->first_observation) * width_of(record);
    return count_missing(values, width_of(record)) < width_of(record) ? values : NULL;
}

const float *recording_inputs(const recording *record, frame_range range, size_t *length)
{
    const size_t row =
        record->input_count * (record->layout == TKGCN_INPUTS_PER_NODE ? record->node_count : 1);
    *length = (range.end - range.first) * row;
    return record->inputs ? record->inputs + (range.first - record->first) * row : NULL;
}

tkgcn_status recording_add_run(const recording *record, size_t end, double time_step, tkgcn_dataset **dataset)
{
    if (!*dataset) {
        PASS(tkgcn_dataset_create(NULL, 0, record->node_count, record->channel_count, time_step, dataset));
        PASS(tkgcn_dataset_declare_inputs(*dataset, record->layout, record->input_count,
                                          record->parameter_count));
    }
    size_t length = 0;
    const float *inputs = recording_inputs(record, (frame_range){record->first, end}, &length);
    return tkgcn_dataset_add_run(*dataset, record->frames, NULL, (end - record->first) * width_of(record),
                                 inputs, length, record->parameters, record->parameter_count,
                                 (int64_t)record->first);
}

tkgcn_status recording_start(const recording *record, const tkgcn_model *model, tkgcn_forecaster **forecaster)
{
    PASS(tkgcn_forecaster_create(NULL, model, forecaster));
    PASS(tkgcn_forecaster_set_parameters(*forecaster, record->parameters, record->parameter_count));
    return tkgcn_forecaster_set_frame_number(*forecaster, (int64_t)record->first);
}

tkgcn_status recording_observe(const recording *record, tkgcn_forecaster *forecaster, frame_range range)
{
    size_t length = 0;
    const float *inputs = recording_inputs(record, range, &length);
    return tkgcn_forecaster_observe_driven(forecaster, recording_frame(record, range.first),
                                           (range.end - range.first) * width_of(record), inputs, length);
}

tkgcn_status recording_forecast(const recording *record, tkgcn_forecaster *forecaster, frame_range range,
                                float *frames)
{
    const size_t width = width_of(record);
    for (frame_range part = {range.first, range.first}; part.end < range.end; part.first = part.end) {
        const float *observed = NULL;
        while (!observed && part.end < range.end)
            observed = recording_observation(record, part.end++);
        size_t length = 0;
        const float *inputs = recording_inputs(record, part, &length);
        PASS(tkgcn_forecaster_step_driven(forecaster, part.end - part.first, inputs, length,
                                          frames + (part.first - range.first) * width,
                                          (part.end - part.first) * width));
        if (observed)
            PASS(tkgcn_forecaster_correct(forecaster, observed, width));
    }
    return TKGCN_OK;
}
