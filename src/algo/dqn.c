/* Deep Q-learning (Mnih et al., Nature 518), with double Q-learning (van Hasselt et al.,
 * arXiv:1509.06461) as an option. With that, priorities and many actors it is Ape-X (Horgan et al.,
 * arXiv:1803.00933). */
#include "algo/algorithms.h"
#include "algo/off_policy.h"

#define DQN_OPTIONS(X) \
    X(BOOL, double_q, "false", 0, 0, \
      "Let the online network choose the action that a target values") \
    X(CHOICE, loss, "huber", "huber|squared", 0, "Loss on the TD error") \
    X(INT, target_update_interval, "10000", 1, 1e15, \
      "Environment steps between moves of the target") \
    X(REAL, tau, "1", 0, 1, "How far the target moves then") \
    X(BOOL, value_rescaling, "false", 0, 0, "Learn about the square root of Q, as R2D2 does")

enum { HUBER, SQUARED };

typedef struct {
    DQN_OPTIONS(TROP_OPTION_FIELD)
} dqn_options;

typedef struct {
    trop_off_policy off_policy;
    dqn_options options;
    trop_network *online, target;
    trop_optimiser adam;
    int64_t target_moves;
} dqn;

/* Makes up the moves that fell due since the last update, when the weights stood still. */
static void move_target(dqn *m, trop_tape *t)
{
    int64_t moves = m->off_policy.pace.steps / m->options.target_update_interval - m->target_moves;
    if (moves > 0)
        trop_track(t, m->target.weights, m->online->weights,
                   1 - pow(1 - m->options.tau, (double)moves));
    m->target_moves += moves;
}

/* y = r + discount Q'(s', argmax Q(s', .)), where the argmax is over the legal actions, and is
 * that of Q' unless double. */
static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    dqn *m = (dqn *)self;
    move_target(m, t);
    trop_tensor next_q = trop_action_values(t, &m->target, b->next_obs);
    trop_tensor chooser =
        m->options.double_q ? trop_action_values(t, m->online, b->next_obs) : next_q;
    trop_tensor next_v =
        trop_pick(t, next_q, trop_argmax(t, trop_masked(t, chooser, b->next_obs.mask)));
    trop_tensor y = m->options.value_rescaling
                        ? trop_rescaled_td_target(t, b->reward, b->discount, next_v)
                        : trop_td_target(t, b->reward, b->discount, next_v);
    return (trop_td){trop_pick(t, trop_action_values(t, m->online, b->obs), b->action), y};
}

static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td td)
{
    dqn *m = (dqn *)self;
    trop_tensor loss = m->options.loss == HUBER ? trop_huber_error(t, td.q, td.y, b->weight)
                                                : trop_squared_error(t, td.q, td.y, b->weight);
    trop_minimise(t, loss, &m->adam);
    trop_record(&self->learner.training.metrics, "train/loss", loss);
}

#define TROP_OPTIONS_STRUCT dqn_options
static const trop_option_group own_options = TROP_OPTION_GROUP(DQN_OPTIONS);

static trop_status init(trop_learner *learner)
{
    dqn *m = (dqn *)learner;
    trop_settings_read(learner->settings, &own_options, &m->options);
    TROP_TRY(trop_off_policy_init(&m->off_policy, (trop_off_policy_rule){evaluate, improve}, 1));
    m->online = &learner->policy->network;
    TROP_TRY(trop_network_copy(&m->target, &learner->store, m->online));
    TROP_KEEP(&learner->store, "learner.target_moves", &m->target_moves, 1);
    trop_optimiser_options adam = trop_critic_optimiser_options(&m->off_policy);
    return trop_optimiser_init(&m->adam, &learner->training, "q", &adam, m->online->weights, NULL);
}

#define FEATURES(X) TROP_DUELING_OPTION(X) TROP_SEQUENCE_REPLAY_OPTIONS(X) TROP_MASK_OPTION(X)
#define SHARED_OPTIONS(X) \
    DQN_OPTIONS(X) FEATURES(X) TROP_OFF_POLICY_OPTIONS(X) TROP_REPLAY_CREW_OPTIONS(X)
#define ALL_OPTIONS(X) SHARED_OPTIONS(X) TROP_EPSILON_OPTIONS(X)
#define APEX_OPTIONS(X) SHARED_OPTIONS(X) TROP_EPSILON_LADDER_OPTIONS(X)

const trop_algorithm trop_dqn = {
    .name = "dqn",
    .summary = "Deep Q-learning: discrete actions, from few steps",
    .discrete = TROP_ACTION_VALUES,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS("learning_rate", "1e-4", "batch_size", "32", "train_freq", "4",
                           "learning_starts", "100", "max_grad_norm", "10",
                           "exploration_initial_eps", "1", "exploration_final_eps", "0.05"),
    .metrics = TROP_WORDS("train/loss"),
    .size = sizeof(dqn),
    .init = init,
};

const trop_algorithm trop_apex = {
    .name = "apex",
    .summary = "Ape-X: dqn with priorities, from many actors that each explore at their own rate",
    .discrete = TROP_ACTION_VALUES,
    .options = TROP_OPTION_LIST(APEX_OPTIONS),
    .defaults = TROP_WORDS("actors", "8", "actor_eps", "0.4", "double_q", "true", "dueling", "true",
                           "n_steps", "3", "prioritized_replay", "true", "initial_priority",
                           "error", "samples_per_insert", "8", "learning_starts", "5000",
                           "learning_rate", "1e-4", "max_grad_norm", "40", "steps", "1000000"),
    .metrics = TROP_WORDS("train/loss"),
    .size = sizeof(dqn),
    .init = init,
};
