/* Failures for want of memory. */
#ifndef TROP_BASE_SHORTAGE_H
#define TROP_BASE_SHORTAGE_H

#include <errno.h>

#include "base/status.h"

#define trop_out_of_memory() trop_fail(TROP_FAILED, "out of memory")

/* Jansson and libyaml fail alike for bad input and for want of memory; only errno tells which.
 * Clear it before the calls that gave this status. */
static inline trop_status trop_blame_memory(trop_status status)
{
    return status == TROP_BAD_INPUT && errno == ENOMEM ? trop_out_of_memory() : status;
}

#endif
