/* Finds a schema's keys and choices by name, in any letter case. */
#pragma once

#include "format/schema.h"

enum { TK_KEY_SIZE = 128 };

bool tk_same_word(const char *a, const char *b);

/* NULL if there is no such key. */
const tk_setting *tk_schema_find(const tk_schema *schema, const char *key);

/* True if some key starts with `key` and a dot. */
bool tk_schema_has_section(const tk_schema *schema, const char *key);

/* Sets a message that names the known key nearest to `key`. */
void tk_report_unknown_key(const tk_schema *schema, const char *key);

/* The name of a choice or a preset; NULL past the last one. */
const char *tk_choice_name(const tk_schema *schema, const tk_setting *setting, size_t index);
