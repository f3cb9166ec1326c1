/* Soft actor-critic (Haarnoja et al., arXiv:1812.05905). */
#include "algo/actor_critic.h"
#include "algo/algorithms.h"

#define SAC_OPTIONS(X) \
    X(AUTO_REAL, ent_coef, "auto", 0, 1e6, \
      "Temperature alpha, the worth of entropy; auto learns it") \
    X(REAL, ent_coef_init, "1", 1e-12, 1e6, "Where a learned temperature starts") \
    X(AUTO_REAL, ent_coef_learning_rate, "auto", 0, 10, "Its step size; auto is learning_rate") \
    X(AUTO_REAL, ent_coef_beta1, "auto", 0, 0.99999, "Its beta1; auto is that of the networks") \
    X(AUTO_REAL, target_entropy, "auto", -1e4, 1e4, "Entropy to hold; auto is -dim(action)") \
    X(INT, target_update_interval, "1", 1, 1e9, "Updates between moves of the targets")

typedef struct {
    SAC_OPTIONS(TROP_OPTION_FIELD)
} sac_options;

typedef struct {
    trop_actor_critic ac;
    sac_options options;
    trop_tensor log_alpha; /* NULL if the temperature is fixed. */
    trop_optimiser alpha_adam;
} sac;

static trop_tensor temperature(const sac *m, trop_tape *t)
{
    return m->log_alpha ? trop_exp(t, m->log_alpha) : trop_scalar(t, m->options.ent_coef.value);
}

/* Eqs. 3 and 5: y = r + discount (min Q'(s', a') - alpha log pi(a'|s')). */
static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    const sac *m = (sac *)self;
    const trop_actor_critic *ac = &m->ac;
    trop_sample next =
        trop_squashed_gaussian(t, trop_policy_distribution(t, ac->actor, b->next_obs));
    trop_tensor next_q = trop_min(t, trop_q_values(t, &ac->targets, b->next_obs, next.action));
    trop_tensor next_v = trop_soft_value(t, next_q, temperature(m, t), next.log_prob);
    trop_tensor y = trop_td_target(t, b->reward, b->discount, next_v);
    return (trop_td){trop_q_values(t, &ac->critics, b->obs, b->action), y};
}

static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td td)
{
    sac *m = (sac *)self;
    trop_actor_critic *ac = &m->ac;
    const sac_options *o = &m->options;

    /* Eq. 5: both critics move to y, and their targets after them. */
    trop_tensor critic_loss = trop_scale(t, trop_squared_error(t, td.q, td.y, b->weight), 0.5);
    trop_weights *targets =
        trop_is_every(ac, o->target_update_interval) ? ac->targets.weights : NULL;
    trop_minimise_and_track(t, critic_loss, &ac->critic_adam, targets, ac->options.tau);
    trop_record(ac->metrics, "train/critic_loss", critic_loss);
    if (!trop_is_every(ac, ac->options.policy_delay))
        return;

    /* Eq. 9: raise the soft value of the policy's own actions. */
    trop_tensor alpha = temperature(m, t);
    trop_sample pi = trop_squashed_gaussian(t, trop_policy_distribution(t, ac->actor, b->obs));
    trop_tensor pi_q = trop_min(t, trop_q_values(t, &ac->critics, b->obs, pi.action));
    trop_tensor value = trop_mean(t, trop_soft_value(t, pi_q, alpha, pi.log_prob));
    trop_maximise(t, value, &ac->actor_adam);
    trop_record(ac->metrics, "train/actor_loss", trop_scale(t, value, -1));
    trop_record(ac->metrics, "train/entropy", trop_scale(t, pi.log_prob, -1));
    trop_record(ac->metrics, "train/ent_coef", alpha);
    if (!m->log_alpha)
        return;

    /* Eq. 18: alpha rises while the entropy is under its target. */
    trop_tensor alpha_loss =
        trop_temperature_loss(t, m->log_alpha, pi.log_prob, o->target_entropy.value);
    trop_minimise(t, alpha_loss, &m->alpha_adam);
    trop_record(ac->metrics, "train/ent_coef_loss", alpha_loss);
}

#define TROP_OPTIONS_STRUCT sac_options
static const trop_option_group own_options = TROP_OPTION_GROUP(SAC_OPTIONS);

static trop_status init(trop_learner *learner)
{
    sac *m = (sac *)learner;
    sac_options *o = &m->options;
    trop_settings_read(learner->settings, &own_options, o);
    if (!o->target_entropy.is_set)
        o->target_entropy.value = -learner->policy->spaces.action.size;
    TROP_TRY(trop_actor_critic_init(&m->ac, (trop_off_policy_rule){evaluate, improve}));
    if (o->ent_coef.is_set)
        return TROP_OK;

    trop_weights *weights = trop_weights_create(&learner->store, "temperature");
    m->log_alpha = trop_weights_add(weights, "log_alpha", (trop_shape){1, 1, 1});
    TROP_TRY(trop_weights_allocate(weights));
    trop_weight_set(m->log_alpha, &(float){(float)log(o->ent_coef_init)});
    trop_optimiser_options adam =
        trop_optimiser_options_at(&m->ac.off_policy, o->ent_coef_learning_rate);
    if (o->ent_coef_beta1.is_set)
        adam.beta1 = o->ent_coef_beta1.value;
    return trop_optimiser_init(&m->alpha_adam, &learner->training, "ent_coef", &adam, weights,
                               NULL);
}

#define ALL_OPTIONS(X) \
    SAC_OPTIONS(X) TROP_ACTOR_CRITIC_OPTIONS(X) TROP_SDE_OPTIONS(X) TROP_SDE_PERIOD_OPTION(X)

const trop_algorithm trop_sac = {
    .name = "sac",
    .summary = "Soft actor-critic: continuous actions, from few steps",
    .continuous = TROP_SQUASHED_GAUSSIAN,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS("net_arch", "256,256", "learning_starts", "100", "log_std_init", "-3"),
    .metrics = TROP_WORDS("train/critic_loss", "train/actor_loss", "train/entropy",
                          "train/ent_coef", "train/ent_coef_loss"),
    .size = sizeof(sac),
    .init = init,
};
