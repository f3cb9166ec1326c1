/* The calls on a policy that only programs outside the library make, with their checks. */
#include "api/policy.h"

#include "env/faults.h"
#include "env/view.h"
#include "run/evaluate.h"
#include "run/options.h"

void trop_policy_free(trop_policy *policy)
{
    trop_policy_destroy(policy);
}

const trop_policy_info *trop_policy_describe(const trop_policy *policy)
{
    return &policy->info;
}

trop_status trop_check_observations(const trop_spaces *spaces, const float *observations,
                                    size_t count, const uint8_t *outcomes)
{
    for (size_t row = 0; row < count; row++) {
        const float *observation = observations + row * spaces->observation_size;
        trop_fault fault = trop_observation_fault(spaces, observation);
        if (fault.space)
            return trop_fail(TROP_BAD_INPUT, "number %td of observation %zu %s",
                             fault.values - observation + fault.entry + 1, row + 1,
                             trop_fault_describe(spaces, fault).text);
        bool is_last = outcomes && trop_ends_episode(outcomes[row]);
        if (!is_last && trop_check_mask(spaces, observation) != TROP_OK)
            return trop_fail(TROP_BAD_INPUT, "in observation %zu, %s", row + 1, trop_last_error());
    }
    return TROP_OK;
}

trop_status trop_policy_act(trop_policy *policy, const float *observations, size_t count,
                            float *actions)
{
    return trop_policy_act_with_memory(policy, observations, count, NULL, actions);
}

trop_status trop_policy_act_with_memory(trop_policy *policy, const float *observations,
                                        size_t count, float *memories, float *actions)
{
    if (!memories && trop_remembers(policy))
        return trop_fail(
            TROP_BAD_INPUT,
            "this policy is recurrent, stacks frames or has levels, so it needs %d floats of "
            "memory for each episode; pass them to trop_policy_act_with_memory",
            policy->info.memory_size);
    TROP_TRY(trop_check_observations(&policy->spaces, observations, count, NULL));
    return trop_policy_decide(policy, observations, count, memories, actions);
}

trop_status trop_policy_evaluate(trop_policy *policy, const trop_env_source *env, int64_t episodes,
                                 uint64_t seed, const trop_watcher *watcher, trop_score *out)
{
    return trop_policy_show(policy, env, episodes, seed, watcher, NULL, out);
}

trop_status trop_policy_show(trop_policy *policy, const trop_env_source *env, int64_t episodes,
                             uint64_t seed, const trop_watcher *watcher, const trop_viewer *viewer,
                             trop_score *out)
{
    if (episodes < 1)
        return trop_fail(TROP_BAD_INPUT, "episodes is %lld, but must be 1 or more",
                         (long long)episodes);
    trop_watch watch = {.watcher = watcher};
    trop_progress unknown = {.recent_return = NAN, .eval_return = NAN};
    trop_evaluator evaluator;
    trop_status status = trop_evaluator_open(&evaluator, env);
    if (status == TROP_OK && viewer)
        status = trop_view_start(evaluator.env, viewer);
    if (status == TROP_OK)
        status = trop_evaluate(&evaluator,
                               &(trop_evaluation){policy, episodes, seed, &watch, &unknown}, out);
    trop_evaluator_close(&evaluator);
    return status;
}

trop_status trop_options_fit_policy(trop_options *options, const char *path)
{
    trop_policy *policy;
    trop_status status = trop_policy_load(path, &policy);
    for (int i = 0; status == TROP_OK && i < policy->settings.count; i++) {
        const trop_setting *setting = &policy->settings.list[i];
        if (trop_options_get(options, setting->option->name))
            status = trop_options_set(options, setting->option->name, setting->text);
    }
    trop_policy_destroy(policy);
    return status;
}
