/* Vectors of LANES floats, in the compiler's own notation, so one source serves every processor. */
#ifndef TROP_BACKEND_CPU_VECTOR_H
#define TROP_BACKEND_CPU_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

#include "base/maths.h"

typedef float vec __attribute__((vector_size(LANES * 4), aligned(4), may_alias));
typedef int32_t lane_mask __attribute__((vector_size(LANES * 4), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

#define VEC_AT(pointer) (*(vec *)(pointer))
#define QUAD_AT(pointer) (*(quad *)(pointer))
#define CACHE_ALIGNED __attribute__((aligned(64)))

/* A loop of constant length over registers must vanish, or they would live in memory. */
#define UNROLLED _Pragma("GCC unroll 16")
#define VECTORISED _Pragma("omp simd")

#define KEEP_WHERE(condition, x) ((vec)((condition) & (lane_mask)(x)))

/* Adds up the quarters, or halves, of a vector. */
TROP_INLINE quad fold(const vec *v)
{
    const float *lanes = (const float *)v;
    quad total = QUAD_AT(lanes);
    UNROLLED
    for (int lane = 4; lane < LANES; lane += 4)
        total += QUAD_AT(lanes + lane);
    return total;
}

TROP_INLINE void transpose_quads(quad q[4])
{
    quad low01 = __builtin_shufflevector(q[0], q[1], 0, 4, 1, 5);
    quad low23 = __builtin_shufflevector(q[2], q[3], 0, 4, 1, 5);
    quad high01 = __builtin_shufflevector(q[0], q[1], 2, 6, 3, 7);
    quad high23 = __builtin_shufflevector(q[2], q[3], 2, 6, 3, 7);
    q[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
    q[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
    q[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
    q[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

#endif
