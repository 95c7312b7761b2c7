/* tkgcn forecast: continues a series. */
#include "frames.h"
#include "output.h"
#include "progress.h"

#include <math.h>

enum {
    FORECAST_CHUNK = 512 /* frames between reports of progress: enough to decode in full batches */
};

static outcome make_forecast(session *work, const arguments *given, frame_range observed, size_t horizon)
{
    size_t length = frame_length(work->series), count = observed.end - observed.first;
    size_t shortest = tkgcn_model_shortest_prompt(work->model);
    if (count < shortest)
        return FAIL(FAILURE, "the model must observe at least %zu frames, but %zu:%zu holds %zu", shortest,
                    observed.first, observed.end, count);
    TRY(allocate_frames(horizon, length, &work->forecast));
    TRY(read_frames(work->series, given->text[OPTION_SERIES], observed, &work->frames));
    CHECK(tkgcn_forecaster_create(work->context, work->model, &work->forecaster));
    CHECK(tkgcn_forecaster_observe(work->forecaster, work->frames, count * length));
    for (size_t done = 0; done < horizon;) {
        size_t part = horizon - done < FORECAST_CHUNK ? horizon - done : FORECAST_CHUNK;
        if (tkgcn_forecaster_step(work->forecaster, work->forecast + done * length, part * length) !=
            TKGCN_OK)
            return FAIL(FAILURE, "stepping on from frame %zu: %s", observed.end + done - 1,
                        tkgcn_error_message());
        done += part;
        if (horizon > FORECAST_CHUNK)
            progress_show("forecast", (int64_t)done, (int64_t)horizon, NAN);
    }
    return SUCCESS;
}

static outcome forecast(session *work, const arguments *given)
{
    frame_range observed = given->frames;
    TRY(check_output(work, given));
    CHECK(tkgcn_series_check_name(given->text[OPTION_OUT]));
    TRY(load_model_and_series(work, given));
    TRY(resolve_range(work->series, given->text[OPTION_SERIES], &observed));
    TRY(make_forecast(work, given, observed, given->horizon));
    const size_t shape[] = {given->horizon, tkgcn_series_node_count(work->series),
                            tkgcn_series_channel_count(work->series)};
    return write_series(given, work->forecast, shape, tkgcn_series_rank(work->series));
}

const command forecast_command = {
    .name = "forecast",
    .summary = "continue a series with a trained model",
    .usage = "forecast MODEL --series SERIES [--frames A:B] --horizon H\n"
             "                      [--dt STEP] [--threads N] --out FORECAST",
    .details = "Observes frames A to B-1 of the series, and writes frames B to B+H-1\n"
               "in the same form and units.",
    .operand = "MODEL",
    .options =
        {
            [OPTION_SERIES] = {.help = "the series to continue", .required = true},
            [OPTION_FRAMES] = {.help = "the frames to observe (default: all)"},
            [OPTION_HORIZON] = {.help = "how many frames to forecast", .required = true},
            [OPTION_DT] = {.help = checked_dt_help},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the forecast to write", .required = true},
        },
    .run = forecast,
};
