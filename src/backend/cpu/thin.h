/* Products with very few columns, as at a network's output, where a tile would be mostly empty. */
#ifndef TROP_BACKEND_CPU_THIN_H
#define TROP_BACKEND_CPU_THIN_H

#include "backend/cpu/product.h"

enum { THIN_DEPTH = STRIP_FLOATS / THIN_COLS };

/* Four dot products at once, vectorised along the depth, for a tile of 4 / cols rows. */
TROP_INLINE quad four_dots(const float *const rows[4], const float *const columns[4],
                           const int cols, int depth)
{
    vec sums[4] = {{0}};
    ptrdiff_t k = 0;
    _Pragma("GCC unroll 4") for (; k + LANES <= depth; k += LANES)
    {
        UNROLLED
        for (int i = 0; i < 4; i++)
            sums[i] += VEC_AT(rows[i / cols] + k) * VEC_AT(columns[i % cols] + k);
    }
    quad dots = four_totals(sums);
    for (; k < depth; k++) {
        quad left = {0}, right = {0};
        UNROLLED
        for (int i = 0; i < 4; i++) {
            left[i] = rows[i / cols][k];
            right[i] = columns[i % cols][k];
        }
        dots += left * right;
    }
    return dots;
}

/* Each tile is a run of four places of c. One that overhangs repeats the last row or column. */
TROP_INLINE void add_dot_tiles(const product p, matrix b, const int tile_cols)
{
    const int tile_rows = 4 / tile_cols, cols = tile_cols < 4 ? tile_cols : p.cols;
    for (int col = 0; col < cols; col += tile_cols) {
        const float *rows[4], *columns[4];
        UNROLLED
        for (int i = 0; i < tile_cols; i++)
            columns[i] = b.data + TROP_MIN(col + i, cols - 1) * b.row_step;
        for (int row = 0; row < p.rows; row += tile_rows) {
            UNROLLED
            for (int i = 0; i < tile_rows; i++)
                rows[i] = p.a.data + TROP_MIN(row + i, p.rows - 1) * p.a.row_step;
            quad dots = four_dots(rows, columns, tile_cols, p.depth);
            float *c = p.c + (ptrdiff_t)row * cols + col;
            int count = tile_cols < 4 ? (p.rows - row) * cols : cols - col;
            if (count >= 4)
                QUAD_AT(c) += dots;
            else
                for (int i = 0; i < count; i++)
                    c[i] += dots[i];
        }
    }
}

static void add_dot_products(const product *p)
{
    float packed[STRIP_FLOATS] CACHE_ALIGNED;
    for (int k = 0; k < p->depth; k += THIN_DEPTH) {
        product part = {.a = from_cell(p->a, 0, k),
                        .c = p->c,
                        .rows = p->rows,
                        .cols = p->cols,
                        .depth = TROP_MIN(THIN_DEPTH, p->depth - k)};
        matrix columns = transposed(from_cell(p->b, k, 0));
        if (columns.col_step != 1)
            columns = pack(packed, part.depth, columns, p->cols, part.depth);
        if (p->cols == 1)
            add_dot_tiles(part, columns, 1);
        else if (p->cols == 2)
            add_dot_tiles(part, columns, 2);
        else
            add_dot_tiles(part, columns, 4);
    }
}

/* When a is stored transposed, the transpose of the product is a wide one. */
static void add_turned_product(const product *p)
{
    float turned[STRIP_FLOATS] CACHE_ALIGNED;
    for (int row = 0; row < p->rows; row += THIN_DEPTH) {
        product part = {.a = transposed(p->b),
                        .b = transposed(from_cell(p->a, row, 0)),
                        .c = turned,
                        .rows = p->cols,
                        .cols = TROP_MIN(THIN_DEPTH, p->rows - row),
                        .depth = p->depth};
        if (SPARSE_COLS > TILE_COLS && part.cols % SPARSE_COLS == 0)
            sparse_product(&part);
        else
            dense_product(&part);
        for (int col = 0; col < p->cols; col++)
            for (ptrdiff_t r = 0; r < part.cols; r++)
                p->c[(row + r) * p->cols + col] += turned[col * part.cols + r];
    }
}

TROP_INLINE void start_from_bias(const product *p, const int cols)
{
    float start[THIN_COLS], *c = p->c;
    for (int col = 0; col < cols; col++)
        start[col] = p->bias ? p->bias[col] : 0;
    for (ptrdiff_t row = 0; row < p->rows; row++)
        for (int col = 0; col < cols; col++)
            c[row * cols + col] = start[col];
}

/* Applies no activation. */
static void thin_product(const product *p)
{
    if (!p->add && p->cols == 1)
        start_from_bias(p, 1);
    else if (!p->add && p->cols == 2)
        start_from_bias(p, 2);
    else if (!p->add)
        start_from_bias(p, p->cols);
    if (p->a.col_step == 1)
        add_dot_products(p);
    else
        add_turned_product(p);
}

#endif
