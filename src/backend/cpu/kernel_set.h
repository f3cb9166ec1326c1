/* A whole set of kernels. The file that includes this defines, for its instruction set:
 *
 *   KERNEL_SET, KERNEL_SET_NAME, KERNEL_SET_DESCRIPTION
 *   LANES                        floats in a vector
 *   TILE_ROWS, TILE_VECTORS      the dense tile, which should nearly fill the registers
 *   SPARSE_ROWS, SPARSE_VECTORS  the tile that skips zeros
 *   SPARSE_PERCENT               the share of nonzero entries below which that tile is the faster
 *   NONZERO_LANES(x)             a bit for each of the LANES floats at x that is not zero
 *
 * and, if it has them, AT_LEAST, AT_MOST, ROUGH_RECIPROCAL_ROOT and a NARROWER_SET. */
#include "backend/cpu/convolve.h"
#include "backend/cpu/cpu.h"
#include "backend/cpu/large.h"
#include "backend/cpu/sums.h"
#include "backend/cpu/sweeps.h"
#include "backend/cpu/thin.h"

TROP_INLINE void finish_with(const trop_activation activation, float *c, const float *y,
                             size_t size)
{
    if (y) {
        VECTORISED
        for (size_t i = 0; i < size; i++)
            c[i] = trop_through_slope(activation, c[i], y[i]);
    } else {
        VECTORISED
        for (size_t i = 0; i < size; i++)
            c[i] = trop_activate(activation, c[i]);
    }
}

/* A smooth activation needs too many registers to share with a tile, so it has its own pass. */
static void finish(trop_activation activation, float *c, const float *slope_at, size_t size)
{
    if (activation == TROP_RELU)
        finish_with(TROP_RELU, c, slope_at, size);
    else if (activation == TROP_TANH && !slope_at)
        apply_tanh(c, size);
    else if (activation == TROP_TANH)
        finish_with(TROP_TANH, c, slope_at, size);
    else if (activation == TROP_ELU)
        finish_with(TROP_ELU, c, slope_at, size);
    else if (activation == TROP_LEAKY_RELU)
        finish_with(TROP_LEAKY_RELU, c, slope_at, size);
}

static matrix factor_matrix(trop_factor factor, int member, int rows, int cols)
{
    const float *data = trop_factor_of(factor, member, (size_t)rows * cols);
    return factor.transposed ? (matrix){data, 1, rows} : (matrix){data, cols, 1};
}

static ending ending_for(const trop_matmul *m)
{
    if (m->activation == TROP_RELU)
        return m->slope_at ? RELU_SLOPE : RECTIFY;
    return m->activation == TROP_TANH && m->slope_at ? TANH_SLOPE : AS_THEY_ARE;
}

static void multiply_rows(const trop_matmul *m, int member, trop_range rows)
{
    size_t offset = ((m->sum_members ? 0 : (size_t)member * m->rows) + rows.first) * m->cols;
    const float *slope_at = m->slope_at ? m->slope_at + offset : NULL;
    bool finishes = !m->sum_members || member == m->members - 1;
    bool is_thin = m->cols <= THIN_COLS;

    product p = {.a = from_cell(factor_matrix(m->a, member, m->rows, m->depth), rows.first, 0),
                 .b = factor_matrix(m->b, member, m->depth, m->cols),
                 .c = m->c + offset,
                 .rows = rows.end - rows.first,
                 .cols = m->cols,
                 .depth = m->depth,
                 .add = m->add || (m->sum_members && member > 0),
                 .bias = m->bias ? m->bias + (size_t)member * m->cols : NULL,
                 .ending = finishes && !is_thin ? ending_for(m) : AS_THEY_ARE,
                 .y = slope_at};
    if (is_thin)
        thin_product(&p);
    else if (is_large(&p))
        large_product(&p);
    else
        wide_product(&p);
    if (finishes && p.ending == AS_THEY_ARE)
        finish(m->activation, p.c, slope_at, (size_t)p.rows * p.cols);
}

/* A narrow layer over a few rows, as in acting. Choosing a kernel and cutting strips would take
 * about as long as its product. */
static bool is_acting_layer(const trop_matmul *m)
{
    return m->rows <= FEW_ROWS && m->members == 1 && m->bias && !m->slope_at && !m->a.transposed &&
           !m->b.transposed && m->cols % TILE_COLS == 0 && m->cols % SPARSE_COLS == 0 &&
           (int64_t)m->depth * m->cols <= STRIP_FLOATS;
}

static OWN_REGISTERS void run_acting_layer(const trop_matmul *m)
{
    const strip s = {.a = {m->a.data, m->depth, 1},
                     .b = {m->b.data, m->cols, 1},
                     .start = {m->bias, 0, 1},
                     .c = m->c,
                     .c_step = m->cols,
                     .cols = m->cols,
                     .depth = m->depth,
                     .ending = m->activation == TROP_RELU ? RECTIFY : AS_THEY_ARE,
                     .y = m->c};
    int row = 0;
    for (; row + 4 <= m->rows; row += 4)
        dense_tiles(&s, row, 4, TILE_VECTORS);
    for (; row < m->rows; row++) /* One row needs the wider tile to have enough sums under way. */
        dense_tiles(&s, row, 1, SPARSE_VECTORS);
    if (s.ending == AS_THEY_ARE)
        finish(m->activation, m->c, NULL, (size_t)m->rows * m->cols);
}

/* Threads share out whole members if they can, as a member's layers then stay on one core. */
static OWN_REGISTERS void multiply_share(const trop_matmul *m, trop_share share)
{
    enum { ROW_GRAIN = 4 };
    trop_range members = {0, m->members}, rows = {0, m->rows};
    if (share.parts > 1 && m->members % share.parts == 0 && !m->sum_members)
        members = trop_range_of(share, m->members, 1);
    else
        rows = trop_range_of(share, m->rows, ROW_GRAIN);
    for (int member = members.first; member < members.end && rows.first < rows.end; member++)
        multiply_rows(m, member, rows);
}

static void matmul(const trop_matmul *m, trop_share share)
{
    if (share.parts == 1 && is_acting_layer(m))
        run_acting_layer(m);
    else
        multiply_share(m, share);
}

static double burn(int rounds)
{
    enum { SUMS = TILE_ROWS * TILE_VECTORS };
    volatile float opaque = 0.5F;
    vec sums[SUMS], half = (vec){0} + opaque;
    for (int i = 0; i < SUMS; i++)
        sums[i] = half * (float)i;
    for (int round = 0; round < rounds; round++) {
        _Pragma("GCC unroll 32") for (int i = 0; i < SUMS; i++) sums[i] = sums[i] * half + half;
    }
    for (int i = 0; i < SUMS; i++)
        for (int lane = 0; lane < LANES; lane++)
            opaque += sums[i][lane];
    return 2.0 * LANES * SUMS * rounds;
}

#ifndef NARROWER_SET
#define NARROWER_SET NULL
#endif

#define ENTRY(name, ...) [TROP_OP_##name] = BEST_SWEEP(name),
/* NOLINTBEGIN(bugprone-branch-clone): where a set has no tuned sweep, it is the plain one. */
const trop_kernels KERNEL_SET = {
    KERNEL_SET_NAME, KERNEL_SET_DESCRIPTION, matmul, convolve, sum, {TROP_ELEMENT_OPS(ENTRY)}, burn,
    NARROWER_SET};
/* NOLINTEND(bugprone-branch-clone) */
