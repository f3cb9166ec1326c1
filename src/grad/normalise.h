/* Layer and batch normalisation, as two steps: finding the statistics, then using them. */
#ifndef TROP_GRAD_NORMALISE_H
#define TROP_GRAD_NORMALISE_H

#include "grad/ops.h"

/* No gradient passes through these tensors; trop_normalise accounts for how they depend on x. */
typedef struct {
    trop_tensor x;
    trop_tensor mean, variance; /* [members, rows, 1] or [members, 1, cols] */
    trop_tensor centred;
    bool by_row;
    bool are_given; /* So they do not depend on x. */
} trop_statistics;

trop_statistics trop_row_statistics(trop_tape *t, trop_tensor x);
trop_statistics trop_column_statistics(trop_tape *t, trop_tensor x);
/* Such as the running averages of a batch norm. */
trop_statistics trop_given_statistics(trop_tape *t, trop_tensor x, trop_tensor mean,
                                      trop_tensor variance);

/* activation(gain (x - mean) / sqrt(variance + epsilon) + shift), where gain and shift are
 * [members, 1, cols]. It uses up `centred`. */
trop_tensor trop_normalise(trop_tape *t, trop_statistics statistics, float epsilon,
                           trop_tensor gain, trop_tensor shift, trop_activation activation);

#endif
