/* Writes settings as YAML, and their schema as Markdown. */
#pragma once

#include "format/schema.h"

/* A buffer that is filled as by snprintf: `length` counts the whole text, even what did not fit. */
typedef struct {
    char *data;
    size_t capacity, length;
} tk_text;

/* The value of one setting of the struct `values`, on one line. */
void tk_write_value(tk_text *text, const tk_schema *schema, const tk_setting *setting, const void *values);

/* Each setting that is `wanted`, or every one if that is NULL, one to a line. */
void tk_write_values(tk_text *text, const tk_schema *schema, const void *values, const bool *wanted);

/* What a setting may be: "an integer from 1 to 8". */
void tk_write_domain(tk_text *text, const tk_schema *schema, const tk_setting *setting);

void tk_write_reference(tk_text *text, const tk_schema *schema);
