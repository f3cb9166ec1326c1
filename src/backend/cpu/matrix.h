/* Views of matrices, and copying a block of one into the order that a kernel reads it in. */
#ifndef TROP_BACKEND_CPU_MATRIX_H
#define TROP_BACKEND_CPU_MATRIX_H

#include "backend/cpu/vector.h"

/* One of the two steps is 1. */
typedef struct {
    const float *data;
    ptrdiff_t row_step, col_step;
} matrix;

TROP_INLINE matrix from_cell(matrix m, int row, int col)
{
    return (matrix){m.data + row * m.row_step + col * m.col_step, m.row_step, m.col_step};
}

TROP_INLINE matrix transposed(matrix m)
{
    return (matrix){m.data, m.col_step, m.row_step};
}

static void pack_rows(float *to, int width, matrix from, int rows, int cols)
{
    for (ptrdiff_t row = 0; row < rows; row++) {
        const float *source = from.data + row * from.row_step;
        int col = 0;
        for (; col + LANES <= cols; col += LANES)
            VEC_AT(to + row * width + col) = VEC_AT(source + col);
        for (; col < cols; col++)
            to[row * width + col] = source[col];
    }
}

static void pack_columns(float *to, ptrdiff_t width, matrix from, int rows, int cols)
{
    int whole_rows = rows / LANES * LANES, whole_cols = cols / LANES * LANES;
    for (int col = 0; col < whole_cols; col += LANES) {
        for (int row = 0; row < whole_rows; row += LANES) {
            vec square[LANES];
            const float *source = from.data + col * from.col_step + row;
            float *target = to + row * width + col;
            UNROLLED
            for (int i = 0; i < LANES; i++, source += from.col_step) {
                SETTLE(source);
                square[i] = VEC_AT(source);
            }
            transpose(square);
            UNROLLED
            for (int i = 0; i < LANES; i++, target += width) {
                SETTLE(target);
                VEC_AT(target) = square[i];
            }
        }
    }
    for (int row = whole_cols < cols ? 0 : whole_rows; row < rows; row++) {
        VECTORISED
        for (int col = row < whole_rows ? whole_cols : 0; col < cols; col++)
            to[row * width + col] = from.data[col * from.col_step + row];
    }
}

/* Two columns, for two actions, are common enough to deserve shuffles. */
static void pack_pairs(float *first, float *second, const float *pairs, int count)
{
    VECTORISED
    for (ptrdiff_t i = 0; i < count; i++) {
        first[i] = pairs[2 * i];
        second[i] = pairs[2 * i + 1];
    }
}

/* Copies a block into `to`, row by row, in rows of `width` of which the first `cols` are set. */
TROP_INLINE matrix pack(float *to, int width, matrix from, int rows, int cols)
{
    if (from.col_step == 1)
        pack_rows(to, width, from, rows, cols);
    else if (rows == 2 && from.col_step == 2)
        pack_pairs(to, to + width, from.data, cols);
    else
        pack_columns(to, width, from, rows, cols);
    return (matrix){to, width, 1};
}

#endif
