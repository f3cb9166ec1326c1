/* Element ops of layer and batch normalisation. The grid is every member's rows, one after another.
 * Statistics belong to a row (layer norm) or to a member's column (batch norm); a gain and a shift
 * always belong to a member's column. */
#ifndef TROP_BACKEND_OPS_NORMS_H
#define TROP_BACKEND_OPS_NORMS_H

#include "backend/ops/element.h"

typedef struct {
    int rows, cols; /* Of one member. */
    int by_row;
} trop_norm_grid;

TROP_INLINE int trop_member_column(trop_norm_grid grid, trop_place at)
{
    return at.row / grid.rows * grid.cols + at.col;
}

TROP_INLINE float trop_statistic(const float *statistics, trop_norm_grid grid, trop_place at)
{
    return grid.by_row ? statistics[at.row] : statistics[trop_member_column(grid, at)];
}

typedef struct {
    float *to;
    const float *from, *mean;
    trop_norm_grid grid;
} trop_centre_args;

TROP_INLINE void trop_centre_at(const trop_centre_args *a, trop_place at)
{
    a->to[at.i] = a->from[at.i] - trop_statistic(a->mean, a->grid, at);
}

/* Turns centred numbers into standard ones, in place, and those into the output. */
typedef struct {
    float *to, *standard;
    const float *precision; /* 1 / deviation */
    const float *gain, *shift;
    trop_norm_grid grid;
    float least; /* Of the output: 0 applies ReLU. */
} trop_rescale_args;

TROP_INLINE void trop_rescale_at(const trop_rescale_args *a, trop_place at)
{
    int column = trop_member_column(a->grid, at);
    float standard = a->standard[at.i] * trop_statistic(a->precision, a->grid, at);
    float output = standard * a->gain[column] + a->shift[column];
    a->standard[at.i] = standard;
    a->to[at.i] = output < a->least ? a->least : output;
}

/* Carries a gradient back through the gain, in place. */
typedef struct {
    float *gradient;
    const float *gain;
    trop_norm_grid grid;
} trop_ungain_args;

TROP_INLINE void trop_ungain_at(const trop_ungain_args *a, trop_place at)
{
    a->gradient[at.i] *= a->gain[trop_member_column(a->grid, at)];
}

/* And on through the standardising, which takes out of it its mean and its part along the standard
 * numbers: Ioffe and Szegedy, arXiv:1502.03167, section 3. */
typedef struct {
    float *to;
    const float *gradient, *standard;
    const float *precision, *mean, *along;
    trop_norm_grid grid;
    int add;
} trop_unstandardise_args;

TROP_INLINE void trop_unstandardise_at(const trop_unstandardise_args *a, trop_place at)
{
    float rest = a->gradient[at.i] - trop_statistic(a->mean, a->grid, at) -
                 a->standard[at.i] * trop_statistic(a->along, a->grid, at);
    trop_put(&a->to[at.i], a->add, rest * trop_statistic(a->precision, a->grid, at));
}

#endif
