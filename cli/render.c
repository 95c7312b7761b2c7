/* tkgcn render: draws fields on the mesh, as a picture or a film. */
#include "files.h"
#include "frames.h"
#include "output.h"
#include "picture/encode.h"
#include "picture/subjects.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_FILM = 300, SHORTEST_TURN = 90 }; /* in frames */

typedef enum { SHOW_FIELD, SHOW_ERROR, SHOW_ACTIVATION, SHOW_MODES, SUBJECT_COUNT } subject;

/* Source 0 is the series, and the others are forecasts. Frames count from the first that can be drawn. */
typedef struct {
    session *work;
    const arguments *given;
    subject shown;
    bool is_film;
    float turn, range[2];
    tkgcn_series *forecasts[MOST_PANELS];
    label names[MOST_PANELS];
    size_t first_source, source_count; /* errors leave out the series */
    frame_range drawn;                 /* in the series */
    timeline times;
    size_t chosen[LONGEST_FILM], chosen_count, film_length;
    label caption;
    scene stage;
    figure grid;
    canvas image;
    void *bytes;
    size_t byte_count;
} job;

static bool has_times(const job *self)
{
    return self->shown == SHOW_FIELD || self->shown == SHOW_ERROR;
}

static outcome parse_subject(job *self)
{
    static const char *const names[SUBJECT_COUNT] = {"field", "error", "activation", "modes"};
    const arguments *given = self->given;
    const char *wish = given->text[OPTION_SHOW];
    while (wish && strcmp(wish, names[self->shown]) != 0)
        if (++self->shown == SUBJECT_COUNT)
            return FAIL(MISUSE, "--show must be field, error, activation or modes, but is '%s'", wish);
    if (self->shown == SHOW_MODES ? !given->operand : !given->text[OPTION_SERIES])
        return FAIL(MISUSE,
                    self->shown == SHOW_MODES ? "--show modes needs MODEL" : "render needs --series SERIES");
    if (!given->operand && !given->text[OPTION_MESH])
        return FAIL(MISUSE, "render needs --mesh MESH, or a MODEL that holds one");
    if (self->shown == SHOW_ERROR && !given->forecast_count)
        return FAIL(MISUSE, "--show error needs --forecast FILE");
    const bool modes = self->shown == SHOW_MODES, unused[OPTION_COUNT] = {[OPTION_AT] = !has_times(self),
                                                                          [OPTION_MODES] = !modes,
                                                                          [OPTION_FORECAST] = modes,
                                                                          [OPTION_NAMES] = modes};
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (unused[id] && given->text[id])
            return FAIL(MISUSE, "--%s does not go with --show %s", option_name(id), names[self->shown]);
    return SUCCESS;
}

static outcome parse_looks(job *self)
{
    const char *const *text = self->given->text, *turn = text[OPTION_TURN], *range = text[OPTION_RANGE];
    self->is_film = has_extension(text[OPTION_OUT], ".gif");
    if (!self->is_film && !has_extension(text[OPTION_OUT], ".png"))
        return FAIL(MISUSE, "--out must end in .png or .gif, but is '%s'", text[OPTION_OUT]);
    if (turn && (parse_numbers(turn, NULL) != 1 || !parse_numbers(turn, &self->turn)))
        return FAIL(MISUSE, "--turn must be a number of degrees, but is '%s'", turn);
    if (turn && !self->is_film)
        return FAIL(MISUSE, "--turn needs a .gif; --view turns a picture");
    if (self->is_film && !turn && !has_times(self))
        return FAIL(MISUSE, "nothing would move in this .gif; give --turn, or write a .png");
    if (range && (parse_numbers(range, NULL) != 2 || !parse_numbers(range, self->range) ||
                  self->range[0] >= self->range[1]))
        return FAIL(MISUSE, "--range must be LOW,HIGH with LOW below HIGH, but is '%s'", range);
    return SUCCESS;
}

/* From --names, or else "truth" and the names of the files. */
static outcome name_sources(job *self)
{
    const arguments *given = self->given;
    self->first_source = self->shown == SHOW_ERROR;
    self->source_count = 1 + given->forecast_count - self->first_source;
    if (given->forecast_count >= MOST_PANELS)
        return FAIL(MISUSE, "there are more than %d forecasts", MOST_PANELS - 1);
    snprintf(self->names[0], LABEL_SIZE, "%s", given->forecast_count ? "truth" : "");
    for (size_t i = 0; i < given->forecast_count; i++) {
        const char *name = basename(given->forecasts[i]), *end = strrchr(name, '.');
        snprintf(self->names[1 + i], LABEL_SIZE, "%.*s", end ? (int)(end - name) : LABEL_SIZE - 1, name);
    }
    size_t count = 0;
    for (const char *name = given->text[OPTION_NAMES], *end = ","; name && *end; name = end + 1, count++) {
        end = strchrnul(name += strspn(name, " "), ',');
        if (count < self->source_count)
            snprintf(self->names[self->first_source + count], LABEL_SIZE, "%.*s", (int)(end - name), name);
    }
    if (count && count != self->source_count)
        return FAIL(MISUSE, "--names has %zu names, but there are %zu rows", count, self->source_count);
    return SUCCESS;
}

/* The forecasts stand for the frames after the observed ones, as far as they and the series reach. */
static outcome open_forecasts(job *self)
{
    const arguments *given = self->given;
    const tkgcn_series *series = self->work->series;
    if (given->frames.end == 0)
        return FAIL(MISUSE,
                    "--forecast needs the --frames A:B that it was made from, so that it starts at frame B");
    self->drawn = (frame_range){given->frames.end, tkgcn_series_frame_count(series)};
    if (self->drawn.first == self->drawn.end)
        return FAIL(FAILURE,
                    "%s ends with the observed frames, so it has no truth; draw the forecast as --series",
                    given->text[OPTION_SERIES]);
    for (size_t i = 0; i < given->forecast_count; i++) {
        TRY(open_forecast(self->work, given, given->forecasts[i], self->forecasts + i));
        const size_t end = self->drawn.first + tkgcn_series_frame_count(self->forecasts[i]);
        self->drawn.end = end < self->drawn.end ? end : self->drawn.end;
    }
    return SUCCESS;
}

static outcome load_frames(job *self)
{
    const arguments *given = self->given;
    const tkgcn_series *series = self->work->series;
    self->drawn = given->frames;
    TRY(resolve_range(series, given->text[OPTION_SERIES], &self->drawn));
    const tkgcn_model *model = self->work->model;
    self->times =
        forecast_timeline(series, time_step_of(given, series, model ? tkgcn_model_time_step(model) : 1));
    if (given->forecast_count)
        return open_forecasts(self);
    self->times.start = (double)self->drawn.first * self->times.step +
                        (given->text[OPTION_DT] ? 0 : tkgcn_series_start_time(series));
    return SUCCESS;
}

static outcome load(job *self)
{
    session *work = self->work;
    const arguments *given = self->given;
    const char *path = given->text[OPTION_SERIES];
    TRY(given->operand ? load_model_and_series(work, given) : open_series(given, path, &work->series));
    const size_t channels =
        path ? tkgcn_series_channel_count(work->series) : tkgcn_model_channel_count(work->model);
    if (given->channel >= channels)
        return FAIL(FAILURE, "--channel is %zu, but the last channel is %zu", given->channel, channels - 1);
    const tkgcn_graph *graph = NULL;
    TRY(choose_drawn_graph(work, given, &graph));
    TRY(check_output(work, given));
    TRY(scene_open(&self->stage, graph, given->text[OPTION_VIEW]));
    return path ? load_frames(self) : SUCCESS;
}

static outcome parse_chosen(job *self, const char *list)
{
    const size_t first = self->given->forecast_count ? 1 : self->drawn.first,
                 last = first + self->drawn.end - self->drawn.first - 1;
    for (const char *text = list;; text++) {
        char *end = NULL;
        const size_t number = strtoul(text, &end, 10);
        if (end == text || (*end && *end != ',') || self->chosen_count == LONGEST_FILM)
            return FAIL(MISUSE, "--at must be up to %d integers between commas, but is '%s'", LONGEST_FILM,
                        list);
        if (number < first || number > last)
            return FAIL(FAILURE, "--at asks for %.*s, but the %s are %zu to %zu", (int)(end - text), text,
                        self->given->forecast_count ? "steps of the forecast" : "frames", first, last);
        self->chosen[self->chosen_count++] = number - first;
        if (!*(text = end))
            return SUCCESS;
    }
}

static outcome choose_frames(job *self)
{
    const size_t count = self->drawn.end - self->drawn.first,
                 most = self->is_film ? LONGEST_FILM : USUAL_COLUMNS;
    if (self->given->text[OPTION_AT])
        return parse_chosen(self, self->given->text[OPTION_AT]);
    if (self->given->forecast_count && !self->is_film)
        self->chosen_count = usual_steps(count, self->chosen);
    else
        for (size_t frame = 0; frame < count; frame += (count - 1) / most + 1)
            self->chosen[self->chosen_count++] = frame;
    return SUCCESS;
}

/* Leaves the chosen channel of `count` frames in the session's `frames`. */
static outcome read_source(const job *self, size_t source, size_t first, size_t count)
{
    session *work = self->work;
    const tkgcn_series *series = source ? self->forecasts[source - 1] : work->series;
    first += source ? 0 : self->drawn.first;
    TRY(read_unchecked_frames(series, (frame_range){first, first + count}, &work->frames));
    copy_strided(work->frames, work->frames + self->given->channel, count * tkgcn_series_node_count(series),
                 tkgcn_series_channel_count(series));
    return SUCCESS;
}

static outcome read_field(const job *self, size_t row, size_t frame, float *field)
{
    const size_t nodes = self->grid.node_count;
    TRY(read_source(self, self->first_source + row, frame, 1));
    memcpy(field, self->work->frames, nodes * sizeof *field);
    if (self->shown != SHOW_ERROR)
        return SUCCESS;
    TRY(read_source(self, 0, frame, 1));
    for (size_t node = 0; node < nodes; node++)
        field[node] -= self->work->frames[node];
    return SUCCESS;
}

/* A picture has sources in rows and times in columns. A film has the sources side by side. Its colours go
 * by the first source, so that a forecast that diverges does not hide the rest. */
static outcome show_fields(job *self)
{
    figure *grid = &self->grid;
    const tkgcn_series *series = self->work->series;
    TRY(choose_frames(self));
    TRY(figure_start(grid, self->is_film ? 1 : self->source_count,
                     self->is_film ? self->source_count : self->chosen_count, self->stage.body.node_count));
    memcpy(self->is_film ? grid->column_labels : grid->row_labels, self->names + self->first_source,
           self->source_count * sizeof(label));
    extent values = NO_EXTENT;
    for (size_t i = 0; i < self->chosen_count; i++) {
        const size_t column = self->is_film ? 0 : i;
        for (size_t row = 0; row < grid->rows; row++)
            TRY(read_field(self, row, self->chosen[i], figure_field(grid, row, column)));
        values = extend(values, figure_field(grid, 0, column), grid->node_count);
        if (!self->is_film)
            label_time(grid->column_labels[i], self->times, self->chosen[i]);
    }
    figure_choose_colours(grid, self->shown == SHOW_ERROR ? MAP_SIGNED : MAP_LEVEL, values);
    label_quantity(grid->bar_label, self->shown == SHOW_ERROR ? "error" : tkgcn_series_field(series),
                   tkgcn_series_unit(series));
    return SUCCESS;
}

static outcome show_activation(job *self)
{
    const size_t count = self->drawn.end - self->drawn.first, nodes = self->stage.body.node_count;
    extent levels = {0};
    TRY(figure_start(&self->grid, 1, self->source_count, nodes));
    memcpy(self->grid.column_labels, self->names, sizeof self->names);
    for (size_t source = 0; source < self->source_count; source++) {
        TRY(read_source(self, source, 0, count));
        if (source == 0)
            CHECK(tkgcn_beat_levels(self->work->frames, count * nodes, nodes, &levels.low, &levels.high));
        find_activation(figure_field(&self->grid, 0, source), self->work->frames, count, nodes, levels,
                        self->times);
    }
    finish_activation(&self->grid, self->times);
    return SUCCESS;
}

static outcome show_spectrum(job *self)
{
    session *work = self->work;
    const arguments *given = self->given;
    if (work->series)
        TRY(read_frames(work->series, given->text[OPTION_SERIES], self->drawn, &work->frames));
    CHECK(tkgcn_spectrum_create(work->context, work->model, work->frames,
                                (self->drawn.end - self->drawn.first) * frame_length(work->series),
                                &work->spectrum));
    return show_modes(&self->grid, work->model, work->spectrum,
                      given->modes ? given->modes : USUAL_PICTURED_MODES, given->channel);
}

static outcome draw_frame(void *user, size_t index, canvas *image)
{
    job *self = user;
    if (has_times(self)) {
        const size_t frame = self->chosen[index * self->chosen_count / self->film_length];
        for (size_t column = 0; column < self->grid.columns; column++)
            TRY(read_field(self, column, frame, figure_field(&self->grid, 0, column)));
        label_time(self->caption, self->times, frame);
        self->grid.caption = self->caption;
    }
    if (self->turn != 0)
        TRY(scene_turn(&self->stage, fmodf(self->turn * ((float)index / (float)self->film_length), 360)));
    return figure_draw(&self->grid, &self->stage, image);
}

static outcome encode(job *self)
{
    if (!self->is_film) {
        TRY(figure_draw(&self->grid, &self->stage, &self->image));
        return encode_png(&self->image, &self->bytes, &self->byte_count);
    }
    self->film_length = self->chosen_count;
    if (self->given->text[OPTION_TURN] && self->film_length < SHORTEST_TURN)
        self->film_length = SHORTEST_TURN;
    FILE *stream = open_memstream((char **)&self->bytes, &self->byte_count);
    if (!stream)
        return FAIL(FAILURE, "out of memory");
    const outcome result = encode_gif(stream, &self->image, draw_frame, self, self->film_length);
    return fclose(stream) == 0 ? result : FAIL(FAILURE, "out of memory");
}

static outcome run_job(job *self)
{
    const arguments *given = self->given;
    figure *grid = &self->grid;
    TRY(parse_subject(self));
    TRY(parse_looks(self));
    TRY(name_sources(self));
    TRY(load(self));
    TRY(has_times(self)             ? show_fields(self)
        : self->shown == SHOW_MODES ? show_spectrum(self)
                                    : show_activation(self));
    grid->title = given->text[OPTION_TITLE];
    if (given->text[OPTION_RANGE])
        figure_set_range(grid, (extent){self->range[0], self->range[1]});
    TRY(scene_frame(&self->stage, (int)given->size, grid->rows, grid->columns, self->turn != 0));
    TRY(encode(self));
    CHECK(tkgcn_file_write(given->text[OPTION_OUT], self->bytes, self->byte_count));
    const view angles = self->stage.angles;
    fprintf(stderr, "wrote %s: %d x %d pixels, from --view %g,%g,%g\n", given->text[OPTION_OUT],
            self->image.width, self->image.height, angles.azimuth + 0.0, angles.elevation, angles.roll);
    return SUCCESS;
}

static outcome render(session *work, const arguments *given)
{
    job self = {work, given, .shown = SHOW_FIELD};
    const outcome result = run_job(&self);
    for (size_t i = 0; i < MOST_PANELS; i++)
        tkgcn_series_release(self.forecasts[i]);
    scene_close(&self.stage);
    figure_free(&self.grid);
    canvas_free(&self.image);
    free(self.bytes);
    return result;
}

const command render_command = {
    .name = "render",
    .summary = "draw fields, forecasts, activation maps or modes on the mesh",
    .usage = "render (--mesh MESH | MODEL) --series SERIES [--frames A:B]\n"
             "                    [--forecast FILE]... [OPTION]... --out PICTURE\n"
             "       tkgcn render MODEL --show modes [OPTION]... --out PICTURE",
    .details = "Draws frames A to B-1 on the shaded mesh: some of them side by side in a .png,\n"
               "or one after another in a .gif. With --forecast, those are the observed frames,\n"
               "and the frames from B on are drawn, with a row for the truth and each forecast.",
    .operand = "MODEL",
    .operand_is_optional = true,
    .takes_several_forecasts = true,
    .options =
        {
            [OPTION_MESH] = {.help = mesh_help},
            [OPTION_SERIES] = {.help = "the frames to draw, or the truth"},
            [OPTION_FORECAST] = {.help = "a saved forecast from frame B on; may be repeated"},
            [OPTION_FRAMES] = {.help = "the frames to draw from, or the observed ones (default: all)"},
            [OPTION_CHANNEL] = {.help = "the channel to draw (default: 0)"},
            [OPTION_MODES] = {.help = "how many modes to draw (default: 6)"},
            [OPTION_DT] = {.help = "the time between frames (default: the series', the model's, or 1)"},
            [OPTION_SHOW] = {.help = "field, error, activation or modes (default: field)"},
            [OPTION_AT] = {.help = "the frames to draw; with --forecast, its steps from 1"},
            [OPTION_VIEW] = {.help = view_help},
            [OPTION_TURN] = {.help = "turn the mesh about z by this much during a .gif"},
            [OPTION_RANGE] = {.help = "the ends of the colour bar (default: those of the first row)"},
            [OPTION_SIZE] = {.help = "the longer side of a panel, from 32 to 2048"},
            [OPTION_NAMES] = {.help = "the labels of the rows (default: the files' names)"},
            [OPTION_TITLE] = {.help = "a line above the picture"},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_OUT] = {.help = "the .png or .gif to write", .required = true},
        },
    .run = render,
};
