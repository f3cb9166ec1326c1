/* Failures for want of memory. */
#ifndef TROP_BASE_SHORTAGE_H
#define TROP_BASE_SHORTAGE_H

#include <errno.h>

#include "base/status.h"

#define trop_out_of_memory() trop_fail(TROP_FAILED, "out of memory")

/* After a library's call that fails alike for bad input and for want of memory. Clear errno before
 * that call. */
#define trop_refuse_unless_memory(...) \
    (errno == ENOMEM ? trop_out_of_memory() : trop_fail(TROP_BAD_INPUT, __VA_ARGS__))

#endif
