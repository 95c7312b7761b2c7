/* What the readers share: a file's text, the numbers in it, and what to tell the caller about it. */
#pragma once

#include "base/memory.h"

#include <tkgcn/status.h>

enum { TK_MOST_NOTICES = 8, TK_NOTICE_SIZE = 400 };

typedef struct {
    size_t count;
    char texts[TK_MOST_NOTICES][TK_NOTICE_SIZE];
} tk_notices;

void tk_notice(tk_notices *notices, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts the path before the message of a failure, unless that names it, or a file with the same stem. */
tkgcn_status tk_name_file(tkgcn_status status, const char *path);

/* Reads a whole file, which may hold binary data. `start` is past any byte-order mark, and `size` counts from
 * there. Free `contents` with tk_free, even after a failure. */
tkgcn_status tk_read_contents(const char *path, char **contents, char **start, size_t *size);

/* The same for a file that must be text. */
tkgcn_status tk_read_text(const char *path, char **contents, char **start);

/* tk_read_real(), but several times as fast on plain decimals. It needs TK_FLOAT_SCOPE. */
double tk_scan_number(const char *text, const char **end);

/* True if all of `text` is one finite number. */
bool tk_is_number(const char *text, double *value);

/* True if `word` is, in any letter case, one of `words`, which are separated by '|'. */
bool tk_is_one_of(const char *word, const char *words);

/* Replaces control characters, and bytes that are not UTF-8, with '_'. */
void tk_clean_text(char *text);

char *tk_keep_text(tk_arena *arena, const char *text);

static inline bool tk_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline bool tk_is_space(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

/* True if `value` is a whole number from `low` to `high`, which fit in 63 bits. */
static inline bool tk_is_whole(double value, double low, double high)
{
    return value >= low && value <= high && value == (double)(int64_t)value;
}
