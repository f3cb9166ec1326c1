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
/* For a kernel whose registers the loops around it would take, were it inlined. */
#define OWN_REGISTERS __attribute__((noinline))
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

/* Given the choice, GCC overwrites a factor and then copies the result back, in the inner loop.
 * Clang would spill for this, and a sanitizer would not see its load. */
#if defined(__FMA__) && (LANES <= 8 || defined(__AVX512F__)) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define MULTIPLY_ADD(sum, x, v) \
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"((x) - (vec){0}), "vm"(v))
#else
#define MULTIPLY_ADD(sum, x, v) ((sum) += (x) * (v))
#endif

/* Makes the compiler hold a pointer in a register: a load through a base and an index is slower. */
#define SETTLE(pointer) __asm__("" : "+r"(pointer))

/* A shuffle names every lane, and these list them. */
#define FOUR_LANES(F, d, i) F(i, d), F((i) + 1, d), F((i) + 2, d), F((i) + 3, d)
#define EIGHT_LANES(F, d, i) FOUR_LANES(F, d, i), FOUR_LANES(F, d, (i) + 4)
#if LANES == 4
#define EACH_LANE(F, d) FOUR_LANES(F, d, 0)
#elif LANES == 8
#define EACH_LANE(F, d) EIGHT_LANES(F, d, 0)
#else
#define EACH_LANE(F, d) EIGHT_LANES(F, d, 0), EIGHT_LANES(F, d, 8)
#endif

/* Lane i of the result is lane F(i, d) of x and y laid end to end. */
#define SHUFFLE(x, y, F, d) __builtin_shufflevector(x, y, EACH_LANE(F, d))

/* Within each quad, zips the first (half 0) or second halves of x and y. */
#define ZIP(i, half) ((i) / 4 * 4 + 2 * (half) + (i) % 4 / 2 + (i) % 2 * LANES)
/* Of each two runs of d lanes, takes the first, or the second, from x and then from y. */
#define FIRST_RUNS(i, d) ((i) & (d) ? (i) - (d) + LANES : (i))
#define SECOND_RUNS(i, d) (FIRST_RUNS(i, d) + (d))

/* A distance is taken modulo LANES so that it compiles for the sets too narrow to use it. */
#define TRADE_RUNS(x, y, d) \
    do { \
        vec firsts = SHUFFLE(x, y, FIRST_RUNS, (d) % LANES); \
        (y) = SHUFFLE(x, y, SECOND_RUNS, (d) % LANES); \
        (x) = firsts; \
    } while (0)

/* Transposes each square of four lanes by four vectors. */
TROP_INLINE void transpose_quads(vec v[4])
{
    vec low01 = SHUFFLE(v[0], v[1], ZIP, 0), high01 = SHUFFLE(v[0], v[1], ZIP, 1);
    vec low23 = SHUFFLE(v[2], v[3], ZIP, 0), high23 = SHUFFLE(v[2], v[3], ZIP, 1);
    v[0] = SHUFFLE(low01, low23, FIRST_RUNS, 2);
    v[1] = SHUFFLE(low01, low23, SECOND_RUNS, 2);
    v[2] = SHUFFLE(high01, high23, FIRST_RUNS, 2);
    v[3] = SHUFFLE(high01, high23, SECOND_RUNS, 2);
}

TROP_INLINE void transpose(vec v[LANES])
{
    UNROLLED
    for (int i = 0; i < LANES; i += 4)
        transpose_quads(v + i);
    UNROLLED
    for (int i = 0; i < LANES; i++)
        if (i & 4)
            TRADE_RUNS(v[i - 4], v[i], 4);
    UNROLLED
    for (int i = 8; i < LANES; i++)
        TRADE_RUNS(v[i - 8], v[i], 8);
}

/* Adds up the quads of a vector. */
TROP_INLINE quad fold(const vec *v)
{
    vec x = *v;
    if (LANES > 8)
        x += SHUFFLE(x, x, SECOND_RUNS, 8 % LANES);
    if (LANES > 4)
        x += SHUFFLE(x, x, SECOND_RUNS, 4 % LANES);
    return __builtin_shufflevector(x, x, 0, 1, 2, 3);
}

/* The sum of the lanes of each of four vectors. */
TROP_INLINE quad four_totals(const vec v[4])
{
    vec x = SHUFFLE(v[0], v[1], ZIP, 0) + SHUFFLE(v[0], v[1], ZIP, 1);
    vec y = SHUFFLE(v[2], v[3], ZIP, 0) + SHUFFLE(v[2], v[3], ZIP, 1);
    vec totals = SHUFFLE(x, y, FIRST_RUNS, 2) + SHUFFLE(x, y, SECOND_RUNS, 2);
    return fold(&totals);
}

#endif
