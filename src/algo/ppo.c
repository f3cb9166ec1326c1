/* Proximal policy optimisation (Schulman et al., arXiv:1707.06347). */
#include "algo/algorithms.h"
#include "algo/on_policy.h"

#define PPO_OPTIONS(X) \
    X(INT, n_epochs, "10", 1, 1e6, "Passes over each rollout") \
    X(INT, batch_size, "64", 1, 1e9, "Steps in a minibatch") \
    X(SCHEDULE, clip_range, "0.2", 0, 1e3, "How far from 1 a probability ratio still earns") \
    X(REAL_OR_NONE, clip_range_vf, "none", 0, 1e9, "How far a value may move from the rollout's") \
    X(CHOICE, clipped_value_loss, "clipped", "clipped|larger", 0, \
      "Use the clipped value's loss, or the larger of that and the plain one") \
    X(REAL_OR_NONE, target_kl, "none", 0, 1e3, \
      "Drop a rollout once the policy has moved 1.5 times this")

enum { CLIPPED_LOSS, LARGER_LOSS };

typedef struct {
    PPO_OPTIONS(TROP_OPTION_FIELD)
} ppo_options;

typedef struct {
    trop_on_policy on_policy;
    ppo_options options;
    trop_tensor divergence; /* Of the last update, if target_kl is set. */
} ppo;

static trop_tensor value_loss(const ppo *m, trop_tape *t, const trop_minibatch *b)
{
    const ppo_options *o = &m->options;
    trop_tensor value = trop_forward(t, &m->on_policy.value, b->obs);
    if (!o->clip_range_vf.is_set)
        return trop_squared_error(t, value, b->target, NULL);
    trop_tensor range = trop_scalar(t, o->clip_range_vf.value);
    trop_tensor held = TROP_APPLY(t, clipped_change, value, b->old_value, .s = range);
    trop_tensor loss = TROP_APPLY(t, squared_error, held, b->target);
    if (o->clipped_value_loss == LARGER_LOSS)
        loss = TROP_APPLY(t, maximum, loss, TROP_APPLY(t, squared_error, value, b->target));
    return trop_mean(t, loss);
}

/* Eqs. 7 and 9: min(ratio A, clip(ratio, 1 - epsilon, 1 + epsilon) A); ratio = pi / pi_old. */
static void improve(trop_on_policy *self, trop_tape *t, const trop_minibatch *b)
{
    ppo *m = (ppo *)self;
    double range = trop_schedule_at(&m->options.clip_range, self->learner.training.progress,
                                    self->optimiser.steps);
    trop_tensor epsilon = trop_scalar(t, range);
    trop_distribution pi = trop_policy_distribution(t, self->learner.policy, b->obs);
    trop_tensor log_prob = trop_log_prob(t, pi, b->action);
    trop_tensor surrogate = trop_mean(
        t, TROP_APPLY(t, clipped_surrogate, log_prob, b->old_log_prob, b->advantage, .s = epsilon));
    trop_on_policy_step(self, t, pi, surrogate, value_loss(m, t, b));

    if (m->options.target_kl.is_set || self->metrics->is_sampling)
        m->divergence = trop_mean(t, TROP_APPLY(t, ratio_divergence, log_prob, b->old_log_prob));
    trop_record(self->metrics, "train/approx_kl", m->divergence);
    trop_record(self->metrics, "train/policy_gradient_loss", trop_scale(t, surrogate, -1));
    trop_record(self->metrics, "train/clip_range", epsilon);
    trop_record(self->metrics, "train/clip_fraction",
                TROP_APPLY(t, ratio_is_clipped, log_prob, b->old_log_prob, .s = epsilon));
}

static trop_status stop_early(trop_on_policy *self)
{
    const ppo *m = (ppo *)self;
    float divergence;
    TROP_TRY(trop_read(self->learner.tape, m->divergence, &divergence));
    if (divergence > 1.5 * m->options.target_kl.value)
        self->learner.due = 0;
    return TROP_OK;
}

#define TROP_OPTIONS_STRUCT ppo_options
static const trop_option_group own_options = TROP_OPTION_GROUP(PPO_OPTIONS);

static trop_status init(trop_learner *learner)
{
    ppo *m = (ppo *)learner;
    const ppo_options *o = &m->options;
    trop_settings_read(learner->settings, &own_options, &m->options);
    trop_on_policy_rule rule = {(int)o->n_epochs, o->batch_size, improve,
                                o->target_kl.is_set ? stop_early : NULL};
    return trop_on_policy_init(&m->on_policy, rule);
}

#define ALL_OPTIONS(X) PPO_OPTIONS(X) TROP_ON_POLICY_OPTIONS(X)

const trop_algorithm trop_ppo = {
    .name = "ppo",
    .summary = "Proximal policy optimisation: any actions, and the quickest when steps are cheap",
    .continuous = TROP_GAUSSIAN,
    .discrete = TROP_CATEGORICAL,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS(TROP_ON_POLICY_DEFAULTS),
    .metrics = TROP_WORDS("train/policy_gradient_loss", "train/approx_kl", "train/clip_fraction",
                          "train/clip_range"),
    .size = sizeof(ppo),
    .init = init,
};
