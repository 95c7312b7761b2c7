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

void print_json_number(double value)
{
    if (isfinite(value))
        printf("%.15g", value);
    else
        fputs("null", stdout);
}
