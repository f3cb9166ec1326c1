/* Resetting and stepping, with checks that stop a bad number where it arises. */
#include "env/env.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "env/view.h"

/* The first entry that is not finite, or not one of its choices; -1 if there is none. */
static inline int find_unusable(const trop_space *space, const float *values)
{
    if (space->kind == TROP_CONTINUOUS) {
        for (int i = 0; i < space->size; i++)
            if (!isfinite(values[i]))
                return i;
        return -1;
    }
    for (int i = 0; i < space->size; i++) {
        bool is_within = values[i] >= space->low[i] && values[i] <= space->high[i];
        if (!is_within || values[i] != (float)(int32_t)values[i])
            return i;
    }
    return -1;
}

static trop_status refuse_value(const trop_env *env, int copy, const char *what, float value,
                                const char *needed)
{
    char when[48] = "at its reset";
    if (env->steps > 0) {
        when[0] = '\0';
        trop_append(when, sizeof when, "at step %" PRId64, env->steps);
    }
    return trop_fail(TROP_FAILED, "in copy %d of %s, %s, %s is %s, but must be %s", copy, env->id,
                     when, what, isnan(value) ? "NaN" : trop_float_text(value).text, needed);
}

__attribute__((cold)) static trop_status
refuse_entry(const trop_env *env, int copy, const trop_space *space, int entry, float value)
{
    char choices[80] = "";
    if (space->kind == TROP_DISCRETE)
        trop_append(choices, sizeof choices, "a whole number from %d to %d", (int)space->low[entry],
                    (int)space->high[entry]);
    return refuse_value(env, copy, trop_spaces_name_entry(&env->spaces, space, entry).text, value,
                        *choices ? choices : "finite");
}

static inline trop_status check_vector(const trop_env *env, int copy, const trop_space *space,
                                       const float *values)
{
    int entry = find_unusable(space, values);
    return entry < 0 ? TROP_OK : refuse_entry(env, copy, space, entry, values[entry]);
}

static inline trop_status check_observation(const trop_env *env, int copy, const float *rows)
{
    const float *values = rows + (size_t)copy * env->spaces.observation_size;
    for (int p = 0; p < env->spaces.part_count; p++) {
        TROP_TRY(check_vector(env, copy, &env->spaces.parts[p], values));
        values += env->spaces.parts[p].size;
    }
    return TROP_OK;
}

trop_status trop_env_reset(trop_env *env, uint64_t seed)
{
    env->steps = 0;
    TROP_TRY(env->vector.reset(env->vector.self, seed, env->observation));
    for (int copy = 0; copy < env->copies; copy++)
        TROP_TRY(check_observation(env, copy, env->observation));
    return TROP_OK;
}

static trop_status check_results(const trop_env *env, int copy)
{
    const trop_env_results *results = &env->results;
    if (!trop_is_restart_only(results->outcome[copy])) {
        TROP_TRY(check_observation(env, copy, results->observation));
        if (!isfinite(results->reward[copy]))
            return refuse_value(env, copy, "the reward", results->reward[copy], "finite");
    }
    if (results->outcome[copy] & TROP_RESTARTED &&
        check_observation(env, copy, results->first_observation) != TROP_OK)
        return trop_fail(TROP_FAILED, "%s; it began a new episode", trop_last_error());
    return TROP_OK;
}

trop_status trop_env_step(trop_env *env, const float *actions)
{
    const trop_space *action = &env->spaces.action;
    const trop_env_results *results = &env->results;
    env->steps++;
    /* Checked too, so that an environment is not blamed for a policy's NaN. */
    for (int copy = 0; copy < env->copies; copy++)
        TROP_TRY(check_vector(env, copy, action, actions + (size_t)copy * action->size));
    if (env->view)
        TROP_TRY(trop_view_before_step(env));
    TROP_TRY(env->vector.step(env->vector.self, actions, results));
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
