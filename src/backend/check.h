/* Runs every op on a device, on awkward shapes, and compares with the reference kernels. */
#ifndef TROP_BACKEND_CHECK_H
#define TROP_BACKEND_CHECK_H

#include "backend/device.h"

typedef enum {
    TROP_CHECK_QUICK, /* Every op, on a few shapes: fit to run whenever a device is opened. */
    TROP_CHECK_FULL,  /* Every combination of options on every kind of shape: a few seconds. */
} trop_check_depth;

/* Fails at the first result that differs, or write that strays, and names the op and its shape. */
trop_status trop_device_check(trop_device *device, trop_check_depth depth);

#endif
