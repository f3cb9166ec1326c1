/* What soft actor-critic's descendants keep of it: the actor's step and the temperature. */
#ifndef TROP_ALGO_SAC_H
#define TROP_ALGO_SAC_H

#include "algo/actor_critic.h"

#define TROP_TEMPERATURE_OPTIONS(X) \
    X(AUTO_REAL, ent_coef, "auto", 0, 1e6, \
      "Temperature alpha, the worth of entropy; auto learns it") \
    X(REAL, ent_coef_init, "1", 1e-12, 1e6, "Where a learned temperature starts") \
    X(AUTO_REAL, ent_coef_learning_rate, "auto", 0, 10, "Its step size; auto is learning_rate") \
    X(AUTO_REAL, ent_coef_beta1, "auto", 0, 0.99999, "Its beta1; auto is that of the networks") \
    X(AUTO_REAL, target_entropy, "auto", -1e4, 1e4, "Entropy to hold; auto is -dim(action)")

#define TROP_TARGET_INTERVAL_OPTION(X) \
    X(INT, target_update_interval, "1", 1, 1e9, "Updates between moves of the targets")

#define TROP_SOFT_METRICS \
    "train/critic_loss", "train/actor_loss", "train/entropy", "train/ent_coef", \
        "train/ent_coef_loss"

typedef struct {
    TROP_TEMPERATURE_OPTIONS(TROP_OPTION_FIELD)
    TROP_TARGET_INTERVAL_OPTION(TROP_OPTION_FIELD)
} trop_soft_options;

typedef struct {
    trop_actor_critic ac;
    trop_soft_options options;
    trop_tensor log_alpha; /* NULL if the temperature is fixed. */
    trop_tensor alpha;     /* Of the current pass. */
    trop_optimiser alpha_adam;
} trop_soft_learner;

trop_status trop_soft_learner_init(trop_soft_learner *m, trop_off_policy_rule rule);

/* Q - alpha log pi. It finds the temperature, alpha, for the rest of its pass. */
trop_tensor trop_next_soft_value(trop_soft_learner *m, trop_tape *t, trop_tensor q,
                                 trop_tensor log_prob);

/* One step of the actor, whose distribution for obs is given, and one of the temperature. */
void trop_improve_soft_actor(trop_soft_learner *m, trop_tape *t, trop_distribution policy,
                             trop_observed obs);

#endif
