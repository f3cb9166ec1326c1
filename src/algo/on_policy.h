/* What on-policy algorithms share: a value network, advantages, and epochs of minibatches over the
 * latest rollout. */
#ifndef TROP_ALGO_ON_POLICY_H
#define TROP_ALGO_ON_POLICY_H

#include "algo/learner.h"
#include "data/rollout.h"
#include "rl/losses.h"

#define TROP_ROLLOUT_OPTIONS(X) \
    X(INT, n_steps, "2048", 1, 1e8, "Steps of every environment in a rollout") \
    X(INT, rollout_episodes, "0", 0, 1e9, \
      "End a rollout sooner, once this many episodes have; 0 never") \
    X(CHOICE, returns, "gae", "gae|monte_carlo", 0, "How returns and advantages are estimated") \
    X(REAL, gae_lambda, "0.95", 0, 1, "GAE's trade of bias, at 0, for variance, at 1") \
    X(BOOL, normalize_returns, "false", 0, 0, "Standardise each rollout's returns") \
    X(BOOL, normalize_advantage, "true", 0, 0, "Standardise each minibatch's advantages") \
    X(REAL, ent_coef, "0", 0, 1e3, "Weight of the entropy bonus") \
    X(REAL, vf_coef, "0.5", 0, 1e3, "Weight of the value loss")

#define TROP_SEQUENCE_OPTION(X) \
    X(INT, sequence_length, "32", 1, 1e5, "Steps through which a memory's gradient flows back")

#define TROP_FEATURE_OPTIONS(X) TROP_MEMORY_OPTIONS(X) TROP_SEQUENCE_OPTION(X) TROP_MASK_OPTION(X)
#define TROP_GAUSSIAN_OPTIONS(X) \
    TROP_SDE_OPTIONS(X) TROP_LEARN_STD_OPTION(X) TROP_SDE_PERIOD_OPTION(X)
#define TROP_ON_POLICY_OPTIONS(X) \
    TROP_ROLLOUT_OPTIONS(X) \
    TROP_CRITIC_OPTION(X) TROP_COMMON_OPTIONS(X) TROP_GAUSSIAN_OPTIONS(X) TROP_FEATURE_OPTIONS(X)

#define TROP_ON_POLICY_DEFAULTS \
    "activation", "tanh", "ortho_init", "true", "max_grad_norm", "0.5", "optimizer_eps", "1e-5"

typedef struct {
    TROP_ROLLOUT_OPTIONS(TROP_OPTION_FIELD)
    TROP_SEQUENCE_OPTION(TROP_OPTION_FIELD)
} trop_on_policy_options;

typedef struct {
    trop_observed obs;
    trop_tensor action;
    trop_tensor old_log_prob, old_value; /* From when the rollout was made. */
    trop_tensor advantage, target;       /* The target is the return that V should predict. */
} trop_minibatch;

typedef struct trop_on_policy trop_on_policy;

typedef struct {
    int epochs;
    int64_t batch_size; /* 0 is the whole rollout. */
    void (*improve)(trop_on_policy *self, trop_tape *t, const trop_minibatch *batch);
    /* NULL, or called after each update's pass; it may end the round by clearing learner.due. */
    trop_status (*review)(trop_on_policy *self);
} trop_on_policy_rule;

struct trop_on_policy {
    trop_learner learner;
    trop_on_policy_options options;
    trop_on_policy_rule rule;
    trop_network value;
    trop_optimiser optimiser;
    trop_metrics *metrics;
    trop_rollout rollout;
    trop_encodings encodings;
};

trop_status trop_on_policy_init(trop_on_policy *self, trop_on_policy_rule rule);

/* One step on -objective + vf_coef value_loss - ent_coef entropy(pi). */
void trop_on_policy_step(trop_on_policy *self, trop_tape *t, trop_distribution pi,
                         trop_tensor objective, trop_tensor value_loss);

#endif
