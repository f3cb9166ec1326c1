/* What off-policy algorithms with an actor share: critics, their targets, and two optimisers. */
#ifndef TROP_ALGO_ACTOR_CRITIC_H
#define TROP_ALGO_ACTOR_CRITIC_H

#include "algo/off_policy.h"

#define TROP_CRITICS_OPTIONS(X) \
    X(INT, n_critics, "2", 1, 64, "Critics, the least of which is believed") \
    X(INT, policy_delay, "1", 1, 1e6, "Updates of the critics for each of the actor") \
    X(AUTO_REAL, actor_learning_rate, "auto", 0, 10, \
      "Step size of the actor, on learning_rate's schedule; auto is the same")

#define TROP_TAU_OPTION(X) X(REAL, tau, "0.005", 0, 1, "How far the targets move in an update")

/* For those whose critics have targets. */
#define TROP_TARGET_CRITIC_OPTIONS(X) TROP_TAU_OPTION(X) TROP_LAYER_NORM_OPTION(X)

#define TROP_ACTOR_CRITIC_OPTIONS(X) \
    TROP_CRITICS_OPTIONS(X) TROP_CRITIC_OPTION(X) TROP_OFF_POLICY_OPTIONS(X) TROP_NOISE_OPTIONS(X)

/* For those that are made for a dataset, and may go on in an environment. */
#define TROP_OFFLINE_ACTOR_CRITIC_OPTIONS(X) \
    TROP_DATA_OPTIONS(X) \
    TROP_CRITICS_OPTIONS(X) \
    TROP_CRITIC_OPTION(X) \
    TROP_TARGET_CRITIC_OPTIONS(X) \
    TROP_COMMON_OPTIONS(X) \
    TROP_UNIFORM_REPLAY_OPTIONS(X) TROP_WARM_UP_OPTIONS(X) TROP_NOISE_OPTIONS(X)

typedef struct {
    TROP_CRITICS_OPTIONS(TROP_OPTION_FIELD)
    TROP_TAU_OPTION(TROP_OPTION_FIELD)
} trop_critics_options;

typedef struct {
    trop_off_policy off_policy;
    trop_critics_options options;
    trop_policy *actor;
    trop_network critics;
    trop_network targets; /* For the algorithm to copy from the critics, if it has any. */
    trop_optimiser critic_adam, actor_adam;
    trop_metrics *metrics;
} trop_actor_critic;

trop_status trop_actor_critic_init(trop_actor_critic *self, trop_off_policy_rule rule);

/* One step of the critics, which their targets may follow. */
void trop_improve_critics(trop_actor_critic *self, trop_tape *t, trop_tensor loss,
                          bool moves_targets);

/* Whether the update under way is one of every `period`. */
static inline bool trop_is_every(const trop_actor_critic *self, int64_t period)
{
    return self->off_policy.learner.updates % period == 0;
}

#endif
