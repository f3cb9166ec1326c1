/* A policy at play. For each episode under way it has a memory: a row of floats with room for a
 * percept, and then its state: a recurrent cell's, or a hierarchy's turns. A row of zeros starts an
 * episode. */
#ifndef TROP_RL_DECIDE_H
#define TROP_RL_DECIDE_H

#include "rl/policy.h"

/* The last step of making a policy. */
trop_status trop_prepare_to_decide(trop_policy *policy);

static inline int trop_state_size_of(const trop_policy *policy)
{
    return policy->state_size;
}

static inline size_t trop_memory_size(const trop_policy *policy)
{
    return (size_t)policy->senses.size + trop_state_size_of(policy);
}

/* Whether anything in a memory lasts from step to step. */
static inline bool trop_remembers(const trop_policy *policy)
{
    return policy->senses.size != policy->senses.percept.frame_size || policy->hierarchy;
}

/* Puts an observation into each memory. Until that is advanced, this may be done again. */
void trop_show(const trop_policy *policy, const float *observations, size_t count, float *memories);

/* What networks read. Once the policy has, trop_read_states gives its next states. */
trop_observed trop_recall(trop_tape *t, const trop_policy *policy, const float *memories, int count,
                          trop_encodings *encodings);
trop_status trop_read_states(trop_tape *t, const trop_encodings *encodings, float *states);

/* Moves one memory on, past an action in the policy's units. */
void trop_advance(const trop_policy *policy, float *memory, const float *action,
                  const float *next_state);

/* Tells a memory that has been advanced of the action, in the environment's units, that was taken
 * in place of the policy's own. */
void trop_remember_action(const trop_policy *policy, float *memory, const float *env_action);

/* The best actions, in the environment's units, for `count` raw observations. Their memories are
 * advanced; with NULL, each observation is the first of an episode. */
trop_status trop_policy_decide(trop_policy *policy, const float *observations, size_t count,
                               float *memories, float *env_actions);

#endif
