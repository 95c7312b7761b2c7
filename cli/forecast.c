/* tkgcn forecast: continues a series. */
#include "files.h"
#include "frames.h"
#include "output.h"
#include "progress.h"

#include <math.h>

enum {
    FORECAST_CHUNK = 512 /* frames between reports of progress: enough to decode in full batches */
};

static outcome make_forecast(session *work, const arguments *given, frame_range observed, size_t horizon)
{
    const size_t length = frame_length(work->series), count = observed.end - observed.first;
    size_t shortest = tkgcn_model_shortest_prompt(work->model);
    if (count < shortest)
        return FAIL(FAILURE, "the model must observe at least %zu frames, but %zu:%zu holds %zu", shortest,
                    observed.first, observed.end, count);
    TRY(allocate_frames(horizon, length, &work->forecast));
    TRY(recording_load(&work->record, work->series, given->runs, observed, observed.end + horizon));
    TRY(recording_check_model(&work->record, given->text[OPTION_SERIES], work->model));
    TRY(recording_load_observations(&work->record, given,
                                    (frame_range){observed.end, observed.end + horizon}));
    CHECK(recording_start(&work->record, work->model, &work->forecaster));
    CHECK(recording_observe(&work->record, work->forecaster, observed));
    for (size_t done = 0; done < horizon;) {
        size_t part = horizon - done < FORECAST_CHUNK ? horizon - done : FORECAST_CHUNK;
        const frame_range next = {observed.end + done, observed.end + done + part};
        if (recording_forecast(&work->record, work->forecaster, next, work->forecast + done * length) !=
            TKGCN_OK)
            return FAIL(FAILURE, "stepping on from frame %zu: %s", observed.end + done - 1,
                        tkgcn_error_message());
        done += part;
        if (horizon > FORECAST_CHUNK)
            progress_show("forecast", (int64_t)done, (int64_t)horizon, NAN);
    }
    return SUCCESS;
}

/* Writes the forecast plus `sign` times its margins, if the option `id` asks for that. */
static outcome write_bound(session *work, const arguments *given, option_id id, float sign,
                           const size_t shape[3])
{
    if (!given->text[id])
        return SUCCESS;
    for (size_t i = 0; i < shape[0] * shape[1] * shape[2]; i++)
        work->bounds[i] = work->forecast[i] + sign * work->margins[i];
    return write_series(work, given, id, sign < 0 ? "lower" : "upper", work->bounds, shape,
                        tkgcn_series_rank(work->series));
}

/* A collection also gets the truth and the error, where the series reaches as far as the forecast. */
static outcome write_forecast(session *work, const arguments *given, size_t first, const size_t shape[3])
{
    const size_t length = shape[0] * frame_length(work->series);
    const double own_step = tkgcn_series_time_step(work->series);
    work->written =
        (timing){work->series, first, own_step > 0 ? own_step : tkgcn_model_time_step(work->model)};
    TRY(start_series(work, "forecast", work->forecast, shape, tkgcn_series_rank(work->series)));
    if (has_extension(given->text[OPTION_OUT], ".pvd") &&
        first + shape[0] <= tkgcn_series_frame_count(work->series)) {
        TRY(read_masked_frames(work->series, given->runs, (frame_range){first, first + shape[0]},
                               &work->frames));
        TRY(allocate_frames(1, length, &work->errors));
        for (size_t i = 0; i < length; i++)
            work->errors[i] = work->forecast[i] - work->frames[i];
        CHECK(tkgcn_writer_add_field(work->writer, "truth", work->frames, length));
        CHECK(tkgcn_writer_add_field(work->writer, "error", work->errors, length));
    }
    return finish_series(work, given->text[OPTION_OUT], shape);
}

static outcome forecast(session *work, const arguments *given)
{
    frame_range observed = given->frames;
    const bool is_bounded = given->text[OPTION_OUT_LOWER] || given->text[OPTION_OUT_UPPER];
    if (given->text[OPTION_LEVEL] && !is_bounded)
        return FAIL(MISUSE, "--level needs --out-lower or --out-upper");
    TRY(check_series_outputs(work, given));
    TRY(load_model_and_series(work, given));
    for (option_id id = OPTION_OUT; id < OPTION_HELP; id++)
        if (given->text[id])
            CHECK(tkgcn_series_check_channels(given->text[id], tkgcn_series_channel_count(work->series)));
    TRY(resolve_range(work->series, given->text[OPTION_SERIES], &observed));
    if (is_bounded) {
        TRY(load_margins(work->model, given->level, given->horizon, &work->margins));
        TRY(allocate_frames(given->horizon, frame_length(work->series), &work->bounds));
    }
    TRY(make_forecast(work, given, observed, given->horizon));
    const size_t shape[] = {given->horizon, tkgcn_series_node_count(work->series),
                            tkgcn_series_channel_count(work->series)};
    TRY(write_forecast(work, given, observed.end, shape));
    TRY(write_bound(work, given, OPTION_OUT_LOWER, -1, shape));
    return write_bound(work, given, OPTION_OUT_UPPER, 1, shape);
}

const command forecast_command = {
    .name = "forecast",
    .summary = "continue a series with a trained model",
    .usage = "forecast MODEL --series SERIES [--inputs INPUTS] [--frames A:B]\n"
             "                      --horizon H [OPTION]... --out FORECAST",
    .details = "Observes frames A to B-1 of the series, and writes frames B to B+H-1\n"
               "in the same form and units. --inputs and --observations need B+H rows.",
    .operand = "MODEL",
    .options =
        {
            [OPTION_SERIES] = {.help = "the series to continue", .required = true},
            RECORDING_OPTIONS,
            [OPTION_OBSERVATIONS] = {.help = observations_help},
            [OPTION_FRAMES] = {.help = "the frames to observe (default: all)"},
            [OPTION_HORIZON] = {.help = "how many frames to forecast", .required = true},
            [OPTION_DT] = {.help = checked_dt_help},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the forecast to write", .required = true},
            [OPTION_LEVEL] = {.help = level_help},
            [OPTION_OUT_LOWER] = {.help = "also write the lower ends of the prediction intervals"},
            [OPTION_OUT_UPPER] = {.help = "also write their upper ends"},
        },
    .run = forecast,
};
