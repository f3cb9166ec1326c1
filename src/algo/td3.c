/* Twin delayed DDPG (Fujimoto et al., arXiv:1802.09477). With one critic, no delay and no smoothing
 * it is DDPG itself (Lillicrap et al., arXiv:1509.02971). */
#include "algo/actor_critic.h"
#include "algo/algorithms.h"

#define TD3_OPTIONS(X) \
    X(REAL, target_policy_noise, "0.2", 0, 100, \
      "Deviation of the noise that smooths a target's action") \
    X(REAL, target_noise_clip, "0.5", 0, 100, "Limit of that noise")

typedef struct {
    TD3_OPTIONS(TROP_OPTION_FIELD)
} td3_options;

typedef struct {
    trop_actor_critic ac;
    td3_options options;
    trop_network target_actor;
} td3;

/* Eq. 14: y = r + discount min Q'(s', pi'(s') + clipped noise). */
static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    const td3 *m = (td3 *)self;
    const td3_options *o = &m->options;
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
    td3 *m = (td3 *)self;
    trop_actor_critic *ac = &m->ac;
    bool is_actors_turn = trop_is_every(ac, ac->options.policy_delay);

    trop_tensor critic_loss = trop_squared_error(t, td.q, td.y, b->weight);
    trop_weights *targets = is_actors_turn ? ac->targets.weights : NULL;
    trop_minimise_and_track(t, critic_loss, &ac->critic_adam, targets, ac->options.tau);
    trop_record(ac->metrics, "train/critic_loss", critic_loss);
    if (!is_actors_turn)
        return;

    trop_network first_critic = trop_first_member(t, &ac->critics);
    trop_tensor q = trop_q_values(t, &first_critic, b->obs, trop_best_action(t, ac->actor, b->obs));
    trop_tensor actor_loss = trop_scale(t, trop_mean(t, q), -1);
    trop_minimise_and_track(t, actor_loss, &ac->actor_adam, m->target_actor.weights,
                            ac->options.tau);
    trop_record(ac->metrics, "train/actor_loss", actor_loss);
}

#define TROP_OPTIONS_STRUCT td3_options
static const trop_option_group own_options = TROP_OPTION_GROUP(TD3_OPTIONS);

static trop_status init(trop_learner *learner)
{
    td3 *m = (td3 *)learner;
    trop_settings_read(learner->settings, &own_options, &m->options);
    TROP_TRY(trop_actor_critic_init(&m->ac, (trop_off_policy_rule){evaluate, improve}));
    TROP_TRY(trop_network_copy(&m->ac.targets, &learner->store, &m->ac.critics));
    return trop_network_copy(&m->target_actor, &learner->store, &learner->policy->network);
}

#define ALL_OPTIONS(X) \
    TD3_OPTIONS(X) \
    TROP_SEQUENCE_REPLAY_OPTIONS(X) \
    TROP_TARGET_CRITIC_OPTIONS(X) TROP_ACTOR_CRITIC_OPTIONS(X) TROP_EPSILON_OPTIONS(X)
#define TD3_WITH(...) \
    .continuous = TROP_DETERMINISTIC, .options = TROP_OPTION_LIST(ALL_OPTIONS), \
    .defaults = TROP_WORDS("net_arch", "400,300", "learning_rate", "1e-3", "learning_starts", \
                           "1000", "noise_type", "normal", __VA_ARGS__), \
    .metrics = TROP_WORDS("train/critic_loss", "train/actor_loss"), .size = sizeof(td3), \
    .init = init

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
