/* The parts of TD3 that its descendants keep: all but the actor's loss. */
#ifndef TROP_ALGO_TD3_H
#define TROP_ALGO_TD3_H

#include "algo/actor_critic.h"

#define TROP_SMOOTHING_OPTIONS(X) \
    X(REAL, target_policy_noise, "0.2", 0, 100, \
      "Deviation of the noise that smooths a target's action") \
    X(REAL, target_noise_clip, "0.5", 0, 100, "Limit of that noise")

typedef struct {
    TROP_SMOOTHING_OPTIONS(TROP_OPTION_FIELD)
} trop_td3_options;

typedef struct trop_td3_learner trop_td3_learner;

/* From the actor's actions for a batch, and what the first critic says of them. */
typedef trop_tensor trop_actor_loss(const trop_td3_learner *m, trop_tape *t, const trop_batch *b,
                                    trop_tensor action, trop_tensor q);

struct trop_td3_learner {
    trop_actor_critic ac;
    trop_td3_options options;
    trop_network target_actor;
    trop_actor_loss *actor_loss;
};

trop_status trop_td3_learner_init(trop_td3_learner *m, trop_actor_loss *actor_loss);

#endif
