/* Writes messages and JSON. */
#include "report.h"

#include "progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void complain(const char *format, ...)
{
    progress_end_line();
    va_list arguments;
    va_start(arguments, format);
    fputs("tkgcn: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

void print_cell(double value)
{
    if (isnan(value))
        printf(" %10s", "-");
    else
        printf(" %10.3e", value);
}

void print_json_string(const char *text)
{
    putchar('"');
    for (; *text; text++)
        if (*text == '\n')
            fputs("\\n", stdout);
        else if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            printf("\\u%04x", (unsigned)*text);
        else
            putchar(*text);
    putchar('"');
}

static void print_json_number(double value)
{
    if (isfinite(value))
        printf("%.15g", value);
    else
        fputs("null", stdout);
}

void print_json_member(const char *before, const char *key, double value)
{
    printf("%s\"%s\": ", before, key);
    print_json_number(value);
}

void print_json_numbers(const double *values, size_t count)
{
    putchar('[');
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        print_json_number(values[i]);
    }
    putchar(']');
}
