/* The innermost kernels of the matrix product. Each holds a tile of the result in registers while
 * it runs down the depth, and reads b from a strip that is a whole number of tiles wide. */
#ifndef TROP_BACKEND_CPU_TILES_H
#define TROP_BACKEND_CPU_TILES_H

#include "backend/cpu/matrix.h"

enum {
    TILE_COLS = TILE_VECTORS * LANES,
    /* The widest vectors make a tile that a layer of 32 would leave half empty. */
    NARROW_VECTORS = TILE_VECTORS * LANES > 32 ? TILE_VECTORS / 2 : TILE_VECTORS,
    NARROW_COLS = NARROW_VECTORS * LANES,
    SPARSE_COLS = SPARSE_VECTORS * LANES,
    SPAN_VECTORS = 8, /* See spans.h. */
    LINE_FLOATS = 16,
    MASK_BITS = 64, /* The depth that the sparse kernel covers at once. */
};

/* What is cheap enough to do to the sums while they are in registers. */
typedef enum { AS_THEY_ARE, RECTIFY, RELU_SLOPE, TANH_SLOPE } ending;

/* c = start + a b, for one strip of columns. */
typedef struct {
    matrix a, b;
    matrix start; /* c itself, or one repeated row. */
    float *c;
    ptrdiff_t c_step;
    int rows, cols, depth;
    ending ending;
    const float *y;        /* The outputs at which a slope is taken, laid out like c. */
    const uint64_t *masks; /* For the sparse kernel: which entries of each row of a are not zero. */
    bool is_c_distant;     /* It is too large for the nearer caches. */
} strip;

/* Whatever takes one is inlined where its size is a constant, so that it is all in registers. */
typedef struct {
    int row, col; /* Of its corner in the strip. */
    int rows, vectors;
} tile;

typedef struct {
    vec sums[TILE_ROWS][TROP_MAX(SPAN_VECTORS, SPARSE_VECTORS)];
    const float *a[TILE_ROWS];
} registers;

/* A strip's rows lie too far apart for the processor to foresee them. */
TROP_INLINE void fetch_tile_below(const strip *s, const tile t)
{
    const float *c = s->c + (t.row + t.rows) * s->c_step + t.col;
    UNROLLED
    for (int r = 0; r < t.rows; r++, c += s->c_step) {
        SETTLE(c);
        UNROLLED
        for (int i = 0; i < t.vectors * LANES; i += LINE_FLOATS)
            __builtin_prefetch(c + i);
    }
}

/* Places along a are then counted from `origin`. */
TROP_INLINE void start_tile(const strip *s, const tile t, registers *in, int origin)
{
    if (s->is_c_distant)
        fetch_tile_below(s, t);
    const float *start = s->start.data + t.row * s->start.row_step + t.col;
    const float *a = from_cell(s->a, t.row, origin).data;
    UNROLLED
    for (int r = 0; r < t.rows; r++, start += s->start.row_step, a += s->a.row_step) {
        SETTLE(start);
        SETTLE(a);
        in->a[r] = a;
        UNROLLED
        for (ptrdiff_t v = 0; v < t.vectors; v++)
            in->sums[r][v] = VEC_AT(start + v * LANES);
    }
}

/* Each number loaded from a serves a row of the tile, and each vector from b serves a column:
 * enough to keep the multipliers, not the loads, the limit. */
TROP_INLINE void add_term(const tile t, registers *in, ptrdiff_t along_a, const float *b)
{
    UNROLLED
    for (int r = 0; r < t.rows; r++) {
        UNROLLED
        for (ptrdiff_t v = 0; v < t.vectors; v++)
            MULTIPLY_ADD(in->sums[r][v], in->a[r][along_a], VEC_AT(b + v * LANES));
    }
}

/* Adds term k for each bit k of the mask. */
TROP_INLINE void add_masked_terms(const tile t, registers *in, uint64_t left, const float *first_b,
                                  const ptrdiff_t a_step, const ptrdiff_t b_step)
{
    while (left) {
        ptrdiff_t k = __builtin_ctzll(left);
        left &= left - 1;
        const float *b = first_b + k * b_step;
        /* As SETTLE(b); and GCC may not keep first_b in a vector register, to fetch each turn. */
        __asm__("" : "+r"(b) : "r"(first_b));
        add_term(t, in, k * a_step, b);
    }
}

TROP_INLINE void store_tile(const strip *s, const tile t, const registers *in, const ending how)
{
    float *c = s->c + t.row * s->c_step + t.col;
    const float *y = s->y + t.row * s->c_step + t.col;
    UNROLLED
    for (int r = 0; r < t.rows; r++, c += s->c_step, y += s->c_step) {
        SETTLE(c);
        SETTLE(y);
        UNROLLED
        for (ptrdiff_t v = 0; v < t.vectors; v++) {
            vec sum = in->sums[r][v];
            if (how == RECTIFY)
                sum = AT_LEAST((vec){0}, sum);
            else if (how == RELU_SLOPE)
                sum = KEEP_WHERE(VEC_AT(y + v * LANES) > 0, sum);
            else if (how == TANH_SLOPE)
                sum *= 1 - VEC_AT(y + v * LANES) * VEC_AT(y + v * LANES);
            VEC_AT(c + v * LANES) = sum;
        }
    }
}

TROP_INLINE void finish_tile(const strip *s, const tile t, const registers *in)
{
    if (s->ending == AS_THEY_ARE)
        store_tile(s, t, in, AS_THEY_ARE);
    else if (s->ending == RECTIFY)
        store_tile(s, t, in, RECTIFY);
    else if (s->ending == RELU_SLOPE)
        store_tile(s, t, in, RELU_SLOPE);
    else
        store_tile(s, t, in, TANH_SLOPE);
}

TROP_INLINE void dense_tiles(const strip *s, int row, const int rows, const int vectors)
{
    for (int col = 0; col < s->cols; col += vectors * LANES) {
        const tile t = {row, col, rows, vectors};
        registers in;
        start_tile(s, t, &in, s->depth);
        const float *b = s->b.data + col;
        ptrdiff_t along_a = -s->depth * s->a.col_step; /* Counting to 0 saves a comparison. */
        do {
            SETTLE(b);
            add_term(t, &in, along_a, b);
            b += s->b.row_step;
        } while ((along_a += s->a.col_step) != 0);
        finish_tile(s, t, &in);
    }
}

/* It takes a copy of the strip, which no store to c can alias. */
TROP_INLINE void dense_rows(const strip s, const int vectors)
{
    int row = 0;
    for (; row + TILE_ROWS <= s.rows; row += TILE_ROWS)
        dense_tiles(&s, row, TILE_ROWS, vectors);
    for (; row + 4 <= s.rows; row += 4)
        dense_tiles(&s, row, 4, vectors);
    if (s.rows - row == 3)
        dense_tiles(&s, row, 3, vectors);
    else if (s.rows - row == 2)
        dense_tiles(&s, row, 2, vectors);
    else if (s.rows - row == 1)
        dense_tiles(&s, row, 1, vectors);
}

static void dense_strip(const strip *s)
{
    dense_rows(*s, TILE_VECTORS);
}

static void narrow_strip(const strip *s)
{
    dense_rows(*s, NARROW_VECTORS);
}

/* Visits only the terms in which some row of the tile has an entry of a that is not zero. ReLU
 * zeroes half, in activations and gradients alike, so this passes the limit of any dense kernel.
 * It adds in the same order as the dense tile, so the choice between them changes no result. */
TROP_INLINE void sparse_tile(const strip *s, int row, const int rows, const ptrdiff_t a_step,
                             const ptrdiff_t b_step)
{
    const tile t = {row, 0, rows, SPARSE_VECTORS};
    registers in;
    start_tile(s, t, &in, 0);
    uint64_t left = 0;
    UNROLLED
    for (int r = 0; r < rows; r++)
        left |= s->masks[row + r];
    add_masked_terms(t, &in, left, s->b.data, a_step, b_step);
    finish_tile(s, t, &in);
}

TROP_INLINE void sparse_tiles(const strip s, const ptrdiff_t a_step, const ptrdiff_t b_step)
{
    int row = 0;
    for (; row + SPARSE_ROWS <= s.rows; row += SPARSE_ROWS)
        sparse_tile(&s, row, SPARSE_ROWS, a_step, b_step);
    for (; SPARSE_ROWS > 1 && row < s.rows; row++)
        sparse_tile(&s, row, 1, a_step, b_step);
}

/* The usual steps are constants, so that an address takes one shift. */
static void sparse_strip(const strip *s)
{
    if (s->b.row_step == SPARSE_COLS && s->a.col_step == 1)
        sparse_tiles(*s, 1, SPARSE_COLS);
    else if (SPARSE_ROWS == 1 && s->b.row_step == SPARSE_COLS && s->a.col_step == SPARSE_COLS)
        sparse_tiles(*s, SPARSE_COLS, SPARSE_COLS);
    else
        sparse_tiles(*s, s->a.col_step, s->b.row_step);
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
