#include "base/status.h"

#include <string.h>

#include "base/text.h"

enum { MESSAGE_BYTES = 2048 };

static _Thread_local char last_message[MESSAGE_BYTES];

const char *trop_last_error(void)
{
    return last_message;
}

void trop_set_error(const char *message)
{
    trop_format_error("%s", message ? message : "");
}

void trop_format_error(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    trop_format_list(message, sizeof message, format, args);
    va_end(args);
    memcpy(last_message, message, sizeof message);
}
