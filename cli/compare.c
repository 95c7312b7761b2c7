/* tkgcn compare: trains presets on one series, and ranks them on the frames that follow. */
#include "files.h"
#include "frames.h"
#include "page/page.h"
#include "progress.h"
#include "scores.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_PRESETS "persistence,replay,dmd,var,delay-dmd,delay-kernel,tkgcn"

enum { MOST_PRESETS = 64 };

typedef struct entry {
    char name[NAME_SIZE];
    tkgcn_config *config;
    bool is_baseline; /* it stands beside driven models without their inputs, which it cannot use */
    char *codec_settings;
    struct entry *codec_owner; /* the first of several with the same codec, or NULL */
    tkgcn_model *codec;        /* trained, in the owner */
    double codec_seconds;
} entry;

typedef struct {
    entry entries[MOST_PRESETS];
    size_t count;
} lineup;

/* Keeps the lines of YAML that bear on a trained codec. */
static void keep_codec_settings(char *yaml)
{
    static const char *const prefixes[] = {"seed:", "scaling:", "codec.", "koopman.", "optimizer."};
    char *kept = yaml;
    for (const char *line = yaml, *end = NULL; (end = strchr(line, '\n')); line = end + 1)
        for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
            if (strncmp(line, prefixes[i], strlen(prefixes[i])) == 0) {
                kept = (char *)memmove(kept, line, (size_t)(end + 1 - line)) + (end + 1 - line);
                break;
            }
    *kept = '\0';
}

static outcome add_entry(session *work, lineup *presets, const char *name, size_t length)
{
    if (presets->count == MOST_PRESETS)
        return FAIL(MISUSE, "--presets lists more than %d", MOST_PRESETS);
    entry *added = presets->entries + presets->count++;
    snprintf(added->name, NAME_SIZE, "%.*s", (int)length, name);
    CHECK(tkgcn_config_clone(work->config, &added->config));
    if (tkgcn_config_set(added->config, "preset", added->name) != TKGCN_OK)
        return FAIL(MISUSE, "%s", tkgcn_error_message());
    CHECK(tkgcn_config_get(added->config, "preset", added->name, NAME_SIZE, NULL));
    added->is_baseline = strcmp(added->name, "persistence") == 0 || strcmp(added->name, "replay") == 0;
    if (added->is_baseline)
        CHECK(tkgcn_config_set_number(added->config, "period", 0));
    TRY(load_config_text(work, added->config, NULL));
    added->codec_settings = work->text;
    work->text = NULL;
    keep_codec_settings(added->codec_settings);
    const bool has_codec = !strstr(added->codec_settings, "codec.kind: identity");
    for (entry *earlier = presets->entries; earlier < added; earlier++) {
        if (strcmp(earlier->name, added->name) == 0)
            return FAIL(MISUSE, "--presets lists %s twice", added->name);
        if (has_codec && !added->codec_owner && strcmp(earlier->codec_settings, added->codec_settings) == 0)
            added->codec_owner = earlier->codec_owner = earlier;
    }
    return SUCCESS;
}

static outcome line_up(session *work, const arguments *given, lineup *presets)
{
    static const char separators[] = ", \t\r\n";
    CHECK(tkgcn_model_config_create(&work->config));
    TRY(apply_settings(work, given));
    const char *list = given->text[OPTION_PRESETS] ? given->text[OPTION_PRESETS] : USUAL_PRESETS;
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        const size_t length = strcspn(list, separators);
        TRY(add_entry(work, presets, list, length));
        list += length;
    }
    return presets->count ? SUCCESS : FAIL(MISUSE, "--presets lists no preset");
}

static int32_t report_step(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)user;
    progress_show(stage, step, step_count, loss);
    return 0;
}

/* The owner's codec under a stepper that learns nothing, so that no preset inherits another's stepper. */
static tkgcn_status train_codec(session *work, entry *owner)
{
    static const char idle[] = "stepper.kind: replay\nreplay.period: 1\nregression.kind: none\nperiod: 0\n";
    const double start = seconds_now();
    tkgcn_config_release(work->config);
    PASS(tkgcn_config_clone(owner->config, &work->config));
    PASS(tkgcn_config_read_yaml(work->config, idle, strlen(idle)));
    tkgcn_model_release(owner->codec);
    PASS(tkgcn_model_create(work->context, work->graph, work->scores.test.channel_count, work->config,
                            &owner->codec));
    PASS(tkgcn_model_fit(owner->codec, work->undriven_dataset, report_step, NULL));
    owner->codec_seconds = seconds_now() - start;
    return TKGCN_OK;
}

static tkgcn_status try_preset(session *work, entry *preset, method *result)
{
    entry *owner = preset->codec_owner;
    tkgcn_model_release(work->model);
    work->model = NULL;
    if (owner && !tkgcn_model_is_finished(owner->codec))
        PASS(train_codec(work, owner));
    const double start = seconds_now();
    if (owner) {
        PASS(tkgcn_config_set_number(preset->config, "codec.steps", 0));
        PASS(tkgcn_model_derive(owner->codec, preset->config, &work->model));
        result->shared_seconds = owner->codec_seconds;
    } else {
        PASS(tkgcn_model_create(work->context, work->graph, work->scores.test.channel_count, preset->config,
                                &work->model));
    }
    PASS(tkgcn_model_fit(work->model, preset->is_baseline ? work->undriven_dataset : work->dataset,
                         report_step, NULL));
    result->training_seconds = result->shared_seconds + seconds_now() - start;
    return score_model(&work->scores.test, work->model, result);
}

static double merit(const trial *test, const method *result)
{
    return *result->failure ? INFINITY : result->parts[test->part_count][TKGCN_METRIC_MSE];
}

/* Ties keep the order of the list. */
static void rank_by_mse(evaluation *result)
{
    for (size_t i = 1; i < result->method_count; i++) {
        const method moved = result->methods[i];
        size_t place = i;
        for (; place > 0 && merit(&result->test, &moved) < merit(&result->test, result->methods + place - 1);
             place--)
            result->methods[place] = result->methods[place - 1];
        result->methods[place] = moved;
    }
}

static void print_ranking(const evaluation *result)
{
    const trial *test = &result->test;
    char label[NAME_SIZE];
    printf("%-20s %10s", "    preset", metric_headings[TKGCN_METRIC_MSE]);
    for (size_t part = 0; part < test->part_count; part++) {
        label_part(test, part, label);
        printf(" %10s", label);
    }
    printf(" %10s %9s %9s\n", metric_headings[TKGCN_METRIC_MAE], "train s", "step ms");
    bool any_shared = false;
    for (size_t i = 0; i < result->method_count; i++) {
        const method *each = result->methods + i;
        if (*each->failure) {
            printf(" -  %-16s  failed: %s\n", each->name, each->failure);
            continue;
        }
        printf("%2zu  %-16s", i + 1, each->name);
        print_cell(merit(test, each));
        for (size_t part = 0; part < test->part_count; part++)
            print_cell(each->parts[part][TKGCN_METRIC_MSE]);
        print_cell(each->parts[test->part_count][TKGCN_METRIC_MAE]);
        printf(" %9.2f%c%9.3f\n", each->training_seconds, each->shared_seconds > 0 ? '*' : ' ',
               1e3 * each->step_seconds);
        any_shared |= each->shared_seconds > 0;
    }
    if (any_shared)
        puts("* Shares a codec, which was trained once; that time counts in full for each such preset.");
    print_beats_and_notes(result);
}

static void print_json(const evaluation *result)
{
    printf("{\"ranking\": [");
    for (size_t i = 0; i < result->method_count && !*result->methods[i].failure; i++) {
        const method *each = result->methods + i;
        printf("%s{\"preset\": \"%s\"", i ? ", " : "", each->name);
        print_json_member(", ", "mse", merit(&result->test, each));
        print_json_member(", ", "training_seconds", each->training_seconds);
        print_json_member(", ", "shared_codec_seconds", each->shared_seconds);
        print_json_member(", ", "step_seconds", each->step_seconds);
        putchar('}');
    }
    printf("], ");
    print_json_scores(result);
    puts("}");
}

static outcome run_lineup(session *work, const arguments *given, lineup *presets)
{
    evaluation *result = &work->scores;
    TRY(line_up(work, given, presets));
    TRY(load_mesh(work, given, given->text[OPTION_MESH]));
    TRY(open_series(given, given->text[OPTION_SERIES], &work->series));
    TRY(check_shape(work->series, given->text[OPTION_SERIES], "the mesh", tkgcn_graph_node_count(work->graph),
                    0));
    TRY(trial_load(&result->test, work->series, given, given->horizon, time_step_of(given, work->series, 1)));
    TRY(start_report(work, given));
    TRY(evaluation_reserve(result, presets->count));
    CHECK(create_training_set(&result->test, true, &work->dataset));
    CHECK(create_training_set(&result->test, false, &work->undriven_dataset));
    double best = INFINITY;
    for (size_t i = 0; i < presets->count; i++) {
        method *row = result->methods + i;
        memcpy(row->name, presets->entries[i].name, NAME_SIZE);
        fprintf(stderr, "preset %zu of %zu: %s\n", i + 1, presets->count, row->name);
        note_failure(row, try_preset(work, presets->entries + i, row));
        progress_end_line();
        if (given->text[OPTION_REPORT] && merit(&result->test, row) < best) { /* for its modes */
            best = merit(&result->test, row);
            tkgcn_model_release(work->other_model);
            work->other_model = work->model;
            work->model = NULL;
        }
    }
    rank_by_mse(result);
    if (given->text[OPTION_JSON])
        print_json(result);
    else
        print_ranking(result);
    return *result->methods[0].failure ? FAIL(FAILURE, "every preset failed")
                                       : write_report(work, given, work->other_model);
}

static outcome compare(session *work, const arguments *given)
{
    lineup presets = {0};
    outcome result = run_lineup(work, given, &presets);
    for (entry *each = presets.entries; each < presets.entries + presets.count; each++) {
        tkgcn_model_release(each->codec);
        tkgcn_config_release(each->config);
        free(each->codec_settings);
    }
    return result;
}

const command compare_command = {
    .name = "compare",
    .summary = "train several presets on a series, and rank them",
    .usage = "compare --mesh MESH --series SERIES [--frames A:B] [--horizon H]\n"
             "                     [--presets A,B,...] [OPTION]...",
    .details = "Trains each preset on frames A to B-1, and ranks them by the mean squared error\n"
               "of frames B to B+H-1, with the time to train and to forecast one frame. Settings\n"
               "apply to every preset. The default list is\n" USUAL_PRESETS ".",
    .options =
        {
            [OPTION_MESH] = {.help = mesh_help, .required = true},
            [OPTION_SERIES] = {.help = "the frames to train on and to score", .required = true},
            [OPTION_FRAMES] = {.help = "the frames to train on (default: all but the last H)"},
            [OPTION_HORIZON] = {.help = "frames to score (default: up to 300)"},
            TRIAL_OPTIONS,
            [OPTION_DT] = {.help = "the time between frames, in any unit (default: the series', or 1)"},
            [OPTION_PRESETS] = {.help = "the presets to train; 'tkgcn config model' lists them"},
            [OPTION_CONFIG] = {.help = "the models' settings, in YAML"},
            [OPTION_SET] = {.help = set_help},
            [OPTION_SEED] = {.help = seed_help},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_JSON] = {.help = json_help},
            REPORT_OPTIONS,
        },
    .run = compare,
};
