/* Cuts a matrix product into strips that fit the caches, and picks the kernel for its shape. */
#ifndef TROP_BACKEND_CPU_PRODUCT_H
#define TROP_BACKEND_CPU_PRODUCT_H

#include "backend/cpu/tiles.h"
#include "backend/ops/matmul.h"

enum {
    STRIP_FLOATS = 4096, /* A strip of b takes half of a 32 KiB first-level cache. */
    DENSE_DEPTH = STRIP_FLOATS / TILE_COLS,
    TURNED_DEPTH = 64,        /* For the gradient of a narrow layer's weight. */
    BLOCK_ROWS = 264,         /* This many rows of a stay in the second-level cache. */
    DISTANT_FLOATS = 1 << 16, /* A result of so many is fetched ahead. */
    WIDEST_STRIP = TROP_MAX(TILE_COLS, SPARSE_COLS),
    FEW_ROWS = 12,     /* So few rows do not repay the copying of b. */
    SHALLOW_DEPTH = 4, /* So little depth leaves only the stores, and no zeros to skip. */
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
static OWN_REGISTERS void run_overhanging(strip_kernel *kernel, strip s, int width, int cols)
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
TROP_INLINE void run_strips(const product *p, strip_kernel *kernel, int width, strip s, int row,
                            int k)
{
    static const float zeros[STRIP_FLOATS] CACHE_ALIGNED;
    float packed[STRIP_FLOATS] CACHE_ALIGNED;
    s.cols = width;
    s.is_c_distant = p->a.col_step == 1 && (int64_t)s.rows * p->cols >= DISTANT_FLOATS;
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
    bool is_narrow = NARROW_COLS < TILE_COLS && p->cols <= NARROW_COLS;
    int tile_cols = is_narrow ? NARROW_COLS : TILE_COLS;
    /* A tile reads a line for each term of a transposed a, and those lines share few cache sets. */
    bool is_turned = p->a.col_step > LINE_FLOATS && p->cols <= STRIP_FLOATS / TURNED_DEPTH;
    int depth = TROP_MIN(p->depth, is_turned ? TURNED_DEPTH : DENSE_DEPTH);
    /* If all of b's columns fit a strip, c is written in order, which the caches like best. */
    bool is_one_strip = p->cols % TILE_COLS == 0 && (int64_t)depth * p->cols <= STRIP_FLOATS;
    for (int row = 0; row < p->rows; row += BLOCK_ROWS) {
        for (int k = 0; k < p->depth; k += depth) {
            strip s = {.a = from_cell(p->a, row, k),
                       .rows = TROP_MIN(BLOCK_ROWS, p->rows - row),
                       .depth = TROP_MIN(depth, p->depth - k)};
            run_strips(p, is_narrow ? narrow_strip : dense_strip,
                       is_one_strip ? p->cols : tile_cols, s, row, k);
        }
    }
}

/* With so few rows or terms, a is a network's input or output, which has no zeros to find. */
TROP_INLINE bool is_slight(matrix a, int depth)
{
    return depth <= SHALLOW_DEPTH || a.col_step + a.row_step <= THIN_COLS + 1;
}

/* Returns the block, which it turns round if its rows are too scattered to stay in the cache. */
static matrix find_masks(uint64_t *masks, matrix a, int rows, int depth, float *turned)
{
    if (is_slight(a, depth)) {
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
            run_strips(p, sparse_strip, SPARSE_COLS, s, row, k);
        }
    }
}

/* Whether a sample of a has enough zeros for a sparse tile to beat the dense one. */
static bool looks_sparse(const product *p, int most_percent)
{
    enum { MOST_SAMPLES = 8 };
    size_t size = (size_t)p->rows * p->depth;
    int samples = (int)TROP_MIN(MOST_SAMPLES, size / MASK_BITS), nonzero = 0;
    if (p->depth < MASK_BITS / 2 || samples < 2)
        return false;
    size_t step = samples < MOST_SAMPLES ? MASK_BITS : (size - MASK_BITS) / (MOST_SAMPLES - 1);
    for (int i = 0; i < samples; i++)
        nonzero += __builtin_popcountll(nonzero_mask(p->a.data + i * step, MASK_BITS));
    return nonzero * 100 < most_percent * samples * MASK_BITS;
}

static bool suits_sparse_kernel(const product *p)
{
    int padded = (p->cols + SPARSE_COLS - 1) / SPARSE_COLS * SPARSE_COLS;
    if (4 * p->cols < 3 * padded)
        return false;
    /* A wider tile is worth having even without zeros, where the dense one would be short of sums
     * or of terms. */
    if (is_slight(p->a, p->depth))
        return SPARSE_COLS > TILE_COLS && (p->rows < 4 || p->depth <= SHALLOW_DEPTH);
    /* Neighbouring samples share their zeros, but neighbouring features do not. */
    if (SPARSE_ROWS > 1 && p->a.col_step != 1)
        return false;
    return p->rows < 4 || looks_sparse(p, SPARSE_PERCENT);
}

static void wide_product(const product *p)
{
    if (suits_sparse_kernel(p))
        sparse_product(p);
    else
        dense_product(p);
}

#endif
