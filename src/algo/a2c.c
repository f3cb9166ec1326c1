/* Advantage actor-critic: the synchronous form of A3C (Mnih et al., arXiv:1602.01783). */
#include "algo/algorithms.h"
#include "algo/on_policy.h"

/* Section 4: one step along A grad log pi(a|s), as V moves to the return. */
static void improve(trop_on_policy *self, trop_tape *t, const trop_minibatch *b)
{
    trop_distribution pi = trop_policy_distribution(t, self->learner.policy, b->obs);
    trop_tensor log_prob = trop_log_prob(t, pi, b->action);
    trop_tensor objective = trop_mean(t, trop_multiply(t, log_prob, b->advantage));
    trop_tensor value = trop_forward(t, &self->value, b->obs);
    trop_on_policy_step(self, t, pi, objective, trop_squared_error(t, value, b->target, NULL));
    trop_record(self->metrics, "train/policy_loss", trop_scale(t, objective, -1));
}

static trop_status init(trop_learner *learner)
{
    trop_on_policy_rule rule = {.epochs = 1, .improve = improve};
    return trop_on_policy_init((trop_on_policy *)learner, rule);
}

const trop_algorithm trop_a2c = {
    .name = "a2c",
    .summary = "Advantage actor-critic: any actions, with one update on each short rollout",
    .continuous = TROP_GAUSSIAN,
    .discrete = TROP_CATEGORICAL,
    .options = TROP_OPTION_LIST(TROP_ON_POLICY_OPTIONS),
    .defaults = TROP_WORDS(TROP_ON_POLICY_DEFAULTS, "n_steps", "5", "gae_lambda", "1", "optimizer",
                           "rmsprop", "learning_rate", "7e-4", "normalize_advantage", "false"),
    .metrics = TROP_WORDS("train/policy_loss"),
    .size = sizeof(trop_on_policy),
    .init = init,
};
