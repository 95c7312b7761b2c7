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

static outcome forecast(session *work, const arguments *given)
{
    frame_range observed = given->frames;
    TRY(check_series_outputs(work, given));
    TRY(load_model_and_series(work, given));
    TRY(resolve_range(work->series, given->text[OPTION_SERIES], &observed));
    TRY(make_forecast(work, given, observed, given->horizon));
    const size_t shape[] = {given->horizon, tkgcn_series_node_count(work->series),
                            tkgcn_series_channel_count(work->series)};
    return write_series(given, OPTION_OUT, work->forecast, shape, tkgcn_series_rank(work->series));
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
        },
    .run = forecast,
};
