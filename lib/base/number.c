/* Numbers to text and back, whatever the host's locale. */
#include "base/number.h"

#include "base/float_state.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* glibc and musl return a static object for "C", so this neither allocates nor fails. */
static locale_t c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

size_t tk_vformat(char *text, size_t capacity, const char *format, va_list arguments)
{
    locale_t plain = c_locale();
    locale_t host = uselocale(plain);
    int length = vsnprintf(text, capacity, format, arguments);
    uselocale(host);
    freelocale(plain);
    return length < 0 ? 0 : (size_t)length;
}

size_t tk_format(char *text, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = tk_vformat(text, capacity, format, arguments);
    va_end(arguments);
    return length;
}

void tk_format_real(char text[TK_REAL_TEXT_SIZE], double value)
{
    for (int digits = 15; digits <= 17; digits++) {
        double again = 0;
        tk_format(text, TK_REAL_TEXT_SIZE, "%.*g", digits, value);
        if (tk_parse_real(text, &again) && again == value)
            return;
    }
}

double tk_read_real(const char *text, const char **end)
{
    TK_FLOAT_SCOPE;
    locale_t plain = c_locale();
    char *stop = NULL;
    double value = strtod_l(text, &stop, plain);
    freelocale(plain);
    *end = stop;
    return value;
}

bool tk_parse_real(const char *text, double *value)
{
    TK_FLOAT_SCOPE;
    const char *end = NULL;
    *value = tk_read_real(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}
