/* Products with very few columns, as at a network's output, where a tile would be mostly empty. */
#ifndef TROP_BACKEND_CPU_THIN_H
#define TROP_BACKEND_CPU_THIN_H

#include "backend/cpu/product.h"

enum { THIN_DEPTH = STRIP_FLOATS / THIN_COLS };

/* The dot products of four rows with one column, vectorised along the depth. */
TROP_INLINE quad four_dots(const float *const rows[4], const float *column, int depth)
{
    vec sums[4] = {{0}};
    int k = 0;
    for (; k + LANES <= depth; k += LANES) {
        UNROLLED
        for (int r = 0; r < 4; r++)
            sums[r] += VEC_AT(rows[r] + k) * VEC_AT(column + k);
    }
    quad parts[4] = {fold(&sums[0]), fold(&sums[1]), fold(&sums[2]), fold(&sums[3])};
    transpose_quads(parts);
    quad dots = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    for (; k < depth; k++)
        dots += column[k] * (quad){rows[0][k], rows[1][k], rows[2][k], rows[3][k]};
    return dots;
}

/* As pack does; but two columns, for two actions, are common enough to deserve shuffles. */
static matrix pull_apart(float *to, matrix columns, int count, int depth)
{
    if (count != 2 || depth % 4)
        return pack(to, depth, columns, count, depth);
    for (ptrdiff_t k = 0; k < depth; k += 4) {
        quad low = QUAD_AT(columns.data + 2 * k), high = QUAD_AT(columns.data + 2 * k + 4);
        QUAD_AT(to + k) = __builtin_shufflevector(low, high, 0, 2, 4, 6);
        QUAD_AT(to + depth + k) = __builtin_shufflevector(low, high, 1, 3, 5, 7);
    }
    return (matrix){to, depth, 1};
}

static void add_dot_products(const product *p)
{
    float packed[STRIP_FLOATS] CACHE_ALIGNED;
    const ptrdiff_t cols = p->cols;
    for (int k = 0; k < p->depth; k += THIN_DEPTH) {
        int depth = TROP_MIN(THIN_DEPTH, p->depth - k);
        matrix columns = transposed(from_cell(p->b, k, 0));
        if (columns.col_step != 1)
            columns = pull_apart(packed, columns, p->cols, depth);
        for (int row = 0; row < p->rows; row += 4) {
            int count = TROP_MIN(4, p->rows - row);
            const float *rows[4];
            UNROLLED
            for (int r = 0; r < 4; r++)
                rows[r] = from_cell(p->a, row + (r < count ? r : 0), k).data;
            for (int col = 0; col < cols; col++) {
                quad dots = four_dots(rows, columns.data + col * columns.row_step, depth);
                UNROLLED
                for (int r = 0; r < 4; r++)
                    if (r < count)
                        p->c[(row + r) * cols + col] += dots[r];
            }
        }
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
        if (part.cols % ROW_COLS == 0)
            sparse_product(&part);
        else
            dense_product(&part);
        for (int col = 0; col < p->cols; col++)
            for (ptrdiff_t r = 0; r < part.cols; r++)
                p->c[(row + r) * p->cols + col] += turned[col * part.cols + r];
    }
}

/* Applies no activation. */
static void thin_product(const product *p)
{
    for (int col = 0; col < p->cols && !p->add; col++) {
        float start = p->bias ? p->bias[col] : 0;
        for (ptrdiff_t row = 0; row < p->rows; row++)
            p->c[row * p->cols + col] = start;
    }
    if (p->a.col_step == 1)
        add_dot_products(p);
    else
        add_turned_product(p);
}

#endif
