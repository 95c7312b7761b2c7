/* The one way to fail: set the thread's message, return a status. */
#pragma once

#include <tkgcn/status.h>

enum { TK_MESSAGE_SIZE = 1024 };

void tk_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Puts "text: " before the current message, to say where a failure happened. */
void tk_prefix_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Macros, so that static analysis sees which status comes back. */
#define TK_FAIL(status, ...) (tk_set_message(__VA_ARGS__), (status))
#define TK_FAIL_WITHIN(status, ...) (tk_prefix_message(__VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define TK_TRY(call)                                                                                         \
    do {                                                                                                     \
        tkgcn_status tried = (call);                                                                         \
        if (tried != TKGCN_OK)                                                                               \
            return tried;                                                                                    \
    } while (0)

/* Returns from a public function if one of its arguments is NULL. */
#define TK_REQUIRE(pointer)                                                                                  \
    do {                                                                                                     \
        if (!(pointer))                                                                                      \
            return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);                      \
    } while (0)
