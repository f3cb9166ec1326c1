/* A product whose left factor is never written out: its entry (row, k) lies at the sum of two
 * offsets. The patches of images are such a matrix, and so is their transpose. */
#ifndef TROP_BACKEND_CPU_GATHERED_H
#define TROP_BACKEND_CPU_GATHERED_H

#include "backend/cpu/product.h"
#include "base/pool.h"

/* Each row of a tile holds a general register, of which x86 has few. */
enum { NARROW_ROWS = TROP_MIN(8, TILE_ROWS *TILE_VECTORS / 2) };

/* c = start + a b, where cols is a multiple of LANES. */
typedef struct {
    const float *a;
    const int *row_offsets, *depth_offsets;
    matrix b;
    matrix start; /* c itself, or one repeated row. */
    float *c;
    int rows, cols, depth;
    bool rectifies;
} gathered;

/* A tile that overhangs the last row repeats it, and stores only the rows that exist. */
TROP_INLINE void gathered_tile(const gathered *g, int first, const int rows, const int vectors)
{
    const int last = g->rows - 1 - first;
    vec sums[TROP_MAX(TILE_ROWS, NARROW_ROWS)][TILE_VECTORS];
    const float *a[TROP_MAX(TILE_ROWS, NARROW_ROWS)], *b = g->b.data;
    UNROLLED
    for (int r = 0; r < rows; r++) {
        a[r] = g->a + g->row_offsets[first + TROP_MIN(r, last)];
        SETTLE(a[r]);
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[r][v] = (vec){0};
    }
    const int *offset = g->depth_offsets, *end = offset + g->depth;
#pragma GCC unroll 2
    do {
        ptrdiff_t k = *offset;
        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (ptrdiff_t v = 0; v < vectors; v++)
                MULTIPLY_ADD(sums[r][v], a[r][k], VEC_AT(b + v * LANES));
        }
        b += vectors * LANES;
    } while (++offset < end);
    const ptrdiff_t start_step = g->start.row_step, c_step = g->cols;
    const float *start = g->start.data + first * start_step;
    const bool rectifies = g->rectifies;
    float *c = g->c + first * c_step;
    UNROLLED
    for (int r = 0; r < rows; r++, start += start_step, c += c_step) {
        if (r > last)
            break;
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++) {
            vec sum = sums[r][v] + VEC_AT(start + v * LANES);
            if (rectifies)
                sum = AT_LEAST((vec){0}, sum);
            VEC_AT(c + v * LANES) = sum;
        }
    }
}

typedef void gathered_kernel(const gathered *g, int first);
#define GATHERED_KERNEL(name, rows, vectors) \
    static OWN_REGISTERS void name(const gathered *g, int first) \
    { \
        gathered_tile(g, first, rows, vectors); \
    }
GATHERED_KERNEL(whole_tile, TILE_ROWS, TILE_VECTORS)
GATHERED_KERNEL(two_vector_tile, NARROW_ROWS, 2)
GATHERED_KERNEL(one_vector_tile, NARROW_ROWS, 1)

/* One strip of columns, in pieces of depth whose part of b stays in the first-level cache. */
static void gathered_strip(const gathered *whole, int col, gathered_kernel *kernel, int rows,
                           int width)
{
    float packed[STRIP_FLOATS] CACHE_ALIGNED;
    const int pieces = (whole->depth - 1) / (STRIP_FLOATS / width) + 1;
    gathered g = *whole;
    g.c += col;
    g.start = from_cell(g.start, 0, col);
    for (int piece = 0; piece < pieces; piece++) {
        trop_range depth = trop_range_of((trop_share){piece, pieces}, whole->depth, 1);
        g.depth = depth.end - depth.first;
        g.depth_offsets = whole->depth_offsets + depth.first;
        g.b = from_cell(whole->b, depth.first, col);
        if (g.b.row_step != width)
            g.b = pack(packed, width, g.b, g.depth, width);
        g.rectifies = whole->rectifies && piece == pieces - 1;
        for (int row = 0; row < g.rows; row += rows)
            kernel(&g, row);
        g.start = (matrix){g.c, g.cols, 1};
    }
}

static void gathered_product(const gathered *g)
{
    int col = 0;
    for (; col + TILE_COLS <= g->cols; col += TILE_COLS)
        gathered_strip(g, col, whole_tile, TILE_ROWS, TILE_COLS);
    for (; TILE_VECTORS > 2 && col + 2 * LANES <= g->cols; col += 2 * LANES)
        gathered_strip(g, col, two_vector_tile, NARROW_ROWS, 2 * LANES);
    if (col < g->cols)
        gathered_strip(g, col, one_vector_tile, NARROW_ROWS, LANES);
}

#endif
