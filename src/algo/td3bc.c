/* TD3+BC (Fujimoto and Gu, arXiv:2106.06860): TD3, whose actor keeps near the logged actions. */
#include "algo/algorithms.h"
#include "algo/td3.h"

#define TD3BC_OPTIONS(X) \
    X(REAL, alpha, "2.5", 0, 1e6, "Worth of a high Q beside imitation; 0 only imitates")

typedef struct {
    TD3BC_OPTIONS(TROP_OPTION_FIELD)
} td3bc_options;

typedef struct {
    trop_td3_learner td3;
    td3bc_options options;
} td3bc;

/* Eqs. 3 and 5: -lambda Q(s, pi(s)) + (pi(s) - a)^2; lambda = alpha / mean |Q| is a constant. */
static trop_tensor actor_loss(const trop_td3_learner *td3, trop_tape *t, const trop_batch *b,
                              trop_tensor action, trop_tensor q)
{
    const td3bc *m = (const td3bc *)td3;
    trop_tensor size =
        trop_detach(t, trop_mean(t, TROP_APPLY(t, maximum, q, trop_scale(t, q, -1))));
    trop_tensor per_size = TROP_APPLY(t, precision, trop_multiply(t, size, size), .a = 1e-20F);
    trop_tensor value = trop_multiply(t, trop_mean(t, q), per_size);
    trop_tensor distance = trop_squared_error(t, action, b->action, NULL);
    trop_record(td3->ac.metrics, "train/bc_loss", distance);
    return trop_add_scaled(t, distance, -m->options.alpha, value);
}

#define TROP_OPTIONS_STRUCT td3bc_options
static const trop_option_group own_options = TROP_OPTION_GROUP(TD3BC_OPTIONS);

static trop_status init(trop_learner *learner)
{
    td3bc *m = (td3bc *)learner;
    trop_settings_read(learner->settings, &own_options, &m->options);
    return trop_td3_learner_init(&m->td3, actor_loss);
}

#define ALL_OPTIONS(X) \
    TD3BC_OPTIONS(X) TROP_SMOOTHING_OPTIONS(X) TROP_OFFLINE_ACTOR_CRITIC_OPTIONS(X)

const trop_algorithm trop_td3bc = {
    .name = "td3bc",
    .summary = "TD3+BC: continuous actions from a dataset, improved but kept near the logged ones",
    .continuous = TROP_DETERMINISTIC,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS(TROP_OFFLINE_DEFAULTS, "warmup_actions", "policy", "noise_type",
                           "normal", "policy_delay", "2"),
    .metrics = TROP_WORDS("train/critic_loss", "train/actor_loss", "train/bc_loss"),
    .needs_data = true,
    .size = sizeof(td3bc),
    .init = init,
};
