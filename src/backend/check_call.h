/* Tries one call on a device and on the reference kernels, with the same random operands. */
#ifndef TROP_BACKEND_CHECK_CALL_H
#define TROP_BACKEND_CHECK_CALL_H

#include "backend/call.h"

/* What an operand is filled with. A call to try holds these in place of its pointers. */
typedef enum {
    TROP_SIGNED, /* From -1 to 1. Also what a NULL pointer gets, where the op needs one. */
    TROP_POSITIVE,
    TROP_SPARSE, /* Mostly zeros, as after ReLU. */
    TROP_ZEROS,
    TROP_CHOICES, /* Whole numbers under TROP_CHECKED_CHOICES. */
    TROP_WORDS,   /* Not floats: the results must match bit for bit. */
    TROP_FILLING_COUNT
} trop_filling;

enum { TROP_CHECKED_CHOICES = 5 };

extern uint64_t trop_filling_marks[TROP_FILLING_COUNT];
#define TROP_FILLED(filling) ((void *)&trop_filling_marks[TROP_##filling])

trop_status trop_check_call(trop_device *device, const trop_call *call, trop_random *random);

#endif
