/* CrossQ (Bhatt et al., arXiv:1902.05605): soft actor-critic with batch renormalisation in place of
 * target networks. */
#include "algo/algorithms.h"
#include "algo/sac.h"

#define CROSSQ_OPTIONS(X) \
    X(INT, renorm_warmup_steps, "100000", 0, 1e15, \
      "Updates of a network before its batch norm renormalises")

typedef struct {
    CROSSQ_OPTIONS(TROP_OPTION_FIELD)
} crossq_options;

typedef struct {
    trop_soft_learner soft;
    crossq_options options;
} crossq;

static trop_observed in_training(const crossq *m, trop_observed obs,
                                 const trop_optimiser *optimiser)
{
    bool is_warm = optimiser->steps >= m->options.renorm_warmup_steps;
    obs.batch_mode = is_warm ? TROP_RENORMALISED : TROP_BATCH_STATISTICS;
    return obs;
}

/* Figure 2: (s, a) and (s', a') go through the critics as one batch, so that they share its
 * statistics. */
static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    crossq *m = (crossq *)self;
    const trop_actor_critic *ac = &m->soft.ac;
    trop_sample next =
        trop_squashed_gaussian(t, trop_policy_distribution(t, ac->actor, b->next_obs));
    trop_observed both = trop_observed_stack(t, b->obs, b->next_obs);
    if (b->is_for_update)
        both = in_training(m, both, &ac->critic_adam);
    trop_tensor q = trop_q_values(t, &ac->critics, both, trop_stack(t, b->action, next.action));

    int rows = b->action->shape.rows;
    trop_tensor next_q = trop_min(t, trop_rows(t, q, rows, rows));
    trop_tensor next_v = trop_next_soft_value(&m->soft, t, next_q, next.log_prob);
    trop_tensor y = trop_td_target(t, b->reward, b->discount, next_v);
    return (trop_td){trop_rows(t, q, 0, rows), y};
}

static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td td)
{
    crossq *m = (crossq *)self;
    trop_actor_critic *ac = &m->soft.ac;
    trop_tensor critic_loss = trop_scale(t, trop_squared_error(t, td.q, td.y, b->weight), 0.5);
    trop_improve_critics(ac, t, critic_loss, false);
    if (!trop_is_every(ac, ac->options.policy_delay))
        return;
    trop_observed obs = in_training(m, b->obs, &ac->actor_adam);
    trop_improve_soft_actor(&m->soft, t, trop_policy_distribution(t, ac->actor, obs), b->obs);
}

#define TROP_OPTIONS_STRUCT crossq_options
static const trop_option_group own_options = TROP_OPTION_GROUP(CROSSQ_OPTIONS);

static trop_status init(trop_learner *learner)
{
    crossq *m = (crossq *)learner;
    trop_settings_read(learner->settings, &own_options, &m->options);
    return trop_soft_learner_init(&m->soft, (trop_off_policy_rule){evaluate, improve});
}

#define ALL_OPTIONS(X) \
    CROSSQ_OPTIONS(X) \
    TROP_BATCH_NORM_OPTION(X) TROP_TEMPERATURE_OPTIONS(X) TROP_ACTOR_CRITIC_OPTIONS(X)

const trop_algorithm trop_crossq = {
    .name = "crossq",
    .summary = "CrossQ: sac with batch norm and no targets, which needs fewer steps still",
    .continuous = TROP_SQUASHED_GAUSSIAN,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS("net_arch", "256,256", "critic_arch", "1024,1024", "batch_norm", "true",
                           "learning_rate", "1e-3", "beta1", "0.5", "policy_delay", "3",
                           "learning_starts", "100"),
    .metrics = TROP_WORDS(TROP_SOFT_METRICS),
    .size = sizeof(crossq),
    .init = init,
};
