/* Implicit Q-learning (Kostrikov et al., arXiv:2110.06169), which values no action but the logged
 * ones. */
#include "algo/actor_critic.h"
#include "algo/algorithms.h"

#define IQL_OPTIONS(X) \
    X(REAL, expectile, "0.7", 0, 1, "Expectile of Q that V learns; nearer 1 is more hopeful") \
    X(REAL, beta, "3", 0, 1e6, "How strongly the actor prefers actions with an advantage") \
    X(REAL, max_weight, "100", 1e-6, 1e9, "Limit of the weight that an action gets for that") \
    X(BOOL, cosine_decay, "true", 0, 0, "Let the actor's step size fall to 0 along a cosine")

typedef struct {
    IQL_OPTIONS(TROP_OPTION_FIELD)
} iql_options;

typedef struct {
    trop_actor_critic ac;
    iql_options options;
    trop_network value;
    trop_optimiser value_adam;
} iql;

/* Eq. 6: y = r + discount V(s'). */
static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    const iql *m = (iql *)self;
    trop_tensor next_v = trop_forward(t, &m->value, b->next_obs);
    trop_tensor y = trop_td_target(t, b->reward, b->discount, next_v);
    return (trop_td){trop_q_values(t, &m->ac.critics, b->obs, b->action), y};
}

static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td td)
{
    iql *m = (iql *)self;
    trop_actor_critic *ac = &m->ac;
    const iql_options *o = &m->options;

    /* Eq. 5: V moves to an upper expectile of Q'(s, a) over the logged actions. */
    trop_tensor q = trop_min(t, trop_q_values(t, &ac->targets, b->obs, b->action));
    trop_tensor advantage = trop_subtract(t, q, trop_forward(t, &m->value, b->obs));
    trop_tensor value_loss =
        trop_mean(t, TROP_APPLY(t, expectile, advantage, .a = (float)o->expectile));
    trop_minimise(t, value_loss, &m->value_adam);
    trop_record(ac->metrics, "train/value_loss", value_loss);

    trop_improve_critics(ac, t, trop_squared_error(t, td.q, td.y, b->weight), true);
    if (!trop_is_every(ac, ac->options.policy_delay))
        return;

    /* Eq. 7: the actor clones each action with the weight exp(beta advantage). */
    trop_tensor weight = trop_exp(t, trop_scale(t, trop_detach(t, advantage), o->beta));
    weight = trop_clamp(t, weight, 0, o->max_weight);
    trop_tensor log_prob =
        trop_log_prob(t, trop_policy_distribution(t, ac->actor, b->obs), b->action);
    trop_tensor actor_loss = trop_scale(t, trop_mean(t, trop_multiply(t, weight, log_prob)), -1);
    trop_minimise(t, actor_loss, &ac->actor_adam);
    trop_record(ac->metrics, "train/actor_loss", actor_loss);
    trop_record(ac->metrics, "train/advantage_weight", weight);
}

#define TROP_OPTIONS_STRUCT iql_options
static const trop_option_group own_options = TROP_OPTION_GROUP(IQL_OPTIONS);

static trop_status init(trop_learner *learner)
{
    iql *m = (iql *)learner;
    trop_settings_read(learner->settings, &own_options, &m->options);
    TROP_TRY(trop_actor_critic_init(&m->ac, (trop_off_policy_rule){evaluate, improve}));
    if (m->options.cosine_decay)
        m->ac.actor_adam.options.learning_rate.shape = TROP_COSINE;
    TROP_TRY(trop_network_copy(&m->ac.targets, &learner->store, &m->ac.critics));

    trop_network_plan plan = trop_critic_plan(learner, 1, 0);
    plan.name = "value";
    TROP_TRY(trop_network_lay_out(&m->value, &learner->store, &plan));
    TROP_TRY(trop_network_randomise(&m->value, learner->seed));
    return trop_optimiser_init(&m->value_adam, &learner->training, "value",
                               &learner->optimiser_options, m->value.weights, NULL);
}

#define ALL_OPTIONS(X) IQL_OPTIONS(X) TROP_OFFLINE_ACTOR_CRITIC_OPTIONS(X)

const trop_algorithm trop_iql = {
    .name = "iql",
    .summary = "Implicit Q-learning: continuous actions from a dataset, cloning the better ones",
    .continuous = TROP_GAUSSIAN,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS(TROP_OFFLINE_DEFAULTS, "warmup_actions", "policy"),
    .metrics = TROP_WORDS("train/critic_loss", "train/value_loss", "train/actor_loss",
                          "train/advantage_weight"),
    .needs_data = true,
    .size = sizeof(iql),
    .init = init,
};
