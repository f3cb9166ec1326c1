/* A learner's running statistics: of observations, which the policy holds, and of the discounted
 * return, by whose deviation rewards are divided. Only steps count. */
#ifndef TROP_RL_NORMALISERS_H
#define TROP_RL_NORMALISERS_H

#include "data/chunk.h"
#include "rl/policy.h"

/* Hindsight shows achieved goals in the place of desired ones, `per_real` for each real one. So
 * must the statistics, or a desired goal that never varies would scale them without limit. */
typedef struct {
    size_t achieved_at, desired_at, bytes;
    int64_t per_real;
} trop_relabelled;

typedef struct {
    trop_moments *observations, *returns; /* Each is NULL if it is off. */
    double *running_returns;              /* For each stream. */
    double gamma;
    float reward_limit;
    float *observation;
    trop_relabelled relabelled; /* Zero without hindsight. */
} trop_normalisers;

trop_status trop_normalisers_init(trop_normalisers *normalisers, trop_store *store,
                                  const trop_policy *policy, int streams, double gamma,
                                  double reward_limit);

void trop_normalisers_observe(trop_normalisers *normalisers, const trop_chunk *chunk);
void trop_normalise_rewards(const trop_normalisers *normalisers, float *rewards, int count);

#endif
