/* tkgcn forecast: continues a series. */
#include "frames.h"
#include "output.h"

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
             "                      [--threads N] --out FORECAST",
    .details = "Observes frames A to B-1 of the series, and writes frames B to B+H-1\n"
               "in the same form and units.",
    .operand = "MODEL",
    .options =
        {
            [OPTION_SERIES] = {.help = "the series to continue", .required = true},
            [OPTION_FRAMES] = {.help = "the frames to observe (default: all)"},
            [OPTION_HORIZON] = {.help = "how many frames to forecast", .required = true},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the forecast to write", .required = true},
        },
    .run = forecast,
};
