/* A product that takes one row at a time, so that it skips every zero of a. Its tile, a span, has
 * eight vectors: with fewer, finding the next term would cost as much as using it. */
#ifndef TROP_BACKEND_CPU_SPANS_H
#define TROP_BACKEND_CPU_SPANS_H

#include "backend/cpu/product.h"

enum {
    SPAN = SPAN_VECTORS * LANES,
    HALF_SPAN = SPAN / 2,
    SPAN_DEPTH = TROP_MIN(MASK_BITS, STRIP_FLOATS / SPAN),
};

typedef float span_strip[SPAN_DEPTH * SPAN] CACHE_ALIGNED;

/* Copies a block of a to rows of SPAN_DEPTH, and finds its zeros. */
static matrix take_terms(float *to, uint64_t *masks, matrix a, int rows, int depth)
{
    pack(to, SPAN_DEPTH, a, rows, depth);
    for (ptrdiff_t row = 0; row < rows; row++)
        masks[row] = depth == SPAN_DEPTH ? nonzero_mask(to + row * SPAN_DEPTH, SPAN_DEPTH)
                                         : nonzero_mask(to + row * SPAN_DEPTH, depth);
    return (matrix){to, SPAN_DEPTH, 1};
}

/* Runs of memory that a later strip will read. Fetching a few with each row hides the wait. */
typedef struct {
    const float *first;
    ptrdiff_t step;
    int runs, length;
} upcoming;

TROP_INLINE void fetch_runs(upcoming *next, int count)
{
    enum { TO_SECOND_LEVEL = 2 };
    for (; count > 0 && next->runs > 0; count--, next->runs--, next->first += next->step)
        for (int i = 0; i < next->length; i += LINE_FLOATS)
            __builtin_prefetch(next->first + i, 0, TO_SECOND_LEVEL);
}

TROP_INLINE void span_rows(const strip s, upcoming next, const int vectors)
{
    const int runs_per_row = (next.runs + s.rows - 1) / s.rows;
    for (int row = 0; row < s.rows; row++) {
        fetch_runs(&next, runs_per_row);
        const tile t = {row, 0, 1, vectors};
        registers in;
        start_tile(&s, t, &in, 0);
        add_masked_terms(t, &in, s.masks[row], s.b.data, 1, SPAN);
        finish_tile(&s, t, &in);
    }
}

/* The strip is a span or half of one, and b is a span_strip. */
static OWN_REGISTERS void run_span(const strip *s, upcoming next)
{
    if (s->cols == SPAN)
        span_rows(*s, next, SPAN_VECTORS);
    else
        span_rows(*s, next, SPAN_VECTORS / 2);
}

#endif
