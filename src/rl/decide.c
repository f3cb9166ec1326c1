#include "rl/decide.h"

#include "rl/hierarchy.h"

enum { MOST_ROWS = 256, MOST_FLOATS = 1 << 18 };

static size_t rows_at_once(const trop_policy *policy)
{
    if (policy->hierarchy)
        return 1;
    if (policy->senses.is_raw)
        return MOST_ROWS;
    return TROP_MIN(MOST_ROWS, 1 + MOST_FLOATS / trop_memory_size(policy));
}

trop_status trop_prepare_to_decide(trop_policy *policy)
{
    trop_arena *arena = &policy->scratch.arena;
    size_t rows = rows_at_once(policy);
    policy->info.memory_size = trop_remembers(policy) ? (int32_t)trop_memory_size(policy) : 0;
    if (!policy->senses.is_raw || policy->hierarchy) {
        policy->blank_memories = TROP_NEW(arena, float, trop_memory_size(policy) * rows);
        policy->next_states = TROP_NEW(arena, float, trop_state_size_of(policy) * rows);
    }
    return arena->status;
}

void trop_show(const trop_policy *policy, const float *observations, size_t count, float *memories)
{
    size_t size = policy->spaces.observation_size;
    bool is_plain = policy->senses.is_raw && !policy->hierarchy;
    if (is_plain)
        memcpy(memories, observations, sizeof(float) * count * size);
    for (size_t i = 0; i < count && !is_plain; i++)
        trop_senses_pack(&policy->senses, observations + i * size,
                         memories + i * trop_memory_size(policy));
}

trop_observed trop_recall(trop_tape *t, const trop_policy *policy, const float *memories, int count,
                          trop_encodings *encodings)
{
    const trop_senses *senses = &policy->senses;
    int state_size = trop_state_size_of(policy);
    trop_tensor all = trop_input(t, memories, (trop_shape){1, count, senses->size + state_size});
    trop_observed obs =
        trop_observe(t, senses, state_size ? trop_columns(t, all, 0, senses->size) : all);
    if (state_size)
        obs.state = trop_columns(t, all, senses->size, state_size);
    encodings->count = 0;
    obs.encodings = encodings;
    return obs;
}

trop_status trop_read_states(trop_tape *t, const trop_encodings *encodings, float *states)
{
    trop_tensor state = encodings->count ? encodings->each[0].state : NULL;
    return state ? trop_read(t, state, states) : TROP_OK;
}

void trop_advance(const trop_policy *policy, float *memory, const float *action,
                  const float *next_state)
{
    trop_percept_follow(policy->senses.percept, memory, memory, action);
    if (trop_state_size_of(policy))
        memcpy(memory + policy->senses.size, next_state,
               sizeof(float) * trop_state_size_of(policy));
}

static trop_status decide_by_levels(trop_policy *policy, const float *observation, float *memory,
                                    float *action)
{
    float *state = memory ? memory + policy->senses.size : policy->next_states;
    if (!memory)
        memset(state, 0, sizeof(float) * trop_state_size_of(policy));
    trop_renew_turns(policy->hierarchy, state, observation);
    return trop_choose_best(policy->hierarchy, state, observation, action);
}

static trop_status decide_some(trop_policy *policy, const float *observations, size_t count,
                               float *memories, float *actions)
{
    if (policy->hierarchy)
        return decide_by_levels(policy, observations, memories, actions);
    trop_tape *t = policy->tape;
    const float *shown = observations;
    if (!policy->senses.is_raw) {
        float *rows = memories ? memories : policy->blank_memories;
        trop_show(policy, observations, count, rows);
        shown = rows;
    }
    trop_encodings encodings;
    trop_tape_begin(t);
    trop_observed obs = trop_recall(t, policy, shown, (int)count, &encodings);
    trop_tensor best = trop_best_action(t, policy, obs);
    TROP_TRY(trop_tape_end(t));
    TROP_TRY(trop_read(t, best, actions));
    if (!memories)
        return TROP_OK;
    TROP_TRY(trop_read_states(t, &encodings, policy->next_states));
    for (size_t i = 0; i < count; i++)
        trop_advance(policy, memories + i * trop_memory_size(policy),
                     actions + i * policy->spaces.action.size,
                     policy->next_states + i * trop_state_size_of(policy));
    return TROP_OK;
}

trop_status trop_policy_decide(trop_policy *policy, const float *observations, size_t count,
                               float *memories, float *env_actions)
{
    const trop_spaces *spaces = &policy->spaces;
    size_t most = rows_at_once(policy);
    bool remembers = memories && trop_remembers(policy);
    for (size_t first = 0; first < count; first += most)
        TROP_TRY(decide_some(policy, observations + first * spaces->observation_size,
                             TROP_MIN(count - first, most),
                             remembers ? memories + first * trop_memory_size(policy) : NULL,
                             env_actions + first * spaces->action.size));
    return trop_policy_to_env(policy, env_actions, count, env_actions);
}

void trop_remember_action(const trop_policy *policy, float *memory, const float *env_action)
{
    trop_percept_shape shape = policy->senses.percept;
    float *action = memory + (size_t)shape.frames * shape.frame_size;
    for (int i = 0; i < shape.action_size; i++)
        if (policy->half_range[i] != 0)
            action[i] = (env_action[i] - policy->centre[i]) / policy->half_range[i];
}
