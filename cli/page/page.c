/* The sections of a report, in order. */
#include "page/page.h"

#include "files.h"
#include "frames.h"
#include "output.h"
#include "page/chart.h"
#include "page/markup.h"
#include "page/tables.h"
#include "picture/subjects.h"
#include "scores.h"

#include <stdlib.h>
#include <string.h>

enum { WIDE = 1040, NARROW = 510, TALL = 300, SHORT = 210 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'\">\n<style>\n"
    "body { max-width: 1040px; margin: 2.5em auto; padding: 0 1em; color: #222; background: #fff;\n"
    "       font: 15px/1.5 system-ui, sans-serif }\n"
    "h1 { font-size: 1.7em } h2 { font-size: 1.2em; margin: 2.2em 0 0.2em }\n"
    "p, dt { color: #555 } p { margin: 0 0 1.2em } section { break-inside: avoid }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1.5em }\n"
    "dd { margin: 0; overflow-wrap: anywhere }\n"
    "table { display: block; overflow-x: auto; width: fit-content; max-width: 100%; margin: 1em 0;\n"
    "        border-collapse: collapse; border-block: 2px solid; font-size: 14px }\n"
    "thead { border-bottom: 1px solid } th, td { padding: 0.25em 0.7em; text-align: right; white-space: "
    "nowrap }\n"
    "th { font-weight: normal } th:first-child, .failed { text-align: left } .failed { white-space: normal "
    "}\n"
    ".best { font-weight: bold } img, svg { max-width: 100%; height: auto }\n"
    "</style>\n";

typedef struct {
    FILE *page;
    session *work;
    const trial *test;
    const method *methods[MOST_PANELS]; /* those that did not fail */
    size_t count;
    glimpse truth;
    timeline times;
    label time_label;
    double *x; /* [step] */
    bool has_mesh;
    scene stage;
    figure grid;
} author;

static void start_section(const author *self, const char *heading, const char *text)
{
    write_between(self->page, "</section>\n<section>\n<h2>", heading, "</h2>\n");
    write_between(self->page, "<p>", text, "</p>\n");
}

/* Row 0 is the truth. */
static const glimpse *name_row(const author *self, size_t row, label name)
{
    snprintf(name, LABEL_SIZE, "%s", row ? self->methods[row - 1]->name : "truth");
    return row ? &self->methods[row - 1]->kept : &self->truth;
}

static outcome write_fields(author *self)
{
    static const char heading[] = "Forecast fields";
    if (!self->has_mesh) {
        start_section(self, heading,
                      "There are no coordinates to draw them at. --mesh gives those, with "
                      "--coordinates for a network.");
        return SUCCESS;
    }
    figure *grid = &self->grid;
    size_t steps[USUAL_COLUMNS];
    TRY(figure_start(grid, 1 + self->count, usual_steps(self->test->horizon, steps), self->test->node_count));
    const size_t length = grid->columns * grid->node_count;
    for (size_t row = 0; row < grid->rows; row++)
        memcpy(figure_field(grid, row, 0), name_row(self, row, grid->row_labels[row])->frames,
               length * sizeof(float));
    for (size_t column = 0; column < grid->columns; column++)
        label_time(grid->column_labels[column], self->times, steps[column]);
    figure_choose_colours(grid, MAP_LEVEL, extend(NO_EXTENT, grid->fields, length));
    label_quantity(grid->bar_label, tkgcn_series_field(self->work->series),
                   tkgcn_series_unit(self->work->series));
    start_section(self, heading, "The truth and each method, at times t after the last observed frame.");
    return write_figure(self->page, grid, &self->stage, heading);
}

static outcome write_errors(const author *self)
{
    const trial *test = self->test;
    curve curves[MOST_PANELS];
    for (size_t i = 0; i < self->count; i++)
        curves[i] =
            (curve){self->methods[i]->name, curve_colour(i), self->x,
                    self->methods[i]->steps + TKGCN_METRIC_MSE * test->horizon, .count = test->horizon};
    chart plot = {self->time_label, "mean squared error", true, WIDE, TALL, curves, self->count};
    start_section(self, "Error against horizon",
                  "The mean over all nodes at each step. An error of 0 lies on the axis.");
    write_lines(self->page, &plot);

    size_t starts[MOST_PARTS + 1] = {0};
    label names[MOST_PARTS];
    for (size_t part = 0; part < test->part_count; part++) {
        starts[part + 1] = trial_part(test, part).end;
        snprintf(names[part], LABEL_SIZE, "%zu to %zu", starts[part] + 1, starts[part + 1]);
    }
    plot.x_label = "steps of the forecast";
    start_section(
        self, "Error by interval",
        "The same errors in each third of the horizon: the median, the quartiles and the whole range.");
    return write_boxes(self->page, &plot, starts, (const label *)names, test->part_count);
}

static void write_trace(const author *self)
{
    enum { MOST_TRACES = 3 };
    const size_t count = self->count < MOST_TRACES ? self->count : MOST_TRACES;
    curve curves[MOST_TRACES + 1];
    for (size_t i = 0; i < count; i++)
        curves[i] = (curve){self->methods[i]->name, curve_colour(i), self->x, self->methods[i]->kept.trace,
                            .count = self->test->horizon};
    curves[count] =
        (curve){"truth", grey(190), self->x, self->truth.trace, self->test->horizon, .is_broad = true};
    label node, name;
    snprintf(node, sizeof node, "value at node %zu", self->test->traced_node);
    label_quantity(name, node, tkgcn_series_unit(self->work->series));
    start_section(self, "At one node",
                  "Of the nodes whose true value varies, this one has the median variance.");
    write_lines(self->page, &(chart){self->time_label, name, false, WIDE, SHORT, curves, count + 1});
}

static outcome write_activation(author *self)
{
    figure *grid = &self->grid;
    label start;
    char text[6 * LABEL_SIZE];
    label_time(start, self->times, self->test->quiet_step);
    snprintf(
        text, sizeof text,
        "When the voltage first rises through the middle of its range, from %s on; grey where it never does. "
        "The "
        "table covers every beat. AT is the activation time and APD the duration to 90%% repolarization.",
        start);
    start_section(self, "Activation", text);
    if (self->has_mesh) {
        TRY(figure_start(grid, 1, 1 + self->count, self->test->node_count));
        for (size_t i = 0; i < grid->columns; i++)
            memcpy(figure_field(grid, 0, i), name_row(self, i, grid->column_labels[i])->activation,
                   grid->node_count * sizeof(float));
        finish_activation(grid, self->times);
        TRY(write_figure(self->page, grid, &self->stage, "Activation maps"));
    }
    write_beat_table(self->page, &self->work->scores);
    return SUCCESS;
}

static void write_losses(const author *self)
{
    size_t written = 0;
    for (size_t i = 0; i < self->count; i++)
        for (size_t stage = 0; stage < self->methods[i]->kept.curve_count; stage++) {
            const loss_curve *own = self->methods[i]->kept.curves + stage;
            char name[2 * NAME_SIZE];
            snprintf(name, sizeof name, "%s: %s", self->methods[i]->name, own->stage);
            if (written++ == 0)
                start_section(self, "Training",
                              "The loss of each stage that takes steps, as means over consecutive steps.");
            const curve line = {name, curve_colour(i), own->steps, own->losses, own->count, false};
            write_lines(self->page, &(chart){"step", "loss", true, NARROW, SHORT, &line, 1});
        }
}

/* A model with no operator has no such section. Frames with gaps cannot rank the modes. */
static outcome write_modes(author *self, const tkgcn_model *model)
{
    session *work = self->work;
    const trial *test = self->test;
    const size_t length =
        (test->observed.end - test->observed.first) * test->node_count * test->channel_count;
    if (tkgcn_spectrum_create(work->context, model, test->record.frames, length, &work->spectrum) !=
            TKGCN_OK &&
        tkgcn_spectrum_create(work->context, model, NULL, 0, &work->spectrum) != TKGCN_OK)
        return SUCCESS;
    char text[4 * NAME_SIZE];
    snprintf(text, sizeof text,
             "The leading modes of the operator behind \"%s\", each over its largest magnitude.",
             self->methods[0]->name);
    start_section(self, "Koopman modes", text);
    TRY(show_modes(&self->grid, model, work->spectrum, USUAL_PICTURED_MODES, test->first_channel));
    return write_figure(self->page, &self->grid, &self->stage, "Koopman modes");
}

static outcome prepare(author *self, const arguments *given)
{
    const evaluation *result = &self->work->scores;
    for (const method *each = result->methods; each < result->methods + result->method_count; each++)
        if (!*each->failure)
            self->methods[self->count++] = each;
    self->times = forecast_timeline(self->work->series, self->test->time_step);
    label_quantity(self->time_label, "time after the last observed frame", self->times.unit);
    if (!(self->x = calloc(self->test->horizon, sizeof *self->x)))
        return FAIL(FAILURE, "out of memory");
    for (size_t step = 0; step < self->test->horizon; step++)
        self->x[step] = (double)(step + 1) * self->times.step;
    CHECK(glimpse_frames(&self->truth, self->test, self->test->truth));
    const tkgcn_graph *graph = NULL;
    TRY(choose_drawn_graph(self->work, given, &graph));
    self->has_mesh = graph && tkgcn_graph_has_points(graph);
    return self->has_mesh ? scene_open(&self->stage, graph, given->text[OPTION_VIEW]) : SUCCESS;
}

static outcome write_page(author *self, const arguments *given, const tkgcn_model *model)
{
    TRY(prepare(self, given));
    fputs(head, self->page);
    write_between(self->page, "<title>Forecast report: ", basename(given->text[OPTION_SERIES]),
                  "</title>\n</head>\n<body>\n<section>\n<h1>Forecast report</h1>\n");
    write_facts(self->page, self->test, given, self->times.unit);
    start_section(self, "Errors",
                  "Over the whole horizon, and in each third of it. The least of each column is bold.");
    write_error_table(self->page, &self->work->scores);
    TRY(write_fields(self));
    TRY(write_errors(self));
    write_trace(self);
    if (self->test->cardiac)
        TRY(write_activation(self));
    if (model && self->has_mesh)
        TRY(write_modes(self, model));
    write_losses(self);
    write_between(self->page, "</section>\n<p>tkgcn ", tkgcn_version_string(), "</p>\n</body>\n</html>\n");
    return SUCCESS;
}

/* A missing font should not cost a long training. */
static outcome check_font(void)
{
    typeface font = {0};
    const outcome result = typeface_open(&font);
    typeface_close(&font);
    return result;
}

outcome start_report(session *work, const arguments *given)
{
    const char *path = given->text[OPTION_REPORT];
    if (!path)
        return given->text[OPTION_VIEW] ? FAIL(MISUSE, "--view needs --report") : SUCCESS;
    if (!has_extension(path, ".html") && !has_extension(path, ".htm"))
        return FAIL(MISUSE, "--report must end in .html, but is '%s'", path);
    const tkgcn_graph *graph = NULL;
    TRY(choose_drawn_graph(work, given, &graph));
    TRY(check_output(work, given));
    if (graph && tkgcn_graph_has_points(graph))
        TRY(check_font());
    return glimpses_start(&work->scores.test);
}

outcome write_report(session *work, const arguments *given, const tkgcn_model *model)
{
    if (!given->text[OPTION_REPORT])
        return SUCCESS;
    char *text = NULL;
    size_t size = 0;
    author self = {open_memstream(&text, &size), work, .test = &work->scores.test};
    if (!self.page)
        return FAIL(FAILURE, "out of memory");
    outcome result = write_page(&self, given, model);
    if ((ferror(self.page) | fclose(self.page)) && result == SUCCESS)
        result = FAIL(FAILURE, "out of memory");
    if (result == SUCCESS && tkgcn_file_write(given->text[OPTION_REPORT], text, size) != TKGCN_OK)
        result = FAIL(FAILURE, "%s", tkgcn_error_message());
    if (result == SUCCESS)
        fprintf(stderr, "wrote %s\n", given->text[OPTION_REPORT]);
    free(text);
    free(self.x);
    glimpse_free(&self.truth);
    scene_close(&self.stage);
    figure_free(&self.grid);
    return result;
}
