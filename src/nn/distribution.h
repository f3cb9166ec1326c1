/* Distributions over actions, with a row for each observation. */
#ifndef TROP_NN_DISTRIBUTION_H
#define TROP_NN_DISTRIBUTION_H

#include "base/space.h"
#include "grad/ops.h"

/* An action has continuous entries, and then discrete ones. A network has `choices` outputs for
 * each of the latter; where an entry has fewer, a mask hides the rest. */
typedef struct {
    const trop_space *space;
    int continuous, discrete;
    int choices;
    bool is_padded;
} trop_action_shape;

trop_action_shape trop_action_shape_of(const trop_space *space, int continuous);

/* With its discrete entries one-hot. */
static inline int trop_action_width(const trop_action_shape *shape)
{
    return shape->continuous + shape->discrete * shape->choices;
}

/* Of independent entries: Gaussian ones if mean is set, then categorical ones if log_probs is. */
typedef struct {
    trop_tensor log_probs; /* With a row for each discrete entry of each action. */
    int discrete;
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

/* Scores of which those that the mask, if not NULL, forbids are as good as minus infinity. */
trop_tensor trop_masked(trop_tape *t, trop_tensor scores, trop_tensor mask);
/* For each row, and each of its `entries` equal runs, the choice with the highest score. */
trop_tensor trop_best_choices(trop_tape *t, trop_tensor scores, int entries);

/* Each row of logits has `entries` equal runs, each of which is one categorical entry. */
trop_distribution trop_categorical(trop_tape *t, trop_tensor logits, int entries);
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
