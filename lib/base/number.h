/* Numbers to text and back, whatever the host's locale. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

enum { TK_REAL_TEXT_SIZE = 32 };

/* snprintf and vsnprintf in the C locale. They return the length of the whole text. */
size_t tk_format(char *text, size_t capacity, const char *format, ...) __attribute__((format(printf, 3, 4)));
size_t tk_vformat(char *text, size_t capacity, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* Writes short text that reads back as exactly `value`. */
void tk_format_real(char text[TK_REAL_TEXT_SIZE], double value);

/* strtod in the C locale. */
double tk_read_real(const char *text, const char **end);

/* True if all of `text` is one finite number. */
bool tk_parse_real(const char *text, double *value);
