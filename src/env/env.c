/* Resetting and stepping, with checks that stop a bad number where it arises. */
#include "env/env.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "env/faults.h"
#include "env/view.h"

/* Says where the last error arose. */
__attribute__((cold)) static trop_status locate(const trop_env *env, int copy, trop_status status)
{
    char when[48] = "at its reset";
    if (env->steps > 0) {
        when[0] = '\0';
        trop_append(when, sizeof when, "at step %" PRId64, env->steps);
    }
    return trop_fail(status, "in copy %d of %s, %s, %s", copy, env->id, when, trop_last_error());
}

static inline trop_status refuse_any(const trop_env *env, int copy, trop_fault fault)
{
    if (!fault.space)
        return TROP_OK;
    return locate(env, copy,
                  trop_fail(TROP_FAILED, "%s %s",
                            trop_spaces_name_entry(&env->spaces, fault.space, fault.entry).text,
                            trop_fault_describe(&env->spaces, fault).text));
}

static inline trop_status check_observation(const trop_env *env, int copy, float *rows,
                                            bool is_last)
{
    const trop_spaces *spaces = &env->spaces;
    float *observation = rows + (size_t)copy * spaces->observation_size;
    TROP_TRY(refuse_any(env, copy, trop_observation_fault(spaces, observation)));
    if (!spaces->structure.has_mask)
        return TROP_OK;
    if (is_last)
        trop_unblock_actions(spaces, observation);
    return trop_check_mask(spaces, observation) ? locate(env, copy, TROP_FAILED) : TROP_OK;
}

void trop_env_hide_mask(trop_env *env)
{
    trop_spaces *spaces = &env->spaces;
    if (!spaces->structure.has_mask)
        return;
    env->hidden_entries = trop_mask_size(spaces);
    spaces->observation_size -= env->hidden_entries;
    spaces->part_count--;
    spaces->structure.has_mask = false;
}

/* Closes the gaps that hidden masks leave between rows. */
static void drop_hidden_entries(const trop_env *env, float *rows)
{
    size_t size = (size_t)env->spaces.observation_size;
    for (size_t copy = 1; env->hidden_entries && copy < (size_t)env->copies; copy++)
        memmove(rows + copy * size, rows + copy * (size + env->hidden_entries),
                size * sizeof *rows);
}

trop_status trop_env_reset(trop_env *env, uint64_t seed)
{
    env->steps = 0;
    TROP_TRY(env->vector.reset(env->vector.self, seed, env->observation));
    drop_hidden_entries(env, env->observation);
    for (int copy = 0; copy < env->copies; copy++)
        TROP_TRY(check_observation(env, copy, env->observation, false));
    return TROP_OK;
}

static trop_status check_results(const trop_env *env, int copy)
{
    const trop_env_results *results = &env->results;
    uint8_t outcome = results->outcome[copy];
    float reward = results->reward[copy];
    if (!trop_is_restart_only(outcome)) {
        TROP_TRY(check_observation(env, copy, results->observation, trop_ends_episode(outcome)));
        if (!isfinite(reward))
            return locate(env, copy,
                          trop_fail(TROP_FAILED, "the reward is %s, but must be finite",
                                    isnan(reward) ? "NaN" : trop_float_text(reward).text));
    }
    if (outcome & TROP_RESTARTED &&
        check_observation(env, copy, results->first_observation, false) != TROP_OK)
        return trop_fail(TROP_FAILED, "%s; it began a new episode", trop_last_error());
    return TROP_OK;
}

trop_status trop_env_step(trop_env *env, const float *actions)
{
    const trop_spaces *spaces = &env->spaces;
    const trop_env_results *results = &env->results;
    env->steps++;
    /* Checked too, so that an environment is not blamed for a policy's NaN. */
    for (int copy = 0; copy < env->copies; copy++)
        TROP_TRY(refuse_any(
            env, copy, trop_action_fault(spaces, actions + (size_t)copy * spaces->action.size)));
    if (env->view)
        TROP_TRY(trop_view_before_step(env));
    TROP_TRY(env->vector.step(env->vector.self, actions, results));
    drop_hidden_entries(env, results->observation);
    drop_hidden_entries(env, results->first_observation);
    for (int copy = 0; copy < env->copies; copy++)
        TROP_TRY(check_results(env, copy));

    size_t size = (size_t)env->spaces.observation_size, row_bytes = size * sizeof(float);
    memcpy(env->observation, results->observation, (size_t)env->copies * row_bytes);
    for (size_t copy = 0; copy < (size_t)env->copies; copy++)
        if (results->outcome[copy] & TROP_RESTARTED)
            memcpy(env->observation + copy * size, results->first_observation + copy * size,
                   row_bytes);
    return env->view ? trop_view_after_step(env) : TROP_OK;
}
