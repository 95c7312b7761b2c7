/* The thread's error message, the names of status codes, and the version. */
#include "base/failure.h"

#include <string.h>

static _Thread_local char thread_message[TK_MESSAGE_SIZE];

const char *tkgcn_status_name(tkgcn_status status)
{
    static const char *const names[] = {
        [TKGCN_OK] = "success",
        [TKGCN_ERROR_ARGUMENT] = "invalid argument",
        [TKGCN_ERROR_SHAPE] = "wrong shape",
        [TKGCN_ERROR_CONFIG] = "invalid configuration",
        [TKGCN_ERROR_STATE] = "wrong state",
        [TKGCN_ERROR_MEMORY] = "out of memory",
        [TKGCN_ERROR_IO] = "input or output failed",
        [TKGCN_ERROR_FORMAT] = "invalid file",
        [TKGCN_ERROR_DIVERGED] = "diverged",
        [TKGCN_CANCELLED] = "cancelled",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *tkgcn_error_message(void)
{
    return thread_message;
}

void tkgcn_error_set_message(const char *message)
{
    const char *text = message ? message : "";
    size_t length = strnlen(text, sizeof thread_message - 1);
    memmove(thread_message, text, length);
    thread_message[length] = '\0';
}

uint32_t tkgcn_version(void)
{
    return TKGCN_VERSION;
}

#define QUOTE(number) #number
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *tkgcn_version_string(void)
{
    return DOTTED(TKGCN_VERSION_MAJOR, TKGCN_VERSION_MINOR, TKGCN_VERSION_PATCH);
}
