/* Between the library's actions and those in the environment's units. */
#include "base/text.h"
#include "rl/policy.h"

trop_status trop_find_action_scale(trop_policy *policy)
{
    const trop_space *action = &policy->spaces.action;
    policy->centre = TROP_NEW(&policy->store.arena, float, action->size);
    policy->half_range = TROP_NEW(&policy->store.arena, float, action->size);
    TROP_TRY(policy->store.arena.status);
    for (int i = 0; i < action->size; i++) {
        float low = action->low[i], high = action->high[i];
        bool is_bounded = trop_space_is_bounded(action, i);
        if (!is_bounded && policy->plan.kind != TROP_GAUSSIAN)
            return trop_fail(TROP_BAD_INPUT,
                             "%s spreads its actions over their whole range, but dimension %d of "
                             "%s's is from %s to %s; give it the bounds that the task really has, "
                             "or use ppo",
                             policy->plan.algorithm, i, policy->plan.env_id,
                             trop_float_text(low).text, trop_float_text(high).text);
        bool is_scaled = is_bounded && i < trop_continuous_actions(&policy->spaces);
        policy->centre[i] = is_scaled ? (low + high) / 2 : is_bounded ? low : 0;
        policy->half_range[i] = is_scaled ? (high - low) / 2 : 1;
    }
    return TROP_OK;
}

trop_status trop_policy_to_env(const trop_policy *policy, const float *actions, size_t count,
                               float *env_actions)
{
    const trop_space *space = &policy->spaces.action;
    for (size_t row = 0, at = 0; row < count; row++) {
        for (int i = 0; i < space->size; i++, at++) {
            float action = policy->centre[i] + policy->half_range[i] * actions[at];
            if (isnan(action))
                return trop_fail(TROP_FAILED,
                                 "the policy's action %d is NaN, as its network "
                                 "overflowed; scale the observations down",
                                 i);
            env_actions[at] = trop_clampf(action, space->low[i], space->high[i]);
        }
    }
    return TROP_OK;
}

void trop_policy_from_env(const trop_policy *policy, const float *env_actions, size_t count,
                          float *actions)
{
    const trop_space *space = &policy->spaces.action;
    for (size_t row = 0, at = 0; row < count; row++) {
        for (int i = 0; i < space->size; i++, at++) {
            float held = trop_clampf(env_actions[at], space->low[i], space->high[i]);
            float half_range = policy->half_range[i];
            actions[at] = half_range > 0 ? (held - policy->centre[i]) / half_range : 0;
        }
    }
}
