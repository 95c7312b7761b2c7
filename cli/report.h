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

/* Returns the status of a function of the library if that fails, and leaves the message to the caller. */
#define PASS(call)                                                                                           \
    do {                                                                                                     \
        tkgcn_status passed = (call);                                                                        \
        if (passed != TKGCN_OK)                                                                              \
            return passed;                                                                                   \
    } while (0)

/* One column of a table, with "-" for NaN. */
void print_cell(double value);

void print_json_string(const char *text);

/* JSON has no infinity or NaN, so those become null. */
void print_json_member(const char *before, const char *key, double value);
void print_json_numbers(const double *values, size_t count);
