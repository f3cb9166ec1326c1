/* Products of a layer too large for the caches, such as the one after a network's convolutions.
 * Each block of c is finished before the next is begun, so that c goes to memory only once. */
#ifndef TROP_BACKEND_CPU_LARGE_H
#define TROP_BACKEND_CPU_LARGE_H

#include "backend/cpu/spans.h"

enum {
    LARGE_FLOATS = 1 << 16, /* A layer of more weights is large. */
    LARGE_PERCENT = 75,     /* The share of nonzero entries below which spans are the faster. */
    LARGE_ROWS = 256,
    LARGE_SUMS = 1 << 16, /* The sums of a block stay in the second-level cache. */
};

static bool is_large(const product *p)
{
    int64_t weights = (int64_t)p->cols * (p->a.col_step == 1 ? p->depth : p->rows);
    return weights > LARGE_FLOATS && p->rows > FEW_ROWS && p->cols % HALF_SPAN == 0 &&
           looks_sparse(p, LARGE_PERCENT);
}

static upcoming part_of(matrix m, int rows, int cols)
{
    return m.col_step == 1 ? (upcoming){m.data, m.row_step, rows, cols}
                           : (upcoming){m.data, m.col_step, cols, rows};
}

typedef struct {
    int row, rows;
    int first_col, end_col;
} large_block;

/* What the strip after this one needs from memory: weights, or the place for their gradient. */
static upcoming after(const product *p, large_block block, int k, int col)
{
    if (col + SPAN < block.end_col)
        col += SPAN;
    else if (k + SPAN_DEPTH < p->depth)
        col = block.first_col, k += SPAN_DEPTH;
    else
        col = block.end_col, k = 0;
    int cols = TROP_MIN(SPAN, p->cols - col), depth = TROP_MIN(SPAN_DEPTH, p->depth - k);
    if (cols <= 0)
        return (upcoming){0};
    if (p->a.col_step != 1 && k + depth == p->depth)
        return part_of(from_cell((matrix){p->c, p->cols, 1}, block.row, col), block.rows, cols);
    return part_of(from_cell(p->b, k, col), depth, cols);
}

/* It adds in the same order as the other kernels, so the choice changes no result. */
static void make_block(const product *p, const large_block block)
{
    static const float zeros[SPAN] CACHE_ALIGNED;
    float sums[LARGE_SUMS] CACHE_ALIGNED, terms[LARGE_ROWS * SPAN_DEPTH] CACHE_ALIGNED;
    uint64_t masks[LARGE_ROWS];
    span_strip packed;
    for (int k = 0; k < p->depth; k += SPAN_DEPTH) {
        strip s = {.rows = block.rows, .depth = TROP_MIN(SPAN_DEPTH, p->depth - k), .masks = masks};
        s.a = take_terms(terms, masks, from_cell(p->a, block.row, k), s.rows, s.depth);
        bool is_last = k + s.depth == p->depth;
        for (int col = block.first_col; col < block.end_col; col += SPAN) {
            ptrdiff_t corner = (ptrdiff_t)block.row * p->cols + col;
            float *partial = sums + (col - block.first_col) * s.rows;
            s.cols = TROP_MIN(SPAN, block.end_col - col);
            s.b = pack(packed, SPAN, from_cell(p->b, k, col), s.depth, s.cols);
            s.start = k > 0    ? (matrix){partial, SPAN, 1}
                      : p->add ? (matrix){p->c + corner, p->cols, 1}
                               : (matrix){p->bias ? p->bias + col : zeros, 0, 1};
            s.c = is_last ? p->c + corner : partial;
            s.c_step = is_last ? p->cols : SPAN;
            s.ending = is_last ? p->ending : AS_THEY_ARE;
            s.y = is_last && p->y ? p->y + corner : s.c;
            run_span(&s, after(p, block, k, col));
        }
    }
}

static void large_product(const product *p)
{
    for (int row = 0; row < p->rows; row += LARGE_ROWS) {
        int rows = TROP_MIN(LARGE_ROWS, p->rows - row);
        /* Either way, b is read in the order in which it is stored. */
        int width = p->b.col_step == 1 ? LARGE_SUMS / (rows * SPAN) * SPAN : SPAN;
        for (int col = 0; col < p->cols; col += width)
            make_block(p, (large_block){row, rows, col, TROP_MIN(col + width, p->cols)});
    }
}

#endif
