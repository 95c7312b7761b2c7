/* Formats error messages. */
#include "base/failure.h"

#include "base/number.h"

void tk_set_message(const char *format, ...)
{
    char message[TK_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    tk_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    tkgcn_error_set_message(message);
}

void tk_prefix_message(const char *format, ...)
{
    char prefix[TK_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    tk_vformat(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    tk_set_message("%s: %s", prefix, tkgcn_error_message());
}
