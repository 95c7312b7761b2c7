/* How a command ends, and how it writes messages and JSON. */
#pragma once

#include <tkgcn/status.h>

/* The exit statuses. */
typedef enum {
    SUCCESS = 0,
    FAILURE = 1,
    MISUSE = 2, /* the command line is wrong, whatever the files hold */
} outcome;

/* Writes one line to stderr, after the program's name. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A macro, so that static analysis sees which outcome comes back. */
#define FAIL(outcome, ...) (complain(__VA_ARGS__), (outcome))

/* Returns from the calling function if a function of this program fails. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        outcome tried = (call);                                                                              \
        if (tried != SUCCESS)                                                                                \
            return tried;                                                                                    \
    } while (0)

/* Returns from the calling function, with the library's message, if a function of the library fails. */
#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        if ((call) != TKGCN_OK)                                                                              \
            return FAIL(FAILURE, "%s", tkgcn_error_message());                                               \
    } while (0)

void print_json_string(const char *text);

/* JSON has no infinity, so that becomes null. */
void print_json_number(double value);
