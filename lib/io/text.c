/* What the readers share: a file's text, the numbers in it, and what to tell the caller about it. */
#include "io/text.h"

#include "base/failure.h"
#include "base/file.h"
#include "base/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const size_t most_bytes = (size_t)4 << 30;
static const char byte_order_mark[] = "\xEF\xBB\xBF";

void tk_notice(tk_notices *notices, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (notices->count < TK_MOST_NOTICES)
        tk_vformat(notices->texts[notices->count++], TK_NOTICE_SIZE, format, arguments);
    tk_clean_text(notices->texts[notices->count - 1]);
    va_end(arguments);
}

tkgcn_status tk_name_file(tkgcn_status status, const char *path)
{
    const char *message = tkgcn_error_message(), *dot = strrchr(path, '.');
    if (status == TKGCN_OK ||
        memmem(message, strlen(message), path, dot ? (size_t)(dot + 1 - path) : strlen(path)))
        return status;
    return TK_FAIL_WITHIN(status, "%s", path);
}

static tkgcn_status refuse_encoding(const char *path)
{
    return TK_FAIL(TKGCN_ERROR_FORMAT,
                   "%s holds null bytes, so it is binary or UTF-16; save it as UTF-8 text", path);
}

tkgcn_status tk_read_contents(const char *path, char **contents, char **start, size_t *size)
{
    TK_TRY(tk_file_read(path, most_bytes, contents, size));
    size_t mark = strncmp(*contents, byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);
    *start = *contents + mark, *size -= mark;
    return strnlen(*start, 4) < tk_min(*size, 4) ? refuse_encoding(path) : TKGCN_OK;
}

tkgcn_status tk_read_text(const char *path, char **contents, char **start)
{
    size_t size = 0;
    TK_TRY(tk_read_contents(path, contents, start, &size));
    return strlen(*start) == size ? TKGCN_OK : refuse_encoding(path);
}

/* Up to 15 digits and their power of ten are exact in a double, so one division rounds as strtod does. */
double tk_scan_number(const char *text, const char **end)
{
    const char *at = text + (*text == '-');
    uint64_t digits = 0, power = 1;
    int count = 0;
    for (; tk_is_digit(*at) && count <= 15; at++, count++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    if (*at == '.')
        for (at++; tk_is_digit(*at) && count <= 15; at++, count++)
            digits = 10 * digits + (uint64_t)(*at - '0'), power *= 10;
    if (count == 0 || count > 15 || *at == 'e' || *at == 'E')
        return tk_read_real(text, end);
    *end = at;
    double size = (double)digits / (double)power;
    return *text == '-' ? -size : size;
}

bool tk_is_number(const char *text, double *value)
{
    const char *end = NULL;
    *value = tk_scan_number(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

bool tk_is_one_of(const char *word, const char *words)
{
    for (size_t length = strlen(word);; words++) {
        size_t span = strcspn(words, "|");
        if (span == length && strncasecmp(word, words, length) == 0)
            return true;
        words += span;
        if (!*words)
            return false;
    }
}

/* The length of the printable character at `at`, or 0. */
static size_t character_length(const unsigned char *at)
{
    static const uint32_t lowest[] = {0, ' ', 0xA0, 0x800, 0x10000};
    size_t length = *at < 0x80 ? 1 : (size_t)(*at >= 0xC0) * 2 + (*at >= 0xE0) + (*at >= 0xF0);
    uint32_t code = length == 1 ? *at : *at & (0xFFU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3FU);
    }
    bool barred =
        code == 0x7F || (code >= 0xD800 && code < 0xE000) || (code | 1) == 0xFFFF || code > 0x10FFFF;
    return code < lowest[length] || barred ? 0 : length;
}

void tk_clean_text(char *text)
{
    while (*text) {
        size_t length = character_length((const unsigned char *)text);
        if (length == 0)
            *text = '_';
        text += length;
    }
}

char *tk_keep_text(tk_arena *arena, const char *text)
{
    return tk_arena_duplicate(arena, text, strlen(text) + 1, 1);
}
