/* Squashed Gaussians, and bounds on them that apply before the tanh. */
#ifndef TROP_NN_BOUNDED_H
#define TROP_NN_BOUNDED_H

#include "nn/distribution.h"

typedef struct {
    trop_tensor centre, radius;
} trop_interval;

trop_tensor trop_clip_to(trop_tape *t, trop_tensor x, trop_interval bounds);

/* The tanh of a draw from a Gaussian that is truncated to the bounds. It is for targets alone, as
 * its gradients are not those of the draw. */
trop_sample trop_truncated_squashed_gaussian(trop_tape *t, trop_distribution pi,
                                             trop_interval bounds);

/* atanh of actions in [-1, 1], which are first moved just off the ends, where it is infinite. */
trop_tensor trop_unsquash(trop_tape *t, trop_tensor action);

#endif
