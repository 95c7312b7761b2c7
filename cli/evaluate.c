/* tkgcn evaluate: scores a forecast against the truth, beside persistence. */
#include "frames.h"

#include <stdio.h>
#include <string.h>

enum {
    USUAL_HORIZON = 300,
    PART_COUNT = 3,
    METRIC_COUNT = 3,
};

typedef enum {
    FORECAST,
    PERSISTENCE,
    METHOD_COUNT,
} method;

static const char *const method_names[METHOD_COUNT] = {"forecast", "persistence"};

static const struct {
    tkgcn_metric metric;
    const char *key, *heading;
} metrics[METRIC_COUNT] = {
    {TKGCN_METRIC_MSE, "mse", "MSE"},
    {TKGCN_METRIC_MAE, "mae", "MAE"},
    {TKGCN_METRIC_RELATIVE, "relative", "relative"},
};

typedef struct {
    frame_range frames;
    double errors[METHOD_COUNT][METRIC_COUNT];
} score;

typedef struct {
    frame_range observed;
    size_t horizon, part_count;
    score scores[PART_COUNT + 1]; /* the parts of the horizon, then the whole */
} evaluation;

/* Settles the observed frames and the horizon, of which the series must hold the truth. */
static outcome choose_frames(const session *work, const arguments *given, size_t horizon, evaluation *result)
{
    const char *path = given->text[OPTION_SERIES];
    size_t frame_count = tkgcn_series_frame_count(work->series);
    frame_range observed = given->frames;
    TRY(resolve_range(work->series, path, &observed));
    size_t rest = frame_count - observed.end;
    if (horizon == 0)
        horizon = rest > 0 && rest < USUAL_HORIZON ? rest : USUAL_HORIZON;
    if (given->frames.end == 0) {
        if (horizon >= frame_count - observed.first)
            return FAIL(FAILURE,
                        "%s has %zu frames from frame %zu on, too few to observe some and score %zu; "
                        "give a smaller --horizon",
                        path, frame_count - observed.first, observed.first, horizon);
        observed.end = frame_count - horizon;
    } else if (horizon > rest) {
        return FAIL(FAILURE,
                    "cannot score frames %zu:%zu, as %s has %zu; --frames names the observed frames, "
                    "which the scored ones follow",
                    observed.end, observed.end + horizon, path, frame_count);
    }
    *result = (evaluation){observed, horizon, .part_count = horizon < PART_COUNT ? horizon : PART_COUNT};
    for (size_t part = 0; part < result->part_count; part++)
        result->scores[part].frames = (frame_range){observed.end + part * horizon / result->part_count,
                                                    observed.end + (part + 1) * horizon / result->part_count};
    result->scores[result->part_count].frames = (frame_range){observed.end, observed.end + horizon};
    return SUCCESS;
}

static outcome forecast_from_model(session *work, const arguments *given, evaluation *result)
{
    TRY(load_model_and_series(work, given));
    TRY(choose_frames(work, given, given->horizon, result));
    return make_forecast(work, given, result->observed, result->horizon);
}

static outcome forecast_from_file(session *work, const arguments *given, evaluation *result)
{
    const char *path = given->text[OPTION_FORECAST], *truth_path = given->text[OPTION_SERIES];
    if (given->frames.end == 0)
        return FAIL(MISUSE,
                    "--forecast needs the --frames A:B that it was made from, so that it starts at frame B");
    CHECK(tkgcn_series_open(truth_path, &work->series));
    CHECK(tkgcn_series_open(path, &work->saved_forecast));
    TRY(check_shape(work->saved_forecast, path, truth_path, tkgcn_series_node_count(work->series),
                    tkgcn_series_channel_count(work->series)));
    size_t held = tkgcn_series_frame_count(work->saved_forecast);
    if (given->horizon > held)
        return FAIL(FAILURE, "--horizon is %zu, but %s has %zu frames", given->horizon, path, held);
    TRY(choose_frames(work, given, given->horizon ? given->horizon : held, result));
    return read_frames(work->saved_forecast, path, (frame_range){0, result->horizon}, &work->forecast);
}

static outcome score_method(const session *work, const float *truth, method which, evaluation *result)
{
    size_t length = frame_length(work->series);
    for (score *part = result->scores; part <= result->scores + result->part_count; part++) {
        size_t offset = (part->frames.first - result->observed.end) * length;
        for (size_t i = 0; i < METRIC_COUNT; i++)
            CHECK(tkgcn_metric_compute(metrics[i].metric, work->forecast + offset, truth + offset,
                                       (part->frames.end - part->frames.first) * length,
                                       &part->errors[which][i]));
    }
    return SUCCESS;
}

static outcome score_methods(session *work, const arguments *given, evaluation *result)
{
    size_t length = frame_length(work->series), start = result->observed.end;
    TRY(read_frames(work->series, given->text[OPTION_SERIES],
                    (frame_range){start - 1, start + result->horizon}, &work->frames));
    const float *last_observed = work->frames, *truth = work->frames + length;
    TRY(score_method(work, truth, FORECAST, result));
    for (size_t frame = 0; frame < result->horizon; frame++)
        memcpy(work->forecast + frame * length, last_observed, length * sizeof *last_observed);
    return score_method(work, truth, PERSISTENCE, result);
}

static void print_table(const evaluation *result)
{
    printf("%-17s%-13s", "frames", "method");
    for (size_t i = 0; i < METRIC_COUNT; i++)
        printf("%11s", metrics[i].heading);
    for (size_t part = 0; part <= result->part_count; part++) {
        const score *row = &result->scores[part];
        char label[64];
        snprintf(label, sizeof label, "%zu:%zu%s", row->frames.first, row->frames.end,
                 part == result->part_count ? " (all)" : "");
        for (size_t which = 0; which < METHOD_COUNT; which++) {
            printf("\n%-16s %-13s", which == 0 ? label : "", method_names[which]);
            for (size_t i = 0; i < METRIC_COUNT; i++)
                printf("%11.3e", row->errors[which][i]);
        }
    }
    putchar('\n');
}

static void print_json_score(const score *part)
{
    printf("{\"frames\": [%zu, %zu]", part->frames.first, part->frames.end);
    for (size_t which = 0; which < METHOD_COUNT; which++) {
        printf(", \"%s\": {", method_names[which]);
        for (size_t i = 0; i < METRIC_COUNT; i++) {
            printf("%s\"%s\": ", i ? ", " : "", metrics[i].key);
            print_json_number(part->errors[which][i]);
        }
        putchar('}');
    }
    putchar('}');
}

static void print_json(const evaluation *result)
{
    printf("{\"observed\": [%zu, %zu], \"horizon\": %zu, \"thirds\": [", result->observed.first,
           result->observed.end, result->horizon);
    for (size_t part = 0; part < result->part_count; part++) {
        printf("%s", part ? ", " : "");
        print_json_score(&result->scores[part]);
    }
    printf("], \"overall\": ");
    print_json_score(&result->scores[result->part_count]);
    printf("}\n");
}

static outcome evaluate(session *work, const arguments *given)
{
    if (!given->operand == !given->text[OPTION_FORECAST])
        return FAIL(MISUSE, "evaluate needs either MODEL or --forecast FILE");
    evaluation result;
    TRY(given->operand ? forecast_from_model(work, given, &result)
                       : forecast_from_file(work, given, &result));
    TRY(score_methods(work, given, &result));
    if (given->text[OPTION_JSON])
        print_json(&result);
    else
        print_table(&result);
    return SUCCESS;
}

const command evaluate_command = {
    .name = "evaluate",
    .summary = "score a model or a saved forecast against the truth",
    .usage = "evaluate MODEL --series SERIES [--frames A:B] [--horizon H] [--json]\n"
             "       tkgcn evaluate --forecast FILE --series SERIES --frames A:B [--json]",
    .details = "Scores frames B to B+H-1, as forecast from frames A to B-1: the mean squared,\n"
               "mean absolute and relative error of each third and of the whole. Persistence,\n"
               "which repeats frame B-1, stands beside them. Score only frames that the model\n"
               "was not trained on.",
    .operand = "MODEL",
    .operand_is_optional = true,
    .options =
        {
            [OPTION_SERIES] = {.help = "the true frames", .required = true},
            [OPTION_FORECAST] = {.help = "a saved forecast, whose first frame stands for frame B"},
            [OPTION_FRAMES] = {.help = "the observed frames (default: all but the last H)"},
            [OPTION_HORIZON] = {.help = "frames to score (default: up to 300, or all of --forecast)"},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_JSON] = {.help = json_help},
        },
    .run = evaluate,
};
