/* An evaluation as HTML tables. */
#include "page/tables.h"

#include "page/markup.h"
#include "scores.h"

#include <math.h>

static void write_fact(FILE *page, const char *name, const char *text)
{
    write_between(page, "<dt>", name, "</dt>");
    write_between(page, "<dd>", text, "</dd>\n");
}

void write_facts(FILE *page, const trial *test, const arguments *given, const char *time_unit)
{
    static const option_id sources[] = {OPTION_FORECAST,     OPTION_MESH,       OPTION_SERIES,
                                        OPTION_INPUTS,       OPTION_PARAMETERS, OPTION_MASK,
                                        OPTION_OBSERVATIONS, OPTION_CONFIG,     OPTION_SEED};
    fputs("<dl>\n", page);
    if (given->operand)
        write_fact(page, "model", given->operand);
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        if (given->text[sources[i]])
            write_fact(page, option_name(sources[i]), given->text[sources[i]]);
    for (size_t i = 0; i < given->assignment_count; i++)
        write_fact(page, "setting", given->assignments[i]);
    fprintf(page, "<dt>frames</dt><dd>%zu:%zu observed, then %zu forecast, %g", test->observed.first,
            test->observed.end, test->horizon, test->time_step);
    write_between(page, " ", time_unit, " apart</dd>\n");
    fprintf(page, "<dt>nodes</dt><dd>%zu</dd>\n", test->node_count);
    if (test->channel_count > 1)
        fprintf(page, "<dt>channels</dt><dd>%zu:%zu scored, %zu drawn</dd>\n", test->first_channel,
                test->first_channel + test->scored_channels, test->first_channel);
    if (test->origin_count > 1)
        fprintf(page,
                "<dt>origins</dt><dd>%zu, from frame %zu to frame %zu; fields are those of the first</dd>\n",
                test->origin_count, test->observed.end, test->last_origin);
    if (test->missing)
        fprintf(page, "<dt>missing</dt><dd>%zu true values, which are left out</dd>\n", test->missing);
    fputs("</dl>\n", page);
}

static void write_number(FILE *page, const char *format, double value, bool is_best)
{
    fputs(is_best ? "<td class=\"best\">" : "<td>", page);
    if (isnan(value))
        fputs("&#8211;", page);
    else
        fprintf(page, format, value);
    fputs("</td>", page);
}

static void write_error(FILE *page, const evaluation *result, const method *own, size_t part, size_t metric)
{
    bool is_best = true;
    for (const method *other = result->methods; other < result->methods + result->method_count; other++)
        is_best &= *other->failure || other->parts[part][metric] >= own->parts[part][metric];
    write_number(page, "%.3e", own->parts[part][metric], is_best);
}

void write_error_table(FILE *page, const evaluation *result)
{
    const size_t whole = result->test.part_count;
    const bool is_timed = result->methods[0].training_seconds > 0;
    char name[NAME_SIZE];
    fputs("<table>\n<thead><tr><th>method</th>", page);
    for (size_t metric = 0; metric < METRIC_COUNT; metric++)
        write_between(page, "<th>", metric_headings[metric], "</th>");
    for (size_t part = 0; part < whole; part++) {
        label_part(&result->test, part, name);
        write_between(page, "<th>MSE ", name, "</th>");
    }
    fprintf(page, "%s</tr></thead>\n", is_timed ? "<th>training (s)</th><th>step (ms)</th>" : "");
    for (const method *each = result->methods; each < result->methods + result->method_count; each++) {
        write_between(page, "<tr><th>", each->name, "</th>");
        if (*each->failure) {
            fprintf(page, "<td class=\"failed\" colspan=\"%zu\"", METRIC_COUNT + whole + (is_timed ? 2 : 0));
            write_between(page, ">failed: ", each->failure, "</td></tr>\n");
            continue;
        }
        for (size_t metric = 0; metric < METRIC_COUNT; metric++)
            write_error(page, result, each, whole, metric);
        for (size_t part = 0; part < whole; part++)
            write_error(page, result, each, part, TKGCN_METRIC_MSE);
        if (is_timed) {
            write_number(page, "%.2f", each->training_seconds, false);
            write_number(page, "%.3f", 1e3 * each->step_seconds, false);
        }
        fputs("</tr>\n", page);
    }
    fputs("</table>\n", page);
}

void write_beat_table(FILE *page, const evaluation *result)
{
    fputs("<table>\n<thead><tr><th>beats</th>", page);
    for (size_t i = 0; i < BEAT_MEASURE_COUNT; i++)
        write_between(page, "<th>", beat_measures[i].heading, "</th>");
    fputs("</tr></thead>\n", page);
    for (const method *each = result->methods; each < result->methods + result->method_count; each++) {
        if (*each->failure)
            continue;
        write_between(page, "<tr><th>", each->name, "</th>");
        for (size_t i = 0; i < BEAT_MEASURE_COUNT; i++)
            write_number(page, beat_measures[i].is_count ? "%.0f" : "%.3g", each->beats[i], false);
        fputs("</tr>\n", page);
    }
    fputs("</table>\n", page);
}
