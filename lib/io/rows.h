/* Text files as rows of fields, however an editor or a spreadsheet saved them. */
#pragma once

#include <tkgcn/status.h>

#include <stdbool.h>

enum { TK_MOST_FIELDS = 16 };

typedef struct {
    const char *path;
    char *contents, *rest;

    /* The current row. */
    size_t line, field_count; /* fields past TK_MOST_FIELDS are counted but not kept */
    const char *fields[TK_MOST_FIELDS];
    bool has_commas_and_gaps; /* as in "1,5 2,5": the commas were taken to separate, which may be wrong */
} tk_rows;

tkgcn_status tk_rows_open(const char *path, tk_rows *rows);
void tk_rows_close(tk_rows *rows);

/* Rows that are closed when the enclosing block ends. */
#define TK_SCOPED_ROWS(name) tk_rows name __attribute__((cleanup(tk_rows_close))) = {0}

/* Moves to the next line that has a field; false at the end. Spaces, tabs, commas and semicolons separate
 * fields, but beside semicolons a comma is a decimal point. '#' and '%' start a comment. */
bool tk_rows_next(tk_rows *rows);

/* Puts the path and the current line before the message. */
void tk_rows_locate_failure(const tk_rows *rows);
