/* tkgcn evaluate: scores a forecast against the truth, beside persistence and replay. */
#include "files.h"
#include "frames.h"
#include "page/page.h"
#include "scores.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FORECAST,
    PERSISTENCE,
    REPLAY,
    METHOD_COUNT,
};

static const char *const method_names[METHOD_COUNT] = {"forecast", "persistence", "replay"};

static outcome load_for_model(session *work, const arguments *given)
{
    TRY(load_model_and_series(work, given));
    TRY(trial_load(&work->scores.test, work->series, given, given->horizon,
                   tkgcn_model_time_step(work->model)));
    return recording_check_model(&work->scores.test.record, given->text[OPTION_SERIES], work->model);
}

static outcome load_for_file(session *work, const arguments *given)
{
    const char *path = given->text[OPTION_FORECAST], *truth_path = given->text[OPTION_SERIES];
    if (given->frames.end == 0)
        return FAIL(MISUSE,
                    "--forecast needs the --frames A:B that it was made from, so that it starts at frame B");
    if (given->text[OPTION_LEVEL])
        return FAIL(MISUSE, "--level needs MODEL, as a saved forecast has no intervals");
    if (given->origins > 1)
        return FAIL(MISUSE, "--origins needs MODEL, as a saved forecast has one origin");
    TRY(open_series(given, truth_path, &work->series));
    TRY(open_forecast(work, given, path, &work->saved_forecast));
    size_t held = tkgcn_series_frame_count(work->saved_forecast),
           horizon = given->horizon ? given->horizon : held;
    if (horizon > held)
        return FAIL(FAILURE, "--horizon is %zu, but %s has %zu frames", horizon, path, held);
    TRY(trial_load(&work->scores.test, work->series, given, horizon, time_step_of(given, work->series, 1)));
    return read_frames(work->saved_forecast, path, (frame_range){0, horizon}, &work->forecast);
}

static outcome create_loose_nodes(session *work)
{
    const trial *test = &work->scores.test;
    double *points = calloc(test->node_count, 3 * sizeof *points);
    if (!points)
        return FAIL(FAILURE, "out of memory");
    tkgcn_status status = tkgcn_graph_create_from_edges(points, 3 * test->node_count, NULL, 0, &work->graph);
    free(points);
    CHECK(status);
    return SUCCESS;
}

/* Replay takes no notice of the mesh, so loose nodes can stand in for it. */
static outcome create_replay(session *work)
{
    const trial *test = &work->scores.test;
    if (!work->graph)
        TRY(create_loose_nodes(work));
    CHECK(tkgcn_model_config_create(&work->config));
    CHECK(tkgcn_config_set(work->config, "preset", method_names[REPLAY]));
    CHECK(tkgcn_model_create(work->context, work->graph, test->channel_count, work->config,
                             &work->other_model));
    return SUCCESS;
}

static tkgcn_status score_replay(session *work)
{
    PASS(create_training_set(&work->scores.test, false, &work->dataset));
    PASS(tkgcn_model_fit(work->other_model, work->dataset, NULL, NULL));
    PASS(tkgcn_config_get_number(tkgcn_model_config(work->other_model), "replay.period",
                                 &work->scores.replay_period));
    return score_model(&work->scores.test, work->other_model, &work->scores.methods[REPLAY]);
}

static outcome score_methods(session *work, const arguments *given)
{
    const trial *test = &work->scores.test;
    TRY(evaluation_reserve(&work->scores, METHOD_COUNT));
    method *methods = work->scores.methods;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        snprintf(methods[i].name, NAME_SIZE, "%s", method_names[i]);
    if (work->model)
        TRY(coverage_start(&methods[FORECAST].intervals, test, work->model, given));
    CHECK(work->model ? score_model(test, work->model, &methods[FORECAST])
                      : score_saved_forecast(test, work->forecast, &methods[FORECAST]));
    CHECK(score_persistence(test, &methods[PERSISTENCE]));
    TRY(create_replay(work));
    note_failure(&methods[REPLAY], score_replay(work));
    return SUCCESS;
}

/* `errors` has each method's, with its metrics `stride` apart. */
static void print_rows(const evaluation *result, const char *label, const double *errors[METHOD_COUNT],
                       size_t stride)
{
    for (size_t which = 0; which < METHOD_COUNT; which++) {
        if (*result->methods[which].failure)
            continue;
        printf("%-16s %-13s", which == 0 ? label : "", method_names[which]);
        for (size_t i = 0; i < METRIC_COUNT; i++)
            print_cell(errors[which][i * stride]);
        putchar('\n');
    }
}

static void print_table(const evaluation *result, bool by_step)
{
    const trial *test = &result->test;
    const bool pooled = test->origin_count > 1;
    const double *errors[METHOD_COUNT];
    char range[NAME_SIZE], label[2 * NAME_SIZE];
    printf("%-17s%-13s", pooled ? "steps" : "frames", "method");
    for (size_t i = 0; i < METRIC_COUNT; i++)
        printf("%11s", metric_headings[i]);
    putchar('\n');
    for (size_t step = 0; by_step && step < test->horizon; step++) {
        for (size_t which = 0; which < METHOD_COUNT; which++)
            errors[which] = result->methods[which].steps + step;
        snprintf(label, sizeof label, "%s%zu", pooled ? "+" : "", pooled ? step : test->observed.end + step);
        print_rows(result, label, errors, test->horizon);
    }
    for (size_t part = 0; part <= test->part_count; part++) {
        for (size_t which = 0; which < METHOD_COUNT; which++)
            errors[which] = result->methods[which].parts[part];
        label_part(test, part, range);
        snprintf(label, sizeof label, "%s%s", range, part == test->part_count ? " (all)" : "");
        print_rows(result, label, errors, 1);
    }
    print_coverage(&result->methods[FORECAST].intervals, test, by_step);
    print_beats_and_notes(result);
    if (*result->methods[REPLAY].failure)
        printf("Replay is left out: %s\n", result->methods[REPLAY].failure);
    else if (result->replay_period == 1)
        printf("Replay is persistence here: the %zu observed frames are too few to show a period, or have "
               "none.\n",
               test->observed.end - test->observed.first);
    else
        printf("Replay repeats the last %.0f frames.\n", result->replay_period);
}

static outcome evaluate(session *work, const arguments *given)
{
    if (!given->operand == !given->text[OPTION_FORECAST])
        return FAIL(MISUSE, "evaluate needs either MODEL or --forecast FILE");
    if (!given->text[OPTION_REPORT] && given->text[OPTION_MESH])
        return FAIL(MISUSE, "--mesh is only for the pictures of --report");
    TRY(given->operand ? load_for_model(work, given) : load_for_file(work, given));
    TRY(start_report(work, given));
    TRY(score_methods(work, given));
    if (given->text[OPTION_JSON]) {
        putchar('{');
        print_json_scores(&work->scores);
        print_json_coverage(&work->scores.methods[FORECAST].intervals);
        print_json_member(", ", "replay_period", work->scores.replay_period);
        puts("}");
    } else {
        print_table(&work->scores, given->text[OPTION_BY_STEP]);
    }
    return write_report(work, given, work->model);
}

const command evaluate_command = {
    .name = "evaluate",
    .summary = "score a model or a saved forecast against the truth",
    .usage = "evaluate MODEL --series SERIES [--frames A:B] [--horizon H] [OPTION]...\n"
             "       tkgcn evaluate --forecast FILE --series SERIES --frames A:B [OPTION]...",
    .details = "Scores frames B to B+H-1, as forecast from frames A to B-1: the mean squared,\n"
               "mean absolute and relative error of each third and of the whole. Beside them\n"
               "stand persistence, which repeats the last frame, and replay, which repeats the\n"
               "last period. Score only frames that the model was not trained on.",
    .operand = "MODEL",
    .operand_is_optional = true,
    .options =
        {
            [OPTION_MESH] = {.help = "the mesh of the report's pictures (default: the model's)"},
            [OPTION_SERIES] = {.help = "the true frames; NaN marks a missing value", .required = true},
            [OPTION_FORECAST] = {.help = "a saved forecast, whose first frame stands for frame B"},
            [OPTION_FRAMES] = {.help = "the observed frames (default: all but the last H)"},
            [OPTION_HORIZON] = {.help = "frames to score (default: up to 300, or all of --forecast)"},
            [OPTION_LEVEL] = {.help = level_help},
            TRIAL_OPTIONS,
            [OPTION_DT] = {.help = "the time between frames (default: the model's, the series', or 1)"},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_BY_STEP] = {.help = "list every step in the table; JSON always does"},
            [OPTION_JSON] = {.help = json_help},
            REPORT_OPTIONS,
        },
    .run = evaluate,
};
