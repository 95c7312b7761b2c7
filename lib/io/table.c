/* CSV files as rows of cells. libcsv cuts them; this file chooses the delimiter and reads the numbers. */
#include "io/table.h"

#include "base/failure.h"

#include <csv.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    SAMPLED_LINES = 64,
    MOST_NUMBER_LETTERS = 64,
    CELL_BLOCK = 1 << 20, /* by which libcsv grows a cell */
};

typedef struct {
    tk_table *table;
    char delimiter;
    tk_row row;
    int last_terminator;
} parse_state;

/* The first candidate that most lines have outside quotes. Commas come late, since they may be decimal. */
static char choose_delimiter(const char *text)
{
    static const char candidates[] = "\t;,|";
    size_t counts[sizeof candidates] = {0}, line_count = 0, best = 0;
    for (text += strspn(text, " \t\r\n"); *text && line_count < SAMPLED_LINES;
         text += strspn(text, " \t\r\n")) {
        const char *end = text + strcspn(text, "\r\n");
        for (size_t i = 0; candidates[i] && *text != '#'; i++) {
            const char *at = text;
            for (bool quoted = false; at < end && (quoted || *at != candidates[i]); at++)
                quoted ^= *at == '"';
            counts[i] += at < end && at + strspn(at, " \t") < end;
        }
        line_count += *text != '#';
        text = end;
    }
    for (size_t i = 0; candidates[i]; i++) {
        if (2 * counts[i] > line_count)
            return candidates[i];
        best = counts[i] > counts[best] ? i : best;
    }
    return counts[best] > 0 ? candidates[best] : ' ';
}

/* "1,5" proves a decimal comma. "1,500" may have thousands, except between semicolons. */
static bool has_decimal_comma(const char *cell, char delimiter)
{
    const char *digits = cell + (*cell == '-' || *cell == '+');
    size_t before = strspn(digits, "0123456789");
    if (digits[before] != ',')
        return false;
    size_t after = strspn(digits + before + 1, "0123456789");
    return after > 0 && strchr("eE", digits[before + 1 + after]) &&
           (delimiter == ';' || after != 3 || before > 3 || *digits == '0');
}

static void take_cell(void *bytes, size_t length, void *user)
{
    parse_state *state = user;
    const char *cell = bytes ? bytes : "";
    if (length == 0 && state->delimiter == ' ')
        return;
    tk_list_add(&state->table->text, cell, length + 1);
    state->row.count++;
    if (length > 0)
        state->row.extent = state->row.count;
    if (memchr(cell, ',', length))
        state->table->decimal_comma |= has_decimal_comma(cell, state->delimiter);
}

static void take_row(int terminator, void *user)
{
    parse_state *state = user;
    tk_table *table = state->table;
    if (state->row.count > 0 && !table->text.failed) {
        const char *first = tk_table_cell(table, &state->row, 0);
        /* A spreadsheet's error, such as #N/A, is no comment. */
        if (*first != '#' || (strpbrk(first, "!?/") && !strchr(first, ' ')))
            tk_list_add(&table->rows, &state->row, sizeof state->row);
    }
    bool same_line = terminator == '\n' && state->last_terminator == '\r' && state->row.count == 0;
    state->row = (tk_row){.start = table->text.size, .line = state->row.line + !same_line};
    state->last_terminator = terminator;
}

static tkgcn_status parse(const char *text, tk_table *table)
{
    parse_state state = {table, choose_delimiter(text), {.line = 1}, 0};
    if (strncasecmp(text, "sep=", 4) == 0 && text[4]) /* Excel's hint */
        state.delimiter = text[4], text += 5;
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)state.delimiter);
    csv_set_blk_size(&parser, CELL_BLOCK);
    size_t length = strlen(text);
    bool done = csv_parse(&parser, text, length, take_cell, take_row, &state) == length &&
                csv_fini(&parser, take_cell, take_row, &state) == 0;
    int error = csv_error(&parser);
    csv_free(&parser);
    if (!done && error == CSV_EPARSE)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu: a quotation mark is out of place, or is never closed",
                       state.row.line);
    if (!done || table->text.failed || table->rows.failed)
        return TK_FAIL(TKGCN_ERROR_MEMORY, "out of memory for the cells of a table");
    while (table->rows.size > 0 && tk_table_row(table, tk_table_row_count(table) - 1)->extent == 0)
        table->rows.size -= sizeof(tk_row);
    const tk_row *last = table->rows.size > 0 ? tk_table_row(table, tk_table_row_count(table) - 1) : NULL;
    if (last && tk_is_one_of(tk_table_cell(table, last, 0), "total|totals|sum|mean|average"))
        return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu sums up the rows above, as its '%s' says; remove it",
                       last->line, tk_table_cell(table, last, 0));
    return TKGCN_OK;
}

tkgcn_status tk_table_read(const char *path, tk_table *table)
{
    char *contents = NULL, *text = NULL;
    tkgcn_status status = tk_read_text(path, &contents, &text);
    if (status == TKGCN_OK)
        status = parse(text, table);
    tk_free(contents);
    return status;
}

void tk_table_free(tk_table *table)
{
    tk_list_free(&table->text);
    tk_list_free(&table->rows);
}

const char *tk_next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

const char *tk_table_cell(const tk_table *table, const tk_row *row, size_t column)
{
    if (column >= row->count)
        return "";
    const char *cell = (const char *)table->text.items + row->start;
    while (column-- > 0)
        cell = tk_next_cell(cell);
    return cell;
}

size_t tk_table_find(const tk_table *table, const tk_row *row, const char *names)
{
    const char *cell = row ? tk_table_cell(table, row, 0) : "";
    for (size_t column = 0; row && column < row->extent; column++, cell = tk_next_cell(cell))
        if (tk_is_one_of(cell, names))
            return column;
    return SIZE_MAX;
}

tk_cell_kind tk_table_value(const tk_table *table, const char *cell, double *value)
{
    char copy[MOST_NUMBER_LETTERS];
    const char *text = cell, *end = NULL;
    if (table->decimal_comma && strlen(cell) < sizeof copy) {
        /* Beside decimal commas a point may group thousands, so it makes the cell text. */
        for (size_t i = 0; i == 0 || cell[i - 1]; i++)
            copy[i] = (char)(cell[i] == ',' ? '.' : (cell[i] == '.' ? ',' : cell[i]));
        text = copy;
    }
    *value = tk_scan_number(text, &end);
    if (end != text && end[strspn(end, " \t")] == '\0' && !isnan(*value))
        return TK_CELL_IS_NUMBER;
    *value = NAN;
    return tk_is_one_of(cell, "|nan|-nan|na|n/a|#n/a|null|none") ? TK_CELL_IS_MISSING : TK_CELL_IS_TEXT;
}

tkgcn_status tk_table_refuse(const tk_row *row, size_t column, const char *cell, const char *what)
{
    return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu, column %zu: '%.*s' is not %s%s", row->line, column + 1,
                   (int)tk_min(strcspn(cell, "\r\n"), 40), cell, what,
                   strpbrk(cell, ",.") && tk_is_digit(cell[*cell == '-'])
                       ? "; use one decimal mark throughout, with no units or separators of thousands"
                       : "");
}

/* Half of its cells start like numbers, as a date or a damaged number does. A title has fewer, and is short.
 */
static bool is_data(const tk_table *table, const tk_row *row, size_t width)
{
    size_t numbers = 0, words = 0;
    const char *cell = tk_table_cell(table, row, 0);
    for (size_t column = 0; column < row->extent; column++, cell = tk_next_cell(cell)) {
        double value = 0;
        tk_cell_kind kind = tk_table_value(table, cell, &value);
        if (kind == TK_CELL_IS_NUMBER || tk_is_digit(cell[*cell == '-']))
            numbers++;
        else
            words += kind == TK_CELL_IS_TEXT;
    }
    return row->extent > 0 &&
           (words == 0 || (numbers >= words && (numbers > words ? row->count : row->extent) >= width));
}

tkgcn_status tk_table_find_body(const tk_table *table, tk_body *body)
{
    size_t count = tk_table_row_count(table);
    *body = (tk_body){0};
    while (body->first < count &&
           !is_data(table, tk_table_row(table, body->first), tk_table_row(table, count - 1)->extent))
        body->first++;
    if (body->first == count)
        return TK_FAIL(TKGCN_ERROR_FORMAT, "the file holds no row of numbers");
    const tk_row *widest = tk_table_row(table, body->first), *first = widest;
    for (size_t i = body->first; i < count; i++)
        widest = tk_table_row(table, i)->extent > widest->extent ? tk_table_row(table, i) : widest;
    body->width = widest->extent;
    for (size_t i = body->first; i-- > 0;) {
        const tk_row *row = tk_table_row(table, i);
        if (row->extent >= body->width && row->extent <= first->count)
            body->header = row;
        else if (body->header)
            break;
    }
    body->width = body->header ? body->header->extent : body->width;
    for (const tk_row *row = first; row < first + count - body->first; row++)
        if (row->count < body->width && row->extent > 0)
            return TK_FAIL(TKGCN_ERROR_FORMAT, "line %zu has %zu cells, but line %zu has %zu", row->line,
                           row->count, (body->header ? body->header : widest)->line, body->width);
    return TKGCN_OK;
}

void tk_table_drop_empty_rows(tk_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < tk_table_row_count(table); i++)
        if (tk_table_row(table, i)->extent > 0)
            *tk_table_row(table, kept++) = *tk_table_row(table, i);
    table->rows.size = kept * sizeof(tk_row);
}
