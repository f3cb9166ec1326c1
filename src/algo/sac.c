/* Soft actor-critic (Haarnoja et al., arXiv:1812.05905). */
#include "algo/sac.h"

#include "algo/algorithms.h"

trop_tensor trop_next_soft_value(trop_soft_learner *m, trop_tape *t, trop_tensor q,
                                 trop_tensor log_prob)
{
    m->alpha = m->log_alpha ? trop_exp(t, m->log_alpha) : trop_scalar(t, m->options.ent_coef.value);
    return trop_soft_value(t, q, m->alpha, log_prob);
}

/* Eqs. 3 and 5: y = r + discount (min Q'(s', a') - alpha log pi(a'|s')). */
static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    trop_soft_learner *m = (trop_soft_learner *)self;
    const trop_actor_critic *ac = &m->ac;
    trop_sample next =
        trop_squashed_gaussian(t, trop_policy_distribution(t, ac->actor, b->next_obs));
    trop_tensor next_q = trop_min(t, trop_q_values(t, &ac->targets, b->next_obs, next.action));
    trop_tensor next_v = trop_next_soft_value(m, t, next_q, next.log_prob);
    trop_tensor y = trop_td_target(t, b->reward, b->discount, next_v);
    return (trop_td){trop_q_values(t, &ac->critics, b->obs, b->action), y};
}

/* Eq. 5: the critics move to y, and their targets after them. */
static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td td)
{
    trop_soft_learner *m = (trop_soft_learner *)self;
    trop_actor_critic *ac = &m->ac;
    bool moves_targets = trop_is_every(ac, m->options.target_update_interval);
    trop_tensor critic_loss = trop_scale(t, trop_squared_error(t, td.q, td.y, b->weight), 0.5);
    trop_improve_critics(ac, t, critic_loss, moves_targets);
    if (trop_is_every(ac, ac->options.policy_delay))
        trop_improve_soft_actor(m, t, trop_policy_distribution(t, ac->actor, b->obs), b->obs);
}

void trop_improve_soft_actor(trop_soft_learner *m, trop_tape *t, trop_distribution policy,
                             trop_observed obs)
{
    trop_actor_critic *ac = &m->ac;
    trop_tensor alpha = m->alpha;

    /* Eq. 9: raise the soft value of the policy's own actions. */
    trop_sample pi = trop_squashed_gaussian(t, policy);
    trop_tensor pi_q = trop_min(t, trop_q_values(t, &ac->critics, obs, pi.action));
    trop_tensor value = trop_mean(t, trop_soft_value(t, pi_q, alpha, pi.log_prob));
    trop_maximise(t, value, &ac->actor_adam);
    trop_record(ac->metrics, "train/actor_loss", trop_scale(t, value, -1));
    trop_record(ac->metrics, "train/entropy", trop_scale(t, pi.log_prob, -1));
    trop_record(ac->metrics, "train/ent_coef", alpha);
    if (!m->log_alpha)
        return;

    /* Eq. 18: alpha rises while the entropy is under its target. */
    double target_entropy = m->options.target_entropy.value;
    trop_tensor alpha_loss = trop_temperature_loss(t, m->log_alpha, pi.log_prob, target_entropy);
    trop_minimise(t, alpha_loss, &m->alpha_adam);
    trop_record(ac->metrics, "train/ent_coef_loss", alpha_loss);
}

#define OWN_OPTIONS(X) TROP_TEMPERATURE_OPTIONS(X) TROP_TARGET_INTERVAL_OPTION(X)
#define TROP_OPTIONS_STRUCT trop_soft_options
static const trop_option_group own_options = TROP_OPTION_GROUP(OWN_OPTIONS);

trop_status trop_soft_learner_init(trop_soft_learner *m, trop_off_policy_rule rule)
{
    trop_learner *learner = &m->ac.off_policy.learner;
    trop_soft_options *o = &m->options;
    trop_settings_read(learner->settings, &own_options, o);
    if (!o->target_entropy.is_set)
        o->target_entropy.value = -learner->policy->spaces.action.size;
    TROP_TRY(trop_actor_critic_init(&m->ac, rule));
    if (o->ent_coef.is_set)
        return TROP_OK;

    trop_weights *weights = trop_weights_create(&learner->store, "temperature");
    m->log_alpha = trop_weights_add(weights, "log_alpha", (trop_shape){1, 1, 1});
    TROP_TRY(trop_weights_allocate(weights));
    trop_weight_fill(m->log_alpha, (float)log(o->ent_coef_init));
    trop_optimiser_options adam =
        trop_optimiser_options_at(&m->ac.off_policy, o->ent_coef_learning_rate);
    if (o->ent_coef_beta1.is_set)
        adam.beta1 = o->ent_coef_beta1.value;
    return trop_optimiser_init(&m->alpha_adam, &learner->training, "ent_coef", &adam, weights,
                               NULL);
}

static trop_status init(trop_learner *learner)
{
    trop_soft_learner *m = (trop_soft_learner *)learner;
    TROP_TRY(trop_soft_learner_init(m, (trop_off_policy_rule){evaluate, improve}));
    return trop_network_copy(&m->ac.targets, &learner->store, &m->ac.critics);
}

#define SDE_OPTIONS(X) TROP_SDE_OPTIONS(X) TROP_SDE_PERIOD_OPTION(X)
#define ALL_OPTIONS(X) \
    OWN_OPTIONS(X) \
    TROP_TARGET_CRITIC_OPTIONS(X) \
    TROP_ACTOR_CRITIC_OPTIONS(X) \
    SDE_OPTIONS(X) TROP_SEQUENCE_REPLAY_OPTIONS(X) TROP_REPLAY_CREW_OPTIONS(X)

const trop_algorithm trop_sac = {
    .name = "sac",
    .summary = "Soft actor-critic: continuous actions, from few steps",
    .continuous = TROP_SQUASHED_GAUSSIAN,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS("net_arch", "256,256", "learning_starts", "100", "log_std_init", "-3"),
    .metrics = TROP_WORDS(TROP_SOFT_METRICS),
    .size = sizeof(trop_soft_learner),
    .init = init,
};
