/* Twin delayed DDPG (Fujimoto et al., arXiv:1802.09477). With one critic, no delay and no smoothing
 * it is DDPG itself (Lillicrap et al., arXiv:1509.02971). */
#include "algo/td3.h"

#include "algo/algorithms.h"

/* Eq. 14: y = r + discount min Q'(s', pi'(s') + clipped noise). */
static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    const trop_td3_learner *m = (trop_td3_learner *)self;
    const trop_td3_options *o = &m->options;
    trop_tensor next_action = trop_tanh(t, trop_forward(t, &m->target_actor, b->next_obs));
    if (o->target_policy_noise > 0) {
        trop_tensor noise =
            trop_scale(t, trop_normal(t, next_action->shape), o->target_policy_noise);
        noise = trop_clamp(t, noise, -o->target_noise_clip, o->target_noise_clip);
        next_action = trop_clamp(t, trop_add(t, next_action, noise), -1, 1);
    }
    trop_tensor next_q = trop_min(t, trop_q_values(t, &m->ac.targets, b->next_obs, next_action));
    trop_tensor y = trop_td_target(t, b->reward, b->discount, next_q);
    return (trop_td){trop_q_values(t, &m->ac.critics, b->obs, b->action), y};
}

/* Algorithm 1: the critics move at every update; the actor and all targets, after a delay. */
static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td td)
{
    trop_td3_learner *m = (trop_td3_learner *)self;
    trop_actor_critic *ac = &m->ac;
    bool is_actors_turn = trop_is_every(ac, ac->options.policy_delay);
    trop_improve_critics(ac, t, trop_squared_error(t, td.q, td.y, b->weight), is_actors_turn);
    if (!is_actors_turn)
        return;

    trop_network first_critic = trop_first_member(t, &ac->critics);
    trop_tensor action = trop_best_action(t, ac->actor, b->obs);
    trop_tensor q = trop_q_values(t, &first_critic, b->obs, action);
    trop_tensor actor_loss = m->actor_loss(m, t, b, action, q);
    trop_minimise_and_track(t, actor_loss, &ac->actor_adam, m->target_actor.weights,
                            ac->options.tau);
    trop_record(ac->metrics, "train/actor_loss", actor_loss);
}

static trop_tensor minus_q(const trop_td3_learner *m, trop_tape *t, const trop_batch *b,
                           trop_tensor action, trop_tensor q)
{
    (void)m, (void)b, (void)action;
    return trop_scale(t, trop_mean(t, q), -1);
}

#define TROP_OPTIONS_STRUCT trop_td3_options
static const trop_option_group own_options = TROP_OPTION_GROUP(TROP_SMOOTHING_OPTIONS);

trop_status trop_td3_learner_init(trop_td3_learner *m, trop_actor_loss *actor_loss)
{
    trop_learner *learner = &m->ac.off_policy.learner;
    m->actor_loss = actor_loss;
    trop_settings_read(learner->settings, &own_options, &m->options);
    TROP_TRY(trop_actor_critic_init(&m->ac, (trop_off_policy_rule){evaluate, improve}));
    TROP_TRY(trop_target_init(&m->ac.targets, learner, &m->ac.critics));
    return trop_target_init(&m->target_actor, learner, &learner->policy->network);
}

static trop_status init(trop_learner *learner)
{
    return trop_td3_learner_init((trop_td3_learner *)learner, minus_q);
}

#define ALL_OPTIONS(X) \
    TROP_SMOOTHING_OPTIONS(X) \
    TROP_SEQUENCE_REPLAY_OPTIONS(X) \
    TROP_REPLAY_CREW_OPTIONS(X) \
    TROP_TARGET_CRITIC_OPTIONS(X) TROP_ACTOR_CRITIC_OPTIONS(X) TROP_EPSILON_OPTIONS(X)
#define TD3_WITH(...) \
    .continuous = TROP_DETERMINISTIC, .options = TROP_OPTION_LIST(ALL_OPTIONS), \
    .defaults = TROP_WORDS("net_arch", "400,300", "learning_rate", "1e-3", "learning_starts", \
                           "1000", "noise_type", "normal", __VA_ARGS__), \
    .metrics = TROP_WORDS("train/critic_loss", "train/actor_loss"), \
    .size = sizeof(trop_td3_learner), .init = init

const trop_algorithm trop_td3 = {
    .name = "td3",
    .summary = "Twin delayed DDPG: continuous actions, with a deterministic actor",
    TD3_WITH("policy_delay", "2"),
};

const trop_algorithm trop_ddpg = {
    .name = "ddpg",
    .summary = "Deep deterministic policy gradient: td3 with one critic, no delay and no smoothing",
    TD3_WITH("n_critics", "1", "target_policy_noise", "0"),
};
