/* Frames of a series: checked against a mesh or a model, and read. */
#include "frames.h"

#include "files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *likely_cause(const tkgcn_series *series, size_t node_count)
{
    if (tkgcn_series_node_count(series) == node_count)
        return "it holds other variables";
    if (tkgcn_series_frame_count(series) == node_count)
        return "it seems to be saved as node x frame, so transpose it";
    if (tkgcn_series_rank(series) == 3 && tkgcn_series_channel_count(series) == node_count)
        return "it seems to have its nodes on the last axis, so move them to the second";
    if (tkgcn_series_node_count(series) == node_count + 1)
        return "it seems to have a column of times or indices, so remove that or, in CSV, name it 'time'";
    if (*tkgcn_series_unit(series) && tkgcn_series_node_count(series) < node_count)
        return "it seems to belong to another mesh, or to this one without its bath";
    return "it seems to belong to another mesh";
}

outcome check_shape(const tkgcn_series *series, const char *path, const char *owner, size_t node_count,
                    size_t channel_count)
{
    size_t nodes = tkgcn_series_node_count(series), channels = tkgcn_series_channel_count(series);
    if (nodes == node_count && (channel_count == 0 || channels == channel_count))
        return SUCCESS;
    char held[40] = "", needed[40] = "";
    if (tkgcn_series_rank(series) == 3)
        snprintf(held, sizeof held, " x %zu channel%s", channels, channels == 1 ? "" : "s");
    if (channel_count > 1 || (channel_count == 1 && channels > 1))
        snprintf(needed, sizeof needed, " x %zu channel%s", channel_count, channel_count == 1 ? "" : "s");
    return FAIL(FAILURE, "%s is %zu frames x %zu nodes%s, but %s has %zu nodes%s; %s", path,
                tkgcn_series_frame_count(series), nodes, held, owner, node_count, needed,
                likely_cause(series, node_count));
}

/* A file that starts at time 0 says nothing, as no forecast does. */
static void warn_of_other_start(const tkgcn_series *forecast, const char *path, const tkgcn_series *truth,
                                size_t first)
{
    const double start = tkgcn_series_start_time(forecast), own_step = tkgcn_series_time_step(truth);
    const double step = own_step > 0 ? own_step : tkgcn_series_time_step(forecast);
    if (start == 0 || step == 0)
        return;
    const double frame = round((start - tkgcn_series_start_time(truth)) / step);
    if (frame != (double)first)
        complain("warning: by its times, %s starts at frame %.0f, but --frames puts it at frame %zu", path,
                 frame, first);
}

outcome open_forecast(const session *work, const arguments *given, const char *path, tkgcn_series **forecast)
{
    TRY(open_series(NULL, path, forecast));
    TRY(check_shape(*forecast, path, given->text[OPTION_SERIES], tkgcn_series_node_count(work->series),
                    tkgcn_series_channel_count(work->series)));
    warn_of_other_start(*forecast, path, work->series, given->frames.end);
    return SUCCESS;
}

outcome resolve_range(const tkgcn_series *series, const char *path, frame_range *range)
{
    size_t frame_count = tkgcn_series_frame_count(series);
    if (range->first >= frame_count || range->end > frame_count)
        return FAIL(FAILURE, "--frames asks for frame %zu, but %s has %zu frames, 0:%zu",
                    range->end ? range->end - 1 : range->first, path, frame_count, frame_count);
    if (range->end == 0)
        range->end = frame_count;
    return SUCCESS;
}

size_t frame_length(const tkgcn_series *series)
{
    return tkgcn_series_node_count(series) * tkgcn_series_channel_count(series);
}

outcome allocate_frames(size_t frame_count, size_t length, float **frames)
{
    free(*frames);
    *frames = calloc(frame_count, length * sizeof **frames);
    return *frames ? SUCCESS
                   : FAIL(FAILURE, "out of memory for %zu frames of %zu values", frame_count, length);
}

outcome read_unchecked_frames(const tkgcn_series *series, frame_range range, float **frames)
{
    size_t length = frame_length(series), count = range.end - range.first;
    TRY(allocate_frames(count, length, frames));
    CHECK(tkgcn_series_read(series, range.first, *frames, count * length));
    return SUCCESS;
}

outcome check_values(const tkgcn_series *series, const char *path, frame_range range, const float *frames,
                     bool allows_gaps)
{
    const size_t length = frame_length(series);
    for (size_t i = 0; i < (range.end - range.first) * length; i++)
        if (allows_gaps ? isinf(frames[i]) : !isfinite(frames[i]))
            return FAIL(FAILURE, "%s: frame %zu, node %zu is %s", path, range.first + i / length,
                        i % length / tkgcn_series_channel_count(series),
                        isnan(frames[i]) ? "NaN, not a finite number"
                                         : "infinite, or too large for a 32-bit float");
    return SUCCESS;
}

outcome read_frames(const tkgcn_series *series, const char *path, frame_range range, float **frames)
{
    TRY(read_unchecked_frames(series, range, frames));
    return check_values(series, path, range, *frames, false);
}

outcome load_margins(const tkgcn_model *model, double level, size_t step_count, float **margins)
{
    const size_t length = tkgcn_model_node_count(model) * tkgcn_model_channel_count(model);
    TRY(allocate_frames(step_count, length, margins));
    if (tkgcn_model_get_margins(model, level, 0, *margins, step_count * length) != TKGCN_OK)
        return FAIL(FAILURE, "%s; see 'tkgcn calibrate --help'", tkgcn_error_message());
    return SUCCESS;
}

outcome choose_drawn_graph(session *work, const arguments *given, const tkgcn_graph **graph)
{
    const char *name = given->text[OPTION_MESH];
    if (name && !work->graph)
        TRY(load_mesh(work, given, name));
    *graph = name ? work->graph : tkgcn_model_graph(work->model);
    const size_t node_count = tkgcn_graph_node_count(*graph);
    if (name && work->series)
        return check_shape(work->series, given->text[OPTION_SERIES], "the mesh", node_count, 0);
    if (name && node_count != tkgcn_model_node_count(work->model))
        return FAIL(FAILURE, "%s has %zu nodes, but the model has %zu", name, node_count,
                    tkgcn_model_node_count(work->model));
    return SUCCESS;
}

outcome load_model_and_series(session *work, const arguments *given)
{
    const char *path = given->text[OPTION_SERIES];
    if (path)
        TRY(open_series(given, path, &work->series));
    TRY(load_model(work, given->operand, &work->model));
    if (!tkgcn_model_is_trained(work->model))
        return FAIL(FAILURE,
                    "%s is unfinished and cannot forecast yet; 'tkgcn train --resume' goes on with it",
                    given->operand);
    if (!tkgcn_model_is_finished(work->model))
        complain("warning: the training of %s is unfinished", given->operand);
    const double time_step = tkgcn_model_time_step(work->model);
    if (given->text[OPTION_DT] && !is_same_step(given->time_step, time_step))
        return FAIL(FAILURE, "--dt is %g, but the model was trained on frames %g apart; resample the series",
                    given->time_step, time_step);
    if (!is_same_step(time_step_of(given, work->series, time_step), time_step))
        return FAIL(FAILURE,
                    "%s has frames %g apart, but the model was trained on frames %g apart; resample the "
                    "series, or give --dt %.10g if only the unit differs",
                    path, tkgcn_series_time_step(work->series), time_step, time_step);
    return path ? check_shape(work->series, path, "the model", tkgcn_model_node_count(work->model),
                              tkgcn_model_channel_count(work->model))
                : SUCCESS;
}
