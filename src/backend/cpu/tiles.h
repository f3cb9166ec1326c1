/* The innermost kernels of the matrix product. Each holds a tile of the result in registers while
 * it runs down the depth, and reads b from a strip that is exactly as wide as the tile. */
#ifndef TROP_BACKEND_CPU_TILES_H
#define TROP_BACKEND_CPU_TILES_H

#include "backend/cpu/matrix.h"

enum {
    TILE_COLS = TILE_VECTORS * LANES,
    ROW_COLS = ROW_VECTORS * LANES,
    MASK_BITS = 64, /* The depth that the row kernel covers at once. */
};

/* What is cheap enough to do to the sums while they are in registers. */
typedef enum { AS_THEY_ARE, RECTIFY, RELU_SLOPE, TANH_SLOPE } ending;

/* c = start + a b, for one strip of columns. */
typedef struct {
    matrix a, b;
    matrix start; /* c itself, or one repeated row. */
    float *c;
    ptrdiff_t c_step;
    int rows, depth;
    ending ending;
    const float *y;        /* The outputs at which a slope is taken, laid out like c. */
    const uint64_t *masks; /* For the row kernel: which entries of each row of a are not zero. */
} strip;

TROP_INLINE void start_row(const strip *s, int row, vec *sums, const int vectors)
{
    const float *start = s->start.data + row * s->start.row_step;
    UNROLLED
    for (ptrdiff_t v = 0; v < vectors; v++)
        sums[v] = VEC_AT(start + v * LANES);
}

TROP_INLINE void finish_row(const strip *s, int row, vec *sums, const int vectors)
{
    const float *y = s->y + row * s->c_step;
    if (s->ending == RECTIFY) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] = AT_LEAST((vec){0}, sums[v]);
    } else if (s->ending == RELU_SLOPE) {
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            sums[v] = KEEP_WHERE(VEC_AT(y + v * LANES) > 0, sums[v]);
    } else if (s->ending == TANH_SLOPE) {
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            sums[v] *= 1 - VEC_AT(y + v * LANES) * VEC_AT(y + v * LANES);
    }
    UNROLLED
    for (ptrdiff_t v = 0; v < vectors; v++)
        VEC_AT(s->c + row * s->c_step + v * LANES) = sums[v];
}

/* Each number loaded from a serves TILE_VECTORS multiply-adds, and each vector from b serves
 * `rows`: enough to keep the multipliers, not the loads, the limit. */
TROP_INLINE void dense_tile(const strip *s, int first, const int rows)
{
    vec sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED
    for (int r = 0; r < rows; r++)
        start_row(s, first + r, sums[r], TILE_VECTORS);
    const float *a = s->a.data + first * s->a.row_step, *b = s->b.data;
    for (int k = s->depth; k > 0; k--, a += s->a.col_step, b += s->b.row_step) {
        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (ptrdiff_t v = 0; v < TILE_VECTORS; v++)
                sums[r][v] += a[r * s->a.row_step] * VEC_AT(b + v * LANES);
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++)
        finish_row(s, first + r, sums[r], TILE_VECTORS);
}

static void dense_strip(const strip *given)
{
    const strip s = *given; /* A copy that no store to c can alias. */
    int row = 0;
    for (; row + TILE_ROWS <= s.rows; row += TILE_ROWS)
        dense_tile(&s, row, TILE_ROWS);
    for (; row + 4 <= s.rows; row += 4)
        dense_tile(&s, row, 4);
    for (; row + 2 <= s.rows; row += 2)
        dense_tile(&s, row, 2);
    if (row < s.rows)
        dense_tile(&s, row, 1);
}

/* One row at a time, visiting only the entries of a that are not zero. After ReLU most are, in
 * activations and gradients alike, so this passes the limit of any dense kernel. It adds the same
 * terms in the same order as the dense tile, so the choice between them changes no result. */
TROP_INLINE void sparse_rows(const strip s, const ptrdiff_t a_step, const ptrdiff_t b_step)
{
    for (int row = 0; row < s.rows; row++) {
        vec sums[ROW_VECTORS];
        start_row(&s, row, sums, ROW_VECTORS);
        const float *a = s.a.data + row * s.a.row_step;
        SETTLE(a);
        for (uint64_t left = s.masks[row]; left; left &= left - 1) {
            ptrdiff_t k = __builtin_ctzll(left);
            const float *b = s.b.data + k * b_step;
            SETTLE(b);
            UNROLLED
            for (ptrdiff_t v = 0; v < ROW_VECTORS; v++)
                sums[v] += a[k * a_step] * VEC_AT(b + v * LANES);
        }
        finish_row(&s, row, sums, ROW_VECTORS);
    }
}

/* The usual steps are constants, so that an address takes one shift. */
static void sparse_strip(const strip *s)
{
    if (s->b.row_step == ROW_COLS && s->a.col_step == 1)
        sparse_rows(*s, 1, ROW_COLS);
    else if (s->b.row_step == ROW_COLS && s->a.col_step == ROW_COLS)
        sparse_rows(*s, ROW_COLS, ROW_COLS);
    else
        sparse_rows(*s, s->a.col_step, s->b.row_step);
}

/* The masks of LANES rows at once, of a matrix that is stored column by column. */
TROP_INLINE void mask_rows_across(uint64_t *masks, matrix a, int depth)
{
    typedef uint32_t lane_bits __attribute__((vector_size(sizeof(vec))));
    lane_bits halves[2] = {{0}};
    for (int half = 0; half < 2; half++) {
        lane_bits bits = {0};
        for (int k = TROP_MIN(depth, 32 * (half + 1)) - 1; k >= 32 * half; k--)
            bits = bits + bits - (lane_bits)(VEC_AT(a.data + k * a.col_step) != 0);
        halves[half] = bits;
    }
    for (int lane = 0; lane < LANES; lane++)
        masks[lane] = halves[0][lane] | (uint64_t)halves[1][lane] << 32;
}

/* Bit k is set if x[k] is not zero. */
TROP_INLINE uint64_t nonzero_mask(const float *x, int count)
{
    uint64_t mask = 0;
    int k = 0;
    if (count == MASK_BITS) {
        UNROLLED
        for (; k < MASK_BITS; k += LANES)
            mask |= (uint64_t)NONZERO_LANES(x + k) << k;
    }
    for (; k + LANES <= count; k += LANES)
        mask |= (uint64_t)NONZERO_LANES(x + k) << k;
    for (; k < count; k++)
        mask |= (uint64_t)(x[k] != 0) << k;
    return mask;
}

#endif
