/* A series in CSV: a row for each frame and a column for each node, beside any columns of times or labels. */
#include "io/formats.h"

#include "base/failure.h"
#include "base/number.h"
#include "io/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_LABELS = 3,     /* columns at either side, such as an index, a date and a time of day */
    FEWEST_COUNTING = 8, /* whole numbers in a row that cannot count up by chance */
};

static const char time_names[] = "t|time|times|timestamp|time_stamp|time stamp|datetime|date|seconds";
static const char index_names[] = "|index|frame|step|timestep|time_step|sample|row|unnamed: 0";

typedef struct {
    tk_table table;
    tk_body body;
    size_t label_count; /* the columns before the nodes'; any after them lie past the body's width */
    bool labelled;
    size_t time_column; /* SIZE_MAX if there is none */
} sheet;

static const char *cell_at(const sheet *csv, size_t row, size_t column)
{
    return tk_table_cell(&csv->table, tk_table_row(&csv->table, row), column);
}

/* A header such as "time", "Time (ms)" or "t_s". Writes the unit. */
static bool names_time(const char *name, char unit[TK_UNIT_SIZE])
{
    char word[TK_UNIT_SIZE];
    size_t length = strcspn(name, " _([");
    const char *rest = name + length + strspn(name + length, " _([");
    tk_format(word, sizeof word, "%.*s", (int)tk_min(length, sizeof word), name);
    bool has_unit =
        tk_is_one_of(word, time_names) && (strpbrk(name, "([") || tk_is_one_of(rest, "us|ms|s|min|h"));
    if (has_unit)
        tk_format(unit, TK_UNIT_SIZE, "%.*s", (int)tk_min(strcspn(rest, ")]"), TK_UNIT_SIZE), rest);
    return has_unit || tk_is_one_of(name, time_names);
}

/* ISO 8601, as seconds since 1970. Other orders of day and month are ambiguous. */
static bool parse_date(const char *text, double *seconds)
{
    struct tm time = {0};
    const char *rest = strspn(text, "0123456789") == 4 ? strptime(text, "%Y-%m-%d", &time) : NULL;
    if (rest && *rest)
        rest = strptime(rest + 1, "%H:%M", &time);
    *seconds = rest && *rest == ':' ? tk_scan_number(rest + 1, &rest) : 0;
    if (rest && *rest)
        rest = strptime(rest, "%z", &time);
    *seconds -= (double)time.tm_gmtoff;
    *seconds += (double)timegm(&time);
    return rest && !*rest;
}

/* As in 1,234 or 1.234,5. A date has two points, or dashes. */
static bool is_misspelt_number(const char *cell)
{
    cell += *cell == '-';
    return *cell && !cell[strspn(cell, "0123456789,.")] &&
           (strchr(cell, ',') || strchr(cell, '.') == strrchr(cell, '.'));
}

/* A column of dates or names has no numbers. One that has some is a node's with a damaged cell. */
static bool holds_text(const sheet *csv, size_t column)
{
    size_t texts = 0, count = tk_table_row_count(&csv->table);
    for (size_t row = csv->body.first; row < count; row++) {
        double value = 0;
        const char *cell = cell_at(csv, row, column);
        tk_cell_kind kind = tk_table_value(&csv->table, cell, &value);
        if (kind == TK_CELL_IS_NUMBER || is_misspelt_number(cell))
            return false;
        texts += kind == TK_CELL_IS_TEXT && (row > csv->body.first || row + 1 == count);
    }
    return texts > 0;
}

/* The last column that holds times gives them. */
static bool take_label(sheet *csv, size_t column, tkgcn_series *series)
{
    const char *name = csv->body.header ? tk_table_cell(&csv->table, csv->body.header, column) : "node";
    const char *example = cell_at(csv, csv->body.first, column);
    if (holds_text(csv, column)) {
        bool dated = parse_date(example, &(double){0});
        /* Beside a column for the time of day, the dates do not tell the frames apart. */
        if (dated && column + 1 < csv->body.width && holds_text(csv, column + 1) && !strchr(example, ':'))
            dated = false;
        if (dated)
            csv->time_column = column, series->labels.dated = true;
        else
            tk_notice(&series->notices, "column %zu holds text, such as '%.40s', and is left out", column + 1,
                      example);
        return true;
    }
    if (!names_time(name, series->labels.time_unit))
        return tk_is_one_of(name, index_names) && (*name || column == csv->label_count);
    csv->time_column = column, series->labels.dated = false;
    return true;
}

static void find_labels(sheet *csv, tkgcn_series *series)
{
    size_t width = csv->body.width;
    csv->time_column = SIZE_MAX;
    while (csv->label_count < tk_min(MOST_LABELS, width - 1) && take_label(csv, csv->label_count, series))
        csv->label_count++;
    while (csv->body.width > csv->label_count + 1 && width - csv->body.width < MOST_LABELS &&
           take_label(csv, csv->body.width - 1, series))
        csv->body.width--;
    csv->labelled = csv->label_count > 0 || csv->body.width < width;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The finite values of the rows below the first, from column `skipped` on. */
typedef struct {
    double low, high;
    bool whole;
} spread;

static spread spread_below(const sheet *csv, size_t skipped)
{
    spread found = {INFINITY, -INFINITY, true};
    for (size_t row = csv->body.first + 1; row < tk_table_row_count(&csv->table); row++) {
        const char *cell = cell_at(csv, row, skipped);
        for (size_t i = skipped; i < tk_table_row(&csv->table, row)->extent; i++, cell = tk_next_cell(cell)) {
            double value = 0;
            if (tk_table_value(&csv->table, cell, &value) == TK_CELL_IS_NUMBER && isfinite(value))
                found = (spread){fmin(found.low, value), fmax(found.high, value),
                                 found.whole && value == floor(value)};
        }
    }
    return found;
}

/* Distinct whole numbers that follow the name of a label, count up, or mostly lie far outside the values. */
static bool looks_like_names(const sheet *csv, double *numbers)
{
    char unit[TK_UNIT_SIZE];
    const char *corner = cell_at(csv, csv->body.first, 0);
    bool named = names_time(corner, unit) || tk_is_one_of(corner, index_names), counts_up = true;
    size_t count = csv->body.width - named, far = 0;
    const char *cell = cell_at(csv, csv->body.first, named);
    for (size_t i = 0; i < count; i++, cell = tk_next_cell(cell)) {
        if (tk_table_value(&csv->table, cell, &numbers[i]) != TK_CELL_IS_NUMBER ||
            !tk_is_whole(numbers[i], -0x1p62, 0x1p62))
            return false;
        counts_up &= !strpbrk(cell, ".,eE");
        counts_up &= numbers[i] == numbers[0] + (double)i && (numbers[0] == 0 || numbers[0] == 1);
    }
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    spread values = spread_below(csv, named);
    double margin = 2 * fmax(values.high - values.low, fmax(fabs(values.low), fabs(values.high)));
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && numbers[i] == numbers[i - 1])
            return false;
        far += numbers[i] < values.low - margin || numbers[i] > values.high + margin;
    }
    return values.low <= values.high &&
           ((named && *corner) || 2 * far > count ||
            (counts_up && count > 1 && (!values.whole || count >= FEWEST_COUNTING)));
}

static tkgcn_status find_header(sheet *csv, tkgcn_series *series)
{
    if (csv->body.header || series->header == TKGCN_CSV_HEADER_NO)
        return TKGCN_OK;
    const tk_row *row = tk_table_row(&csv->table, csv->body.first);
    if (series->header == TKGCN_CSV_HEADER_AUTO) {
        double *numbers = tk_allocate(csv->body.width, sizeof *numbers);
        if (!numbers)
            return TKGCN_ERROR_MEMORY;
        bool names = looks_like_names(csv, numbers);
        tk_free(numbers);
        if (!names)
            return TKGCN_OK;
        tk_notice(
            &series->notices,
            "line %zu holds distinct whole numbers, such as %.20s, unlike the values below, so it is taken "
            "for a header; turn the header off if it is a frame",
            row->line, tk_table_cell(&csv->table, row, csv->body.width - 1));
    }
    csv->body.header = row;
    return ++csv->body.first < tk_table_row_count(&csv->table)
               ? TKGCN_OK
               : TK_FAIL(TKGCN_ERROR_FORMAT, "the file holds a header, but no frames");
}

/* Names the channels that tk_csv_write_series() spreads over columns, or else keeps the nodes' names. */
static void take_names(const sheet *csv, tkgcn_series *series)
{
    const char *first = tk_table_cell(&csv->table, csv->body.header, csv->label_count);
    const char *last = tk_table_cell(&csv->table, csv->body.header, csv->body.width - 1);
    const char *suffix = strstr(last, "_channel_");
    double channel = 0;
    if (strcmp(first, "node_0_channel_0") == 0 && suffix &&
        tk_is_number(suffix + strlen("_channel_"), &channel) && tk_is_whole(channel, 0, INT32_MAX) &&
        series->shape[1] % ((size_t)channel + 1) == 0) {
        series->rank = 3, series->shape[2] = (size_t)channel + 1;
        series->shape[1] /= series->shape[2];
        return;
    }
    series->labels.node_names =
        tk_arena_duplicate(&series->arena, first, (size_t)(tk_next_cell(last) - first), 1);
    series->labels.name_count = series->shape[1];
}

static tkgcn_status read_frame(const sheet *csv, const tk_row *row, float *frame)
{
    const char *cell = tk_table_cell(&csv->table, row, csv->label_count);
    for (size_t column = csv->label_count; column < csv->body.width; column++, cell = tk_next_cell(cell)) {
        double value = 0;
        if (tk_table_value(&csv->table, cell, &value) == TK_CELL_IS_TEXT)
            return tk_table_refuse(row, column, cell, "a number");
        *frame++ = (float)value;
    }
    return TKGCN_OK;
}

static tkgcn_status read_time(const sheet *csv, const tk_row *row, bool dated, double *time)
{
    const char *cell = tk_table_cell(&csv->table, row, csv->time_column);
    if (dated ? parse_date(cell, time) : tk_table_value(&csv->table, cell, time) == TK_CELL_IS_NUMBER)
        return isfinite(*time) ? TKGCN_OK : tk_table_refuse(row, csv->time_column, cell, "a finite time");
    return tk_table_refuse(row, csv->time_column, cell, dated ? "a date such as 2024-03-01 12:00" : "a time");
}

/* A row of empty cells is a frame with nothing observed, unless it lacks the label that a frame has. */
static tkgcn_status read_frames(const sheet *csv, tkgcn_series *series)
{
    TK_SCOPED_LIST(times);
    size_t count = 0, width = series->shape[1], empty_line = 0;
    for (size_t i = csv->body.first; i < tk_table_row_count(&csv->table); i++)
        count += tk_table_row(&csv->table, i)->count >= csv->body.width;
    series->values = tk_arena_allocate(&series->arena, count, width * sizeof(float));
    if (!series->values)
        return TKGCN_ERROR_MEMORY;
    series->shape[0] = 0;
    for (size_t i = csv->body.first; i < tk_table_row_count(&csv->table); i++) {
        const tk_row *row = tk_table_row(&csv->table, i);
        if (row->extent == 0 && (csv->labelled || row->count < csv->body.width))
            continue;
        empty_line = row->extent == 0 && !empty_line ? row->line : empty_line;
        TK_TRY(read_frame(csv, row, series->values + series->shape[0]++ * width));
        double *time = csv->time_column != SIZE_MAX ? tk_list_extend(&times, sizeof *time) : NULL;
        if (time)
            TK_TRY(read_time(csv, row, series->labels.dated, time));
    }
    if (empty_line)
        tk_notice(&series->notices, "line %zu has only empty cells, so it is a frame of missing values",
                  empty_line);
    TK_TRY(tk_list_status(&times));
    return times.size > 0 ? tk_series_take_times(series, times.items) : TKGCN_OK;
}

static tkgcn_status read_sheet(sheet *csv, tkgcn_series *series)
{
    TK_TRY(tk_table_read(series->path, &csv->table));
    TK_TRY(tk_table_find_body(&csv->table, &csv->body));
    TK_TRY(find_header(csv, series));
    find_labels(csv, series);
    if (series->labels.dated)
        tk_format(series->labels.time_unit, TK_UNIT_SIZE, "s");
    series->rank = 2, series->shape[1] = csv->body.width - csv->label_count;
    TK_TRY(read_frames(csv, series));
    if (csv->body.header)
        take_names(csv, series);
    return series->arena.failed ? TKGCN_ERROR_MEMORY : TKGCN_OK;
}

tkgcn_status tk_csv_open(tkgcn_series *series)
{
    sheet csv = {0};
    tkgcn_status status = read_sheet(&csv, series);
    tk_table_free(&csv.table);
    return status;
}

tkgcn_status tk_csv_read_frames(const tkgcn_series *series, size_t first, size_t count, float *frames)
{
    size_t width = series->shape[1] * series->shape[2];
    memcpy(frames, series->values + first * width, count * width * sizeof *frames);
    return TKGCN_OK;
}
