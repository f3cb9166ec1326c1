/* Distributions over actions, with a row for each observation. */
#ifndef TROP_NN_DISTRIBUTION_H
#define TROP_NN_DISTRIBUTION_H

#include "grad/ops.h"

/* Categorical if log_probs is set, else a Gaussian with independent entries. */
typedef struct {
    trop_tensor log_probs;
    trop_tensor mean, log_std;

    /* Set if the Gaussian's noise is a function of the state (gSDE: Raffin et al.,
     * arXiv:2005.05719): features (weight_std * weight_noise). */
    trop_tensor features, weight_std;
    /* Standard normal, with a member for each row. NULL draws one for all rows. */
    trop_tensor weight_noise;
} trop_distribution;

typedef struct {
    trop_tensor action;
    trop_tensor log_prob;
} trop_sample;

trop_distribution trop_categorical(trop_tape *t, trop_tensor logits);
/* log_std may be one row. */
trop_distribution trop_gaussian(trop_tape *t, trop_tensor mean, trop_tensor log_std);
/* log_std is [1, features, actions]. */
trop_distribution trop_state_dependent_gaussian(trop_tape *t, trop_tensor mean,
                                                trop_tensor features, trop_tensor log_std);

/* A categorical action is the number of its choice. */
trop_tensor trop_draw(trop_tape *t, trop_distribution pi);
trop_tensor trop_log_prob(trop_tape *t, trop_distribution pi, trop_tensor action);
trop_tensor trop_entropy(trop_tape *t, trop_distribution pi);

/* The tanh of a draw from a Gaussian, through which gradients reach its mean and deviation. */
trop_sample trop_squashed_gaussian(trop_tape *t, trop_distribution pi);
/* The same, for given standard noise. */
trop_sample trop_squash(trop_tape *t, trop_distribution pi, trop_tensor noise);

#endif
