/* CSV files as rows of cells, whatever delimiter and decimal mark they were saved with. */
#pragma once

#include "io/list.h"
#include "io/text.h"

typedef struct {
    size_t start; /* of its first cell in the table's text */
    size_t line;
    size_t count;  /* of cells */
    size_t extent; /* the cells up to the last one that is not empty */
} tk_row;

typedef struct {
    tk_list text; /* the cells, each with its terminator */
    tk_list rows; /* tk_row; blank lines and comments are left out, and so are empty rows at the end */
    bool decimal_comma;
} tk_table;

tkgcn_status tk_table_read(const char *path, tk_table *table);
void tk_table_free(tk_table *table);

/* A table that is freed when the enclosing block ends. */
#define TK_SCOPED_TABLE(name) tk_table name __attribute__((cleanup(tk_table_free))) = {0}

static inline size_t tk_table_row_count(const tk_table *table)
{
    return table->rows.size / sizeof(tk_row);
}

static inline tk_row *tk_table_row(const tk_table *table, size_t index)
{
    return (tk_row *)table->rows.items + index;
}

/* Empty past the row's end. It takes time in proportion to `column`, so walk a row with tk_next_cell(). */
const char *tk_table_cell(const tk_table *table, const tk_row *row, size_t column);
const char *tk_next_cell(const char *cell);

/* The first column whose cell is one of `names`, as for tk_is_one_of(); SIZE_MAX if there is none. */
size_t tk_table_find(const tk_table *table, const tk_row *row, const char *names);

typedef enum {
    TK_CELL_IS_NUMBER,
    TK_CELL_IS_MISSING, /* empty, or a word such as NA; the value is NaN */
    TK_CELL_IS_TEXT,
} tk_cell_kind;

tk_cell_kind tk_table_value(const tk_table *table, const char *cell, double *value);

/* Says that the cell is not `what`, and where it is. */
tkgcn_status tk_table_refuse(const tk_row *row, size_t column, const char *cell, const char *what);

/* The part of a table that holds its numbers. */
typedef struct {
    size_t first;         /* row */
    size_t width;         /* columns */
    const tk_row *header; /* the row of words above that names the columns, or NULL */
} tk_body;

/* Passes over titles and the header. Fails unless there is a row of numbers, and all below are as wide. */
tkgcn_status tk_table_find_body(const tk_table *table, tk_body *body);

/* Removes the rows that have only empty cells. */
void tk_table_drop_empty_rows(tk_table *table);
