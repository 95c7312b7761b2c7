/* tkgcn calibrate and tkgcn novelty: when not to trust a model. */
#include "frames.h"
#include "output.h"
#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Fills `record` with --frames, and with what the series has of the shortest prompt before them. */
static outcome load_with_prompt(session *work, const arguments *given, frame_range *range)
{
    const char *path = given->text[OPTION_SERIES];
    TRY(load_model_and_series(work, given));
    TRY(resolve_range(work->series, path, range));
    const size_t prompt = tkgcn_model_shortest_prompt(work->model);
    const frame_range read = {range->first > prompt ? range->first - prompt : 0, range->end};
    TRY(recording_load(&work->record, work->series, given->runs, read, read.end));
    return recording_check_model(&work->record, path, work->model);
}

static outcome calibrate(session *work, const arguments *given)
{
    frame_range range = given->frames;
    TRY(check_model_output(work, given));
    TRY(load_with_prompt(work, given, &range));
    CHECK(recording_add_run(&work->record, range.end, tkgcn_model_time_step(work->model), &work->dataset));
    CHECK(
        tkgcn_model_calibrate(work->model, work->dataset, range.first - work->record.first, given->horizon));
    CHECK(tkgcn_model_save(work->model, given->text[OPTION_OUT]));
    fprintf(stderr, "wrote %s: calibrated for %zu steps\n", given->text[OPTION_OUT],
            tkgcn_model_calibrated_horizon(work->model));
    return SUCCESS;
}

/* Fills `numbers`. */
static outcome score_frames(session *work, frame_range range)
{
    const recording *record = &work->record;
    work->numbers = calloc(range.end - range.first, sizeof *work->numbers);
    if (!work->numbers)
        return FAIL(FAILURE, "out of memory");
    CHECK(recording_start(record, work->model, &work->forecaster));
    if (record->first < range.first)
        CHECK(recording_observe(record, work->forecaster, (frame_range){record->first, range.first}));
    for (size_t frame = range.first, length = 0; frame < range.end; frame++) {
        const float *inputs = recording_inputs(record, (frame_range){frame, frame + 1}, &length);
        CHECK(tkgcn_forecaster_observe_scored(work->forecaster, recording_frame(record, frame),
                                              frame_length(work->series), inputs, length,
                                              work->numbers + (frame - range.first)));
        progress_show("novelty", (int64_t)(frame + 1 - range.first), (int64_t)(range.end - range.first), NAN);
    }
    return SUCCESS;
}

static outcome novelty(session *work, const arguments *given)
{
    frame_range range = given->frames;
    TRY(load_with_prompt(work, given, &range));
    TRY(score_frames(work, range));
    if (given->text[OPTION_JSON]) {
        printf("{\"frames\": [%zu, %zu], \"novelty\": ", range.first, range.end);
        print_json_numbers(work->numbers, range.end - range.first);
        puts("}");
        return SUCCESS;
    }
    printf("%-8s %10s\n", "frame", "novelty");
    for (size_t frame = range.first; frame < range.end; frame++) {
        printf("%-8zu", frame);
        print_cell(work->numbers[frame - range.first]);
        putchar('\n');
    }
    return SUCCESS;
}

const command calibrate_command = {
    .name = "calibrate",
    .summary = "fit a model's prediction intervals to frames that it has not seen",
    .usage = "calibrate MODEL --series SERIES [--frames A:B] [--horizon H] [OPTION]...\n"
             "                       --out CALIBRATED",
    .details = "Measures the errors of roll-outs into frames A to B-1, which the model must not\n"
               "have been trained on, and writes the model with its intervals and its scale of\n"
               "novelty. The frames just before A serve as the first prompt.",
    .operand = "MODEL",
    .options =
        {
            [OPTION_SERIES] = {.help = "the true frames", .required = true},
            RECORDING_OPTIONS,
            [OPTION_FRAMES] = {.help = "the held-out frames (default: all)"},
            [OPTION_HORIZON] = {.help = "the steps to cover (default: intervals.horizon, if there is room)"},
            [OPTION_DT] = {.help = checked_dt_help},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the model file to write", .required = true},
        },
    .run = calibrate,
};

const command novelty_command = {
    .name = "novelty",
    .summary = "score how unlike the training data each frame is",
    .usage = "novelty MODEL --series SERIES [--frames A:B] [OPTION]...",
    .details = "Prints a score for each of the frames A to B-1. Held-out frames of the training\n"
               "data score 1 on average; far above that, do not trust a forecast. The frames\n"
               "just before A serve as the prompt.",
    .operand = "MODEL",
    .options =
        {
            [OPTION_SERIES] = {.help = "the observed frames", .required = true},
            RECORDING_OPTIONS,
            [OPTION_FRAMES] = {.help = "the frames to score (default: all)"},
            [OPTION_DT] = {.help = checked_dt_help},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_JSON] = {.help = json_help},
        },
    .run = novelty,
};
