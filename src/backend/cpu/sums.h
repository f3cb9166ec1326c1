/* Sums along the middle axis of a block, vectorised along whichever axis is long and contiguous. */
#ifndef TROP_BACKEND_CPU_SUMS_H
#define TROP_BACKEND_CPU_SUMS_H

#include "backend/cpu/vector.h"
#include "backend/ops/matmul.h"
#include "base/pool.h"

enum { CHAINS = 4 }; /* Independent sums, which hide the latency of an addition. */

#define TERM(s, i) ((s)->times ? (s)->x[i] * (s)->times[i] : (s)->x[i])

TROP_INLINE void add_terms(vec *total, const trop_sum *s, ptrdiff_t i)
{
    if (s->times)
        *total += VEC_AT(s->x + i) * VEC_AT(s->times + i);
    else
        *total += VEC_AT(s->x + i);
}

TROP_INLINE float sum_run(const trop_sum *s, ptrdiff_t i)
{
    ptrdiff_t end = i + s->length;
    float total = 0;
    if (s->length >= CHAINS * LANES) {
        vec sums[CHAINS] = {{0}};
        for (; i + CHAINS * LANES <= end; i += CHAINS * LANES) {
            UNROLLED
            for (ptrdiff_t v = 0; v < CHAINS; v++)
                add_terms(&sums[v], s, i + v * LANES);
        }
        vec all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        quad four = fold(&all);
        total = (four[0] + four[1]) + (four[2] + four[3]);
    }
    for (; i < end; i++)
        total += TERM(s, i);
    return total;
}

TROP_INLINE void sum_columns(const trop_sum *s, ptrdiff_t i, float *out, const int vectors)
{
    vec sums[SPARSE_VECTORS] = {{0}};
    for (int term = 0; term < s->length; term++, i += s->inner) {
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            add_terms(&sums[v], s, i + v * LANES);
    }
    UNROLLED
    for (ptrdiff_t v = 0; v < vectors; v++) {
        vec total = sums[v] * s->scale;
        if (s->add)
            total += VEC_AT(out + v * LANES);
        VEC_AT(out + v * LANES) = total;
    }
}

static void sum(const trop_sum *given, trop_share share)
{
    const trop_sum s = *given;
    trop_range outers = trop_range_of(share, s.outer, 1);
    if (s.inner == 1) {
        for (ptrdiff_t outer = outers.first; outer < outers.end; outer++)
            trop_put(&s.out[outer], s.add, s.scale * sum_run(&s, outer * s.length));
        return;
    }
    for (ptrdiff_t outer = outers.first; outer < outers.end; outer++) {
        ptrdiff_t first = outer * s.length * s.inner, col = 0;
        float *out = s.out + outer * s.inner;
        for (; col + SPARSE_VECTORS * LANES <= s.inner; col += SPARSE_VECTORS * LANES)
            sum_columns(&s, first + col, out + col, SPARSE_VECTORS);
        for (; col + LANES <= s.inner; col += LANES)
            sum_columns(&s, first + col, out + col, 1);
        for (; col < s.inner; col++) {
            float total = 0;
            for (ptrdiff_t term = 0; term < s.length; term++)
                total += TERM(&s, first + term * s.inner + col);
            trop_put(&out[col], s.add, s.scale * total);
        }
    }
}

#endif
