/* Cuts a text file into rows and fields, in place. */
#include "io/rows.h"

#include "base/failure.h"
#include "io/text.h"

#include <string.h>

/* Lines end in LF, CR LF or CR. */
static bool ends_line(const char *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

tkgcn_status tk_rows_open(const char *path, tk_rows *rows)
{
    *rows = (tk_rows){.path = path};
    return tk_read_text(path, &rows->contents, &rows->rest);
}

void tk_rows_close(tk_rows *rows)
{
    tk_free(rows->contents);
    rows->contents = NULL;
}

/* Such as #N/A, #DIV/0! or #NAME?. As a comment, it would drop its row without a word. */
static bool is_spreadsheet_error(const char *at)
{
    char after = at[strspn(at, "#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
    return *at == '#' && (after == '!' || after == '?' || strncmp(at, "#N/A", 4) == 0) && at[1] != after;
}

/* Returns the next line, terminated and without its comment. */
static char *take_line(tk_rows *rows)
{
    char *line = rows->rest, *end = line + strcspn(line, "\r\n");
    rows->rest = *end ? end + (ends_line(end) ? 1 : 2) : end;
    rows->line++;
    *end = '\0';
    char *comment = line + strcspn(line, "#%");
    if (!is_spreadsheet_error(comment))
        *comment = '\0';
    return line;
}

static bool is_separator(char letter)
{
    return letter == ' ' || letter == '\t' || letter == ',' || letter == ';' || letter == '"';
}

static void split(tk_rows *rows, char *line)
{
    if (strchr(line, ';'))
        for (char *comma = strchr(line, ','); comma; comma = strchr(comma, ','))
            *comma = '.';
    bool bare_comma = false, gap = false;
    for (char *at = line; *at;) {
        char *start = at;
        while (is_separator(*at))
            at++;
        if (!*at) {
            *start = '\0';
            break;
        }
        if (rows->field_count > 0) {
            bare_comma |= at - start == 1 && *start == ',';
            gap |= at - start > 1 || *start != ',';
            *start = '\0';
        }
        if (rows->field_count < TK_MOST_FIELDS)
            rows->fields[rows->field_count] = at;
        rows->field_count++;
        while (*at && !is_separator(*at))
            at++;
    }
    rows->has_commas_and_gaps = bare_comma && gap;
}

bool tk_rows_next(tk_rows *rows)
{
    rows->field_count = 0;
    while (rows->field_count == 0 && *rows->rest)
        split(rows, take_line(rows));
    return rows->field_count > 0;
}

void tk_rows_locate_failure(const tk_rows *rows)
{
    tk_prefix_message("%s: line %zu", rows->path, rows->line);
}
