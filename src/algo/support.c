/* Support-constrained learning. It clones the behaviour as a squashed Gaussian and freezes that.
 * Then it trains an actor and critics, whose targets value no action further than so many
 * deviations from the behaviour's mean. All bounds apply before the tanh. */
#include "algo/algorithms.h"
#include "algo/batches.h"
#include "algo/sac.h"

#define SUPPORT_OPTIONS(X) \
    X(AUTO_REAL, behaviour_fraction, "auto", 0, 1, \
      "Share of the run that clones the behaviour; auto is 0.1, or 0 with init_from") \
    X(REAL, sarsa_fraction, "0", 0, 1, \
      "Share of the run after that in which the critics learn to value the behaviour itself") \
    X(CHOICE, target_action, "clipped", "clipped|truncated", 0, \
      "Clip the target actor's, or draw from the truncated actor and add its entropy, as sac " \
      "does")

enum { CLIPPED, TRUNCATED };
enum { CLONING, SARSA, IMPROVING };

typedef struct {
    SUPPORT_OPTIONS(TROP_OPTION_FIELD)
} support_options;

typedef struct {
    trop_soft_learner soft;    /* Its temperature is for truncated draws, */
    trop_network target_actor; /* and this for clipped ones. */
    support_options options;
    trop_optimiser behaviour_adam;
    int64_t stage; /* It never goes back, even if the run is drawn out. */
} support;

static trop_tensor least_target(const support *m, trop_tape *t, trop_observed obs,
                                trop_tensor action)
{
    return trop_min(t, trop_q_values(t, &m->soft.ac.targets, obs, action));
}

/* min Q'(s', tanh clip(mu'(s'), mu_b(s') +- k sigma_b(s'))), or its soft counterpart. */
static trop_tensor bounded_value(support *m, trop_tape *t, trop_observed next_obs)
{
    const trop_policy *actor = m->soft.ac.actor;
    trop_interval bounds = trop_support_of(t, actor, next_obs);
    if (m->options.target_action == CLIPPED) {
        trop_tensor held = trop_clip_to(t, trop_forward(t, &m->target_actor, next_obs), bounds);
        return least_target(m, t, next_obs, trop_tanh(t, held));
    }
    trop_distribution pi = trop_policy_distribution(t, actor, next_obs);
    trop_sample next = trop_truncated_squashed_gaussian(t, pi, bounds);
    trop_tensor next_q = least_target(m, t, next_obs, next.action);
    return trop_next_soft_value(&m->soft, t, next_q, next.log_prob);
}

/* min Q'(s', a') for the logged a'. Where the log stops before that, the behaviour's stands in. */
static trop_tensor logged_value(support *m, trop_tape *t, trop_observed next_obs)
{
    trop_tensor usual = trop_tanh(t, trop_behaviour_of(t, m->soft.ac.actor, next_obs).mean);
    return least_target(m, t, next_obs, trop_next_actions(&m->soft.ac.off_policy, t, usual));
}

static int64_t stage_at(const support *m, double progress)
{
    double cloning = m->options.behaviour_fraction.value, sarsa = m->options.sarsa_fraction;
    if (cloning > 0 && progress <= cloning)
        return CLONING;
    return sarsa > 0 && progress <= cloning + sarsa ? SARSA : IMPROVING;
}

static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    support *m = (support *)self;
    if (b->is_for_update)
        m->stage = TROP_MAX(m->stage, stage_at(m, self->learner.training.progress));
    int64_t stage = b->is_for_update ? m->stage : IMPROVING;
    if (stage == CLONING)
        return (trop_td){0};
    trop_tensor next_v =
        stage == SARSA ? logged_value(m, t, b->next_obs) : bounded_value(m, t, b->next_obs);
    trop_tensor y = trop_td_target(t, b->reward, b->discount, next_v);
    return (trop_td){trop_q_values(t, &m->soft.ac.critics, b->obs, b->action), y};
}

/* Raises the likelihood of atanh a. */
static void clone_behaviour(support *m, trop_tape *t, const trop_batch *b)
{
    trop_distribution behaviour = trop_behaviour_of(t, m->soft.ac.actor, b->obs);
    trop_tensor log_prob = trop_log_prob(t, behaviour, trop_unsquash(t, b->action));
    trop_tensor loss = trop_scale(t, trop_mean(t, log_prob), -1);
    trop_minimise(t, loss, &m->behaviour_adam);
    trop_record(m->soft.ac.metrics, "train/behaviour_loss", loss);
}

/* Lowers -min Q(s, tanh mu(s)), in which nothing is clipped. */
static void improve_plain_actor(support *m, trop_tape *t, trop_observed obs)
{
    trop_actor_critic *ac = &m->soft.ac;
    trop_tensor action = trop_tanh(t, trop_forward(t, &ac->actor->network, obs));
    trop_tensor q = trop_min(t, trop_q_values(t, &ac->critics, obs, action));
    trop_tensor loss = trop_scale(t, trop_mean(t, q), -1);
    trop_minimise_and_track(t, loss, &ac->actor_adam, m->target_actor.weights, ac->options.tau);
    trop_record(ac->metrics, "train/actor_loss", loss);
}

static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td td)
{
    support *m = (support *)self;
    trop_actor_critic *ac = &m->soft.ac;
    if (m->stage == CLONING) {
        clone_behaviour(m, t, b);
        return;
    }
    trop_improve_critics(ac, t, trop_squared_error(t, td.q, td.y, b->weight), true);
    if (m->stage == SARSA || !trop_is_every(ac, ac->options.policy_delay))
        return;
    if (m->options.target_action == CLIPPED)
        improve_plain_actor(m, t, b->obs);
    else
        trop_improve_soft_actor(&m->soft, t, trop_policy_distribution(t, ac->actor, b->obs),
                                b->obs);
}

#define TROP_OPTIONS_STRUCT support_options
static const trop_option_group own_options = TROP_OPTION_GROUP(SUPPORT_OPTIONS);

static trop_policy_kind continuous_kind(const trop_settings *settings, const trop_spaces *spaces)
{
    support_options options;
    (void)spaces;
    trop_settings_read(settings, &own_options, &options);
    return options.target_action == CLIPPED ? TROP_DETERMINISTIC : TROP_SQUASHED_GAUSSIAN;
}

static trop_status read_options(support *m, const trop_learner *learner)
{
    support_options *o = &m->options;
    trop_settings_read(learner->settings, &own_options, o);
    if (!o->behaviour_fraction.is_set)
        o->behaviour_fraction.value = trop_is_inherited(learner->settings) ? 0 : 0.1;
    if (learner->policy->options.support_width == 0)
        return trop_fail(TROP_BAD_INPUT, "support_width is 0, but support needs more, such as 2; "
                                         "it can start only from one of its own runs");
    if (o->behaviour_fraction.value + o->sarsa_fraction >= 1)
        return trop_fail(TROP_BAD_INPUT,
                         "behaviour_fraction and sarsa_fraction add up to the whole "
                         "run, which leaves none for the actor; lower them");
    return TROP_OK;
}

static trop_status init(trop_learner *learner)
{
    support *m = (support *)learner;
    trop_actor_critic *ac = &m->soft.ac;
    const trop_off_policy_rule rule = {evaluate, improve, .needs_next_actions = true};
    TROP_TRY(read_options(m, learner));
    if (m->options.target_action == CLIPPED) {
        TROP_TRY(trop_actor_critic_init(ac, rule));
        TROP_TRY(trop_network_copy(&m->target_actor, &learner->store, &ac->actor->network));
    } else {
        TROP_TRY(trop_soft_learner_init(&m->soft, rule));
    }
    TROP_TRY(trop_network_copy(&ac->targets, &learner->store, &ac->critics));
    TROP_KEEP(&learner->store, "learner.stage", &m->stage, 1);
    return trop_optimiser_init(&m->behaviour_adam, &learner->training, "behaviour",
                               &learner->optimiser_options, ac->actor->behaviour.weights, NULL);
}

#define ALL_OPTIONS(X) \
    SUPPORT_OPTIONS(X) \
    TROP_SUPPORT_OPTIONS(X) TROP_TEMPERATURE_OPTIONS(X) TROP_OFFLINE_ACTOR_CRITIC_OPTIONS(X)

const trop_algorithm trop_support = {
    .name = "support",
    .summary = "Clones the behaviour in a dataset, then improves within two deviations of it",
    .continuous = TROP_DETERMINISTIC,
    .continuous_kind = continuous_kind,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults =
        TROP_WORDS(TROP_OFFLINE_DEFAULTS, "warmup_actions", "policy", "noise_type", "normal",
                   "learning_rate", "1e-3", "batch_size", "128", "support_width", "2"),
    .metrics = TROP_WORDS("train/behaviour_loss", TROP_SOFT_METRICS),
    .needs_data = true,
    .size = sizeof(support),
    .init = init,
};
