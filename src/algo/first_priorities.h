/* TD errors for steps that are new, so that they enter a prioritised replay at their worth. */
#ifndef TROP_ALGO_FIRST_PRIORITIES_H
#define TROP_ALGO_FIRST_PRIORITIES_H

#include "algo/off_policy.h"

/* Gives the errors of the chunk that was last added to the learner's replay, laid out as its rows.
 * Near the chunk's end, a return has fewer than n_steps. */
trop_status trop_judge_newest(trop_off_policy *self, const trop_chunk *chunk, float *errors);

/* For an Ape-X actor, whose learner holds copies of the real one's weights, and never updates. */
trop_status trop_judge_for_another(trop_learner *learner, const trop_chunk *chunk, float *errors);

#endif
