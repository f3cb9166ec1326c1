/* One row of a product, a span of columns wide, summed over only those terms that are not zero.
 * A span has at least eight vectors, so that finding the next term costs less than using it. */
#ifndef TROP_BACKEND_CPU_SPANS_H
#define TROP_BACKEND_CPU_SPANS_H

#include "backend/cpu/product.h"

enum {
    SPAN_VECTORS = 8,
    SPAN = SPAN_VECTORS * LANES,
    HALF_SPAN = SPAN / 2,
    SPAN_DEPTH = TROP_MIN(MASK_BITS, 4096 / SPAN), /* Half of a 32 KiB first-level cache. */
};

typedef float span_strip[SPAN_DEPTH * SPAN] CACHE_ALIGNED;

/* For each bit k of the mask, adds a[k] times row k of a strip of spans. */
TROP_INLINE void add_masked(vec *sums, uint64_t mask, const float *a, const float *spans,
                            const int vectors)
{
    SETTLE(a);
    for (; mask; mask &= mask - 1) {
        ptrdiff_t k = __builtin_ctzll(mask);
        const float *b = spans + k * SPAN;
        SETTLE(b);
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            sums[v] += a[k] * VEC_AT(b + v * LANES);
    }
}

#endif
