/* Raising and passing on failures. A message says what was given, what is needed and what to do. */
#ifndef TROP_BASE_STATUS_H
#define TROP_BASE_STATUS_H

#include "tropism/status.h"

#define TROP_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define TROP_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Sets this thread's message. The arguments may include trop_last_error(), to add context. */
void trop_format_error(const char *format, ...) TROP_PRINTF(1, 2);

#define trop_fail(status, ...) (trop_format_error(__VA_ARGS__), (status))

#define TROP_TRY(call) \
    do { \
        trop_status tried_ = (call); \
        if (tried_ != TROP_OK) \
            return tried_; \
    } while (0)

#endif
