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

/* Each gives x where that is NaN. Compilers do not find the one instruction that these are. */
#ifndef AT_LEAST
#define BLEND(condition, a, b) \
    ((vec)(((condition) & (lane_mask)(a)) | (~(condition) & (lane_mask)(b))))
#define AT_LEAST(limit, x) BLEND((x) < (limit), limit, x)
#define AT_MOST(limit, x) BLEND((x) > (limit), limit, x)
#endif

/* Makes the compiler hold a pointer in a register: a load through a base and an index is slower. */
#define SETTLE(pointer) __asm__("" : "+r"(pointer))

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
