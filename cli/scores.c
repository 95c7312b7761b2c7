/* Prints an evaluation. */
#include "scores.h"

#include <stdio.h>

const char *const metric_headings[METRIC_COUNT] = {"MSE", "MAE", "relative"};
static const char *const metric_keys[METRIC_COUNT] = {"mse", "mae", "relative"};

const beat_measure beat_measures[BEAT_MEASURE_COUNT] = {
    [TKGCN_BEATS_MATCHED] = {"matched", "matched", true},
    [TKGCN_BEATS_MISSED] = {"missed", "missed", true},
    [TKGCN_BEATS_EXTRA] = {"extra", "extra", true},
    [TKGCN_BEATS_ACTIVATION_MAE] = {"activation_mae", "AT MAE", false},
    [TKGCN_BEATS_ACTIVATION_BIAS] = {"activation_bias", "AT bias", false},
    [TKGCN_BEATS_DURATIONS] = {"durations", "APDs", true},
    [TKGCN_BEATS_DURATION_MAE] = {"apd_mae", "APD MAE", false},
    [TKGCN_BEATS_DURATION_BIAS] = {"apd_bias", "APD bias", false},
};

void label_part(const trial *test, size_t part, char label[NAME_SIZE])
{
    const frame_range steps = trial_part(test, part);
    const size_t start = test->origin_count > 1 ? 0 : test->observed.end;
    snprintf(label, NAME_SIZE, "%s%zu:%zu", test->origin_count > 1 ? "+" : "", start + steps.first,
             start + steps.end);
}

static void print_beats(const evaluation *result)
{
    printf("\n%-16s", "beats");
    for (size_t i = 0; i < BEAT_MEASURE_COUNT; i++)
        printf(" %*s", beat_measures[i].is_count ? 7 : 10, beat_measures[i].heading);
    for (const method *each = result->methods; each < result->methods + result->method_count; each++) {
        if (*each->failure)
            continue;
        printf("\n%-16s", each->name);
        for (size_t i = 0; i < BEAT_MEASURE_COUNT; i++)
            if (beat_measures[i].is_count)
                printf(" %7.0f", each->beats[i]);
            else
                print_cell(each->beats[i]);
    }
    printf("\nAT is the activation time and APD the duration to 90%% repolarization, for a rest of %.3g,\n"
           "a peak of %.3g and a time of %g between frames. A positive bias is late or long.\n",
           result->test.rest, result->test.peak, result->test.time_step);
}

void print_beats_and_notes(const evaluation *result)
{
    const trial *test = &result->test;
    if (test->cardiac)
        print_beats(result);
    if (test->origin_count > 1)
        printf("Errors are pooled over %zu origins, from frame %zu to frame %zu.\n", test->origin_count,
               test->observed.end, test->last_origin);
    if (test->missing)
        printf("%zu values of the truth are NaN, and are left out.\n", test->missing);
}

typedef void member_printer(const trial *test, const method *each, size_t part);

/* Prints `"name": {...}` for each method that has errors, after `separator` for the first. */
static void print_methods(const evaluation *result, const char *separator, member_printer *print, size_t part)
{
    for (const method *each = result->methods; each < result->methods + result->method_count; each++)
        if (!*each->failure) {
            printf("%s\"%s\": {", separator, each->name);
            print(&result->test, each, part);
            putchar('}');
            separator = ", ";
        }
}

static void print_part_errors(const trial *test, const method *each, size_t part)
{
    (void)test;
    for (size_t i = 0; i < METRIC_COUNT; i++)
        print_json_member(i ? ", " : "", metric_keys[i], each->parts[part][i]);
}

static void print_step_errors(const trial *test, const method *each, size_t part)
{
    (void)part;
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        printf("%s\"%s\": ", i ? ", " : "", metric_keys[i]);
        print_json_numbers(each->steps + i * test->horizon, test->horizon);
    }
}

static void print_beat_errors(const trial *test, const method *each, size_t part)
{
    (void)test, (void)part;
    for (size_t i = 0; i < BEAT_MEASURE_COUNT; i++)
        print_json_member(i ? ", " : "", beat_measures[i].key, each->beats[i]);
}

static void print_json_part(const evaluation *result, size_t part)
{
    const trial *test = &result->test;
    const frame_range steps = trial_part(test, part);
    printf("{\"steps\": [%zu, %zu], \"frames\": [%zu, %zu]", steps.first, steps.end,
           test->observed.end + steps.first, test->last_origin + steps.end);
    print_methods(result, ", ", print_part_errors, part);
    putchar('}');
}

static void print_json_trial(const trial *test)
{
    printf("\"observed\": [%zu, %zu], \"horizon\": %zu, \"origins\": [", test->observed.first,
           test->observed.end, test->horizon);
    for (size_t index = 0; index < test->origin_count; index++)
        printf("%s%zu", index ? ", " : "", trial_origin(test, index));
    printf("], \"channels\": [%zu, %zu], \"missing\": %zu", test->first_channel,
           test->first_channel + test->scored_channels, test->missing);
    print_json_member(", ", "time_step", test->time_step);
}

void print_json_scores(const evaluation *result)
{
    const trial *test = &result->test;
    print_json_trial(test);
    for (size_t part = 0; part < test->part_count; part++) {
        printf("%s", part ? ", " : ", \"thirds\": [");
        print_json_part(result, part);
    }
    printf("], \"overall\": ");
    print_json_part(result, test->part_count);
    printf(", \"by_step\": {");
    print_methods(result, "", print_step_errors, 0);
    if (test->cardiac) {
        print_json_member("}, \"beats\": {", "rest", test->rest);
        print_json_member(", ", "peak", test->peak);
        print_methods(result, ", ", print_beat_errors, 0);
    }
    printf("}, \"failures\": {");
    const char *separator = "";
    for (const method *each = result->methods; each < result->methods + result->method_count; each++)
        if (*each->failure) {
            printf("%s\"%s\": ", separator, each->name);
            print_json_string(each->failure);
            separator = ", ";
        }
    putchar('}');
}
