/* Element ops that move numbers about, or choose among them. */
#ifndef TROP_BACKEND_OPS_MOVES_H
#define TROP_BACKEND_OPS_MOVES_H

#include <stdbool.h>

#include "backend/ops/element.h"

typedef struct {
    float *to;
    float value;
} trop_fill_args;

TROP_INLINE void trop_fill_at(const trop_fill_args *a, trop_place at)
{
    a->to[at.i] = a->value;
}

/* Copies a block. Steps are from row to row; a from_step of 0 repeats one row. */
typedef struct {
    float *to;
    const float *from;
    int to_step, from_step;
    int add;
} trop_copy_args;

TROP_INLINE void trop_copy_at(const trop_copy_args *a, trop_place at)
{
    trop_put(&a->to[at.row * a->to_step + at.col], a->add, a->from[at.row * a->from_step + at.col]);
}

/* Fills each row with one number, scaled. */
typedef struct {
    float *to;
    const float *from;
    float scale;
    int add;
} trop_spread_args;

TROP_INLINE void trop_spread_at(const trop_spread_args *a, trop_place at)
{
    trop_put(&a->to[at.i], a->add, a->scale * a->from[at.row]);
}

/* Row by row, 1 in the column that a value names and 0 in the others. */
typedef struct {
    float *to;
    const float *from;
    int to_step, from_step;
    float first; /* The value that names column 0. */
} trop_one_hot_args;

TROP_INLINE void trop_one_hot_at(const trop_one_hot_args *a, trop_place at)
{
    a->to[at.row * a->to_step + at.col] =
        a->from[at.row * a->from_step] - a->first == (float)at.col;
}

/* For each row, the column that holds the most; the first, in a tie. */
typedef struct {
    float *index;
    const float *from;
    int choices;
} trop_argmax_args;

TROP_INLINE void trop_argmax_at(const trop_argmax_args *a, trop_place at)
{
    const float *x = a->from + (size_t)at.i * a->choices;
    int best = 0;
    for (int c = 1; c < a->choices; c++)
        best = x[c] > x[best] ? c : best;
    a->index[at.i] = (float)best;
}

/* An index from a file or a message may name nothing. That gives NaN, which stops a run. */
TROP_INLINE bool trop_is_index(float index, int choices)
{
    return index >= 0 && index < (float)choices;
}

/* For each row, the entry in the column that index names. */
typedef struct {
    float *to;
    const float *from;
    const float *index;
    int choices;
} trop_pick_args;

TROP_INLINE void trop_pick_at(const trop_pick_args *a, trop_place at)
{
    float index = a->index[at.i];
    a->to[at.i] = trop_is_index(index, a->choices) ? a->from[at.i * a->choices + (int)index] : NAN;
}

/* The reverse: each row's one number goes to the column that index names, and 0 to the others. */
typedef struct {
    float *to;
    const float *from;
    const float *index;
    int add;
} trop_unpick_args;

TROP_INLINE void trop_unpick_at(const trop_unpick_args *a, trop_place at)
{
    float value = a->from[at.row];
    trop_put(&a->to[at.i], a->add, a->index[at.row] == (float)at.col ? value : 0);
}

/* Each row is the row of `from` that index names. */
typedef struct {
    float *to;
    const float *from;
    const float *index;
    int choices;
    int cols;
} trop_take_args;

TROP_INLINE void trop_take_at(const trop_take_args *a, trop_place at)
{
    float index = a->index[at.row];
    a->to[at.i] = trop_is_index(index, a->choices) ? a->from[(int)index * a->cols + at.col] : NAN;
}

/* The reverse: adds each of `count` rows to the row that index names. The grid is one row, so that
 * a column's sums are made in order. */
typedef struct {
    float *to;
    const float *from;
    const float *index;
    int choices;
    int cols, count;
} trop_untake_args;

TROP_INLINE void trop_untake_at(const trop_untake_args *a, trop_place at)
{
    for (int row = 0; row < a->count; row++)
        if (trop_is_index(a->index[row], a->choices))
            a->to[(int)a->index[row] * a->cols + at.col] += a->from[row * a->cols + at.col];
}

typedef struct {
    float *to;
    const float *from;
    int from_step;
} trop_transpose_args;

TROP_INLINE void trop_transpose_at(const trop_transpose_args *a, trop_place at)
{
    a->to[at.i] = a->from[at.col * a->from_step + at.row];
}

/* (x - mean) * scale, column by column, held within +-limit. */
typedef struct {
    float *to;
    const float *from;
    const float *mean, *scale;
    float limit;
} trop_standardise_args;

TROP_INLINE void trop_standardise_at(const trop_standardise_args *a, trop_place at)
{
    float standard = (a->from[at.i] - a->mean[at.col]) * a->scale[at.col];
    a->to[at.i] = trop_clampf(standard, -a->limit, a->limit);
}

#endif
