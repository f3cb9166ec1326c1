/* Cuts a matrix product into strips that fit the caches, and picks the kernel for its shape. */
#ifndef TROP_BACKEND_CPU_PRODUCT_H
#define TROP_BACKEND_CPU_PRODUCT_H

#include "backend/cpu/tiles.h"
#include "backend/ops/matmul.h"

enum {
    STRIP_FLOATS = 4096, /* A strip of b takes half of a 32 KiB first-level cache. */
    DENSE_DEPTH = STRIP_FLOATS / TILE_COLS,
    BLOCK_ROWS = 264, /* This many rows of a stay in the second-level cache. */
    WIDEST_STRIP = TROP_MAX(TILE_COLS, ROW_COLS),
    FEW_ROWS = 12,     /* So few rows do not repay the copying of b. */
    SHALLOW_DEPTH = 4, /* So little depth leaves only the stores, which go best row by row. */
    THIN_COLS = 8,     /* So few columns would leave most of a tile empty. */
};

/* One member's share of a trop_matmul. */
typedef struct {
    matrix a, b;
    float *c;
    int rows, cols, depth;
    bool add;
    const float *bias;
    ending ending;
    const float *y;
} product;

typedef void strip_kernel(const strip *);

/* A strip that overhangs the last column works in full-width copies. */
static void run_overhanging(strip_kernel *kernel, strip s, int width, int cols)
{
    float staged[BLOCK_ROWS * WIDEST_STRIP] CACHE_ALIGNED,
        y[BLOCK_ROWS * WIDEST_STRIP] CACHE_ALIGNED;
    float *c = s.c;
    ptrdiff_t c_step = s.c_step;
    memset(staged, 0, sizeof(float) * s.rows * width);
    s.start = pack(staged, width, s.start, s.rows, cols);
    if (s.ending == RELU_SLOPE || s.ending == TANH_SLOPE) {
        memset(y, 0, sizeof(float) * s.rows * width);
        s.y = pack(y, width, (matrix){s.y, c_step, 1}, s.rows, cols).data;
    }
    s.c = staged;
    s.c_step = width;
    kernel(&s);
    pack(c, (int)c_step, (matrix){staged, width, 1}, s.rows, cols);
}

/* Runs a block of a, whose corner is (row, k), against each strip of b in turn. */
static void run_strips(const product *p, strip_kernel *kernel, int width, strip s, int row, int k)
{
    static const float zeros[WIDEST_STRIP];
    float packed[STRIP_FLOATS] CACHE_ALIGNED;
    bool is_last = k + s.depth == p->depth;
    for (int col = 0; col < p->cols; col += width) {
        int cols = TROP_MIN(width, p->cols - col);
        ptrdiff_t corner = (ptrdiff_t)row * p->cols + col;
        s.b = from_cell(p->b, k, col);
        bool is_cached = s.rows <= FEW_ROWS || s.depth * s.b.row_step <= STRIP_FLOATS;
        if (cols < width)
            memset(packed, 0, sizeof(float) * s.depth * width);
        if (cols < width || s.b.col_step != 1 || !is_cached)
            s.b = pack(packed, width, s.b, s.depth, cols);
        s.c = p->c + corner;
        s.c_step = p->cols;
        s.start = k > 0 || p->add ? (matrix){s.c, p->cols, 1}
                                  : (matrix){p->bias ? p->bias + col : zeros, 0, 1};
        s.ending = is_last ? p->ending : AS_THEY_ARE;
        s.y = (p->y ? p->y : p->c) + corner;
        if (cols < width)
            run_overhanging(kernel, s, width, cols);
        else
            kernel(&s);
    }
}

static void dense_product(const product *p)
{
    for (int row = 0; row < p->rows; row += BLOCK_ROWS) {
        for (int k = 0; k < p->depth; k += DENSE_DEPTH) {
            strip s = {.a = from_cell(p->a, row, k),
                       .rows = TROP_MIN(BLOCK_ROWS, p->rows - row),
                       .depth = TROP_MIN(DENSE_DEPTH, p->depth - k)};
            run_strips(p, dense_strip, TILE_COLS, s, row, k);
        }
    }
}

/* Returns the block, which it turns round if its rows are too scattered to stay in the cache. */
static matrix find_masks(uint64_t *masks, matrix a, int rows, int depth, float *turned)
{
    if (depth <= SHALLOW_DEPTH || a.col_step + a.row_step <= THIN_COLS + 1) {
        for (int row = 0; row < rows; row++)
            masks[row] = UINT64_MAX >> (MASK_BITS - depth);
    } else if (a.col_step != 1 && a.col_step <= MASK_BITS && rows % LANES == 0) {
        for (int row = 0; row < rows; row += LANES)
            mask_rows_across(masks + row, from_cell(a, row, 0), depth);
    } else {
        a = a.col_step == 1 ? a : pack(turned, MASK_BITS, a, rows, depth);
        for (int row = 0; row < rows; row++)
            masks[row] = nonzero_mask(a.data + row * a.row_step, depth);
    }
    return a;
}

static void sparse_product(const product *p)
{
    float turned[BLOCK_ROWS * MASK_BITS] CACHE_ALIGNED;
    uint64_t masks[BLOCK_ROWS];
    for (int row = 0; row < p->rows; row += BLOCK_ROWS) {
        for (int k = 0; k < p->depth; k += MASK_BITS) {
            strip s = {.a = from_cell(p->a, row, k),
                       .rows = TROP_MIN(BLOCK_ROWS, p->rows - row),
                       .depth = TROP_MIN(MASK_BITS, p->depth - k),
                       .masks = masks};
            s.a = find_masks(masks, s.a, s.rows, s.depth, turned);
            run_strips(p, sparse_strip, ROW_COLS, s, row, k);
        }
    }
}

/* Whether a sample of a has enough zeros for the row kernel to beat the tile. */
static bool looks_sparse(const product *p)
{
    enum { SAMPLES = 8, MOST_PERCENT = 66 };
    size_t size = (size_t)p->rows * p->depth;
    if (p->depth < MASK_BITS / 2 || size < (size_t)SAMPLES * MASK_BITS)
        return false;
    int nonzero = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const float *sample = p->a.data + (size - MASK_BITS) * i / (SAMPLES - 1);
        nonzero += __builtin_popcountll(nonzero_mask(sample, MASK_BITS));
    }
    return nonzero * 100 < MOST_PERCENT * SAMPLES * MASK_BITS;
}

static void wide_product(const product *p)
{
    int padded = (p->cols + ROW_COLS - 1) / ROW_COLS * ROW_COLS;
    bool fills_rows = 4 * p->cols >= 3 * padded;
    if (fills_rows && (p->rows < 4 || p->depth <= SHALLOW_DEPTH || looks_sparse(p)))
        sparse_product(p);
    else
        dense_product(p);
}

#endif
