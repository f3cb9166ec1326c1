/* What a policy's networks give: distributions, action values and best actions. */
#include "rl/policy.h"

enum { LEAST_LOG_STD = -20 };

static trop_tensor first_head(trop_tape *t, const trop_policy *policy, trop_tensor features)
{
    trop_tensor output = trop_head(t, &policy->network, 0, features);
    bool is_held = policy->plan.kind == TROP_SQUASHED_GAUSSIAN && policy->options.use_sde;
    return is_held ? trop_clamp(t, output, -TROP_MOST_SDE_MEAN, TROP_MOST_SDE_MEAN) : output;
}

static trop_distribution gaussian_of(trop_tape *t, const trop_policy *policy, trop_tensor features)
{
    const trop_network *network = &policy->network;
    trop_tensor output = first_head(t, policy, features);
    if (!network->log_std) {
        trop_tensor log_std = trop_head(t, network, 1, features);
        return trop_gaussian(t, output, trop_clamp(t, log_std, LEAST_LOG_STD, TROP_MOST_LOG_STD));
    }
    trop_tensor log_std =
        policy->options.learn_std ? network->log_std : trop_detach(t, network->log_std);
    if (!policy->options.use_sde)
        return trop_gaussian(t, output, log_std);
    /* As in the gSDE paper's code, on-policy methods train no features through the noise. */
    if (policy->plan.kind == TROP_GAUSSIAN)
        features = trop_detach(t, features);
    return trop_state_dependent_gaussian(t, output, features, log_std);
}

/* The discrete entries have the last head. */
static trop_tensor scores_of(trop_tape *t, const trop_policy *policy, trop_tensor features,
                             trop_tensor mask)
{
    int head = policy->senses.plan.actions.continuous ? 1 : 0;
    return trop_masked(t, trop_head(t, &policy->network, head, features), mask);
}

trop_distribution trop_policy_distribution(trop_tape *t, const trop_policy *policy,
                                           trop_observed obs)
{
    const trop_action_shape *actions = &policy->senses.plan.actions;
    trop_tensor features = trop_features(t, &policy->network, obs, NULL);
    trop_distribution pi = {0};
    if (actions->continuous)
        pi = gaussian_of(t, policy, features);
    if (actions->discrete) {
        trop_tensor logits = scores_of(t, policy, features, obs.mask);
        pi.log_probs = trop_categorical(t, logits, actions->discrete).log_probs;
        pi.discrete = actions->discrete;
    }
    return pi;
}

trop_tensor trop_action_values(trop_tape *t, const trop_network *network, trop_observed obs)
{
    trop_tensor features = trop_features(t, network, obs, NULL);
    trop_tensor advantages = trop_head(t, network, 0, features);
    if (!network->heads[1].weight)
        return advantages;
    /* Eq. 9 of Wang et al., arXiv:1511.06581: Q = V + A - mean A. */
    int actions = advantages->shape.cols;
    trop_tensor value = trop_head(t, network, 1, features);
    trop_tensor offset = trop_add_scaled(t, value, -1.0 / actions, trop_sum_columns(t, advantages));
    return trop_add(t, advantages, trop_spread(t, offset, actions));
}

trop_distribution trop_behaviour_of(trop_tape *t, const trop_policy *policy, trop_observed obs)
{
    trop_tensor features = trop_features(t, &policy->behaviour, obs, NULL);
    trop_tensor log_std = trop_clamp(t, trop_head(t, &policy->behaviour, 1, features),
                                     TROP_LEAST_BEHAVIOUR_LOG_STD, TROP_MOST_LOG_STD);
    return trop_gaussian(t, trop_head(t, &policy->behaviour, 0, features), log_std);
}

trop_interval trop_support_of(trop_tape *t, const trop_policy *policy, trop_observed obs)
{
    trop_distribution behaviour = trop_behaviour_of(t, policy, obs);
    trop_tensor std = trop_exp(t, behaviour.log_std);
    return (trop_interval){behaviour.mean, trop_scale(t, std, policy->options.support_width)};
}

trop_tensor trop_best_action(trop_tape *t, const trop_policy *policy, trop_observed obs)
{
    const trop_action_shape *actions = &policy->senses.plan.actions;
    trop_tensor features = trop_features(t, &policy->network, obs, NULL);
    trop_tensor amounts = actions->continuous ? first_head(t, policy, features) : NULL;
    if (trop_acts_within_support(policy))
        amounts = trop_clip_to(t, amounts, trop_support_of(t, policy, obs));
    if (!actions->discrete)
        return policy->plan.kind == TROP_GAUSSIAN ? amounts : trop_tanh(t, amounts);
    trop_tensor choices =
        trop_best_choices(t, scores_of(t, policy, features, obs.mask), actions->discrete);
    return amounts ? trop_concat(t, amounts, choices) : choices;
}
