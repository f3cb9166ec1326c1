/* The types of element that arrays hold, in memory and on disk. */
#ifndef TROP_BASE_DTYPE_H
#define TROP_BASE_DTYPE_H

#include <stddef.h>

typedef enum { TROP_F32, TROP_F64, TROP_U8, TROP_I32, TROP_I64, TROP_U64 } trop_dtype;

static inline size_t trop_dtype_bytes(trop_dtype dtype)
{
    return dtype == TROP_U8 ? 1 : dtype == TROP_F32 || dtype == TROP_I32 ? 4 : 8;
}

#endif
