#include "run/teacher.h"

#include "base/text.h"
#include "rl/level_actors.h"

#define TROP_OPTIONS_STRUCT trop_teacher_options
static const trop_option_group group = TROP_OPTION_GROUP(TROP_TEACHER_OPTIONS);

static trop_status blame(const trop_teaching *teaching, trop_status status)
{
    if (status == TROP_OK)
        return TROP_OK;
    return trop_fail(status, "cannot learn from the teacher %s: %s", teaching->options.teacher,
                     trop_last_error());
}

trop_status trop_teaching_open(trop_teaching *teaching, const trop_settings *settings)
{
    teaching->is_needed = trop_settings_find(settings, "teacher") != NULL;
    trop_settings_read(settings, &group, &teaching->options);
    if (trop_same_name(teaching->options.teacher, "none"))
        return TROP_OK;
    return blame(teaching, trop_policy_load(teaching->options.teacher, &teaching->policy));
}

void trop_teaching_free(trop_teaching *teaching)
{
    trop_policy_destroy(teaching->policy);
}

trop_status trop_teaching_start(trop_teaching *teaching, trop_store *store, const trop_actor *actor,
                                const char *env_id, uint64_t seed)
{
    if (!teaching->is_needed)
        return TROP_OK;
    if (actor->policy->plan.kind == TROP_CLONED_LEVELS && actor->levels->options.teacher_share == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "teacher_share is 0, but %s learns only from the turns that its teacher "
                         "plays; give a chance above 0",
                         actor->policy->plan.algorithm);
    const trop_spaces *spaces = &actor->policy->spaces;
    int64_t streams = actor->plan.streams;
    teaching->labels = TROP_NEW(&store->arena, float, streams * spaces->action.size);
    teaching->taken = TROP_NEW(&store->arena, float, spaces->action.size);
    teaching->student = actor->policy->plan.algorithm;
    teaching->may_be_absent = actor->policy->plan.kind == TROP_REWARD_LEVELS;
    if (teaching->may_be_absent)
        TROP_KEEP(store, "teacher.may_be_absent", &teaching->may_be_absent, 1);
    if (teaching->policy)
        TROP_TRY(trop_check_teachable(actor->policy));
    trop_store_random(store, "teacher.random", seed, &teaching->random);
    if (teaching->policy)
        TROP_TRY(blame(teaching, trop_policy_suits(teaching->policy, spaces, env_id)));
    if (teaching->policy && trop_remembers(teaching->policy)) {
        int64_t size = streams * (int64_t)trop_memory_size(teaching->policy);
        teaching->memories = TROP_NEW(&store->arena, float, size);
        TROP_KEEP(store, "teacher.memories", teaching->memories, size);
    }
    return store->arena.status;
}

trop_status trop_check_teachable(const trop_policy *student)
{
    if (!student->hierarchy || student->hierarchy->top == 1)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "levels is %d, but a teacher's turns show only a planner and a controller; "
                     "use 2 levels, or no teacher",
                     student->hierarchy->top + 1);
}

static bool has_teacher(const trop_teaching *teaching)
{
    return teaching->policy || teaching->function.act;
}

trop_status trop_teaching_check(const trop_teaching *teaching)
{
    if (!teaching->is_needed || teaching->may_be_absent || has_teacher(teaching))
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "%s has no teacher; name a run (--teacher RUN), or give a function "
                     "(again, after loading) in Python or by trop_agent_set_teacher",
                     teaching->student);
}

double trop_teacher_share(const trop_teaching *teaching, int64_t round)
{
    return pow(teaching->options.teacher_decay, (double)round);
}

/* A controller may ask for more than there is, which is clipped as an environment would. */
static trop_status check_label(const trop_spaces *spaces, const float *observation, float *label)
{
    const trop_space *space = &spaces->action;
    for (int i = 0; i < space->size; i++) {
        float held = trop_clampf(label[i], space->low[i], space->high[i]);
        if (!isfinite(label[i]))
            return trop_fail(TROP_BAD_INPUT,
                             "entry %d of the teacher's action is %s, but must be "
                             "finite",
                             i, trop_float_text(label[i]).text);
        if (i >= trop_continuous_actions(spaces) && label[i] != floorf(held))
            return trop_fail(
                TROP_BAD_INPUT,
                "entry %d of the teacher's action is %s, but must be a whole number from %d to %d",
                i, trop_float_text(label[i]).text, (int)space->low[i], (int)space->high[i]);
        label[i] = held;
    }
    int illegal = trop_illegal_entry(spaces, observation, label);
    if (illegal >= 0)
        return trop_fail(TROP_BAD_INPUT,
                         "entry %d of the teacher's action is %s, which the mask forbids", illegal,
                         trop_float_text(label[illegal]).text);
    return TROP_OK;
}

static trop_status ask(trop_teaching *teaching, const trop_spaces *spaces,
                       const float *observations, size_t count)
{
    TROP_TRY(trop_teaching_check(teaching));
    if (teaching->policy)
        return trop_policy_decide(teaching->policy, observations, count, teaching->memories,
                                  teaching->labels);
    const trop_teacher *function = &teaching->function;
    TROP_TRY(function->act(function->self, observations, count, teaching->labels));
    for (size_t i = 0; i < count; i++)
        TROP_TRY(check_label(spaces, observations + i * spaces->observation_size,
                             teaching->labels + i * spaces->action.size));
    return TROP_OK;
}

static float *memory_of(const trop_teaching *teaching, int stream)
{
    return teaching->memories + stream * trop_memory_size(teaching->policy);
}

/* A teacher that remembers must know what was really done. */
static void tell_action(trop_teaching *teaching, int stream, const float *env_action)
{
    trop_policy_from_env(teaching->policy, env_action, 1, teaching->taken);
    trop_percept_set_action(teaching->policy->senses.percept, memory_of(teaching, stream),
                            teaching->taken);
}

/* In a hierarchy the teacher plays whole turns, and the rows get what was really done. */
static trop_status act_in_turns(trop_teaching *teaching, trop_actor *actor,
                                const float *observations)
{
    size_t streams = actor->plan.streams, size = actor->policy->spaces.action.size;
    teaching->may_be_absent = false;
    actor->levels->has_teacher = true;
    TROP_TRY(trop_actor_act(actor, observations));
    trop_policy_from_env(actor->policy, teaching->labels, streams, teaching->labels);
    TROP_TRY(trop_follow_teacher(actor, teaching->labels));
    for (size_t i = 0; teaching->memories && i < streams; i++)
        tell_action(teaching, (int)i, actor->env_action + i * size);
    return TROP_OK;
}

trop_status trop_act_taught(trop_teaching *teaching, trop_actor *actor, const float *observations,
                            int64_t round)
{
    const trop_spaces *spaces = &actor->policy->spaces;
    size_t size = spaces->action.size;
    if (teaching->may_be_absent && !has_teacher(teaching))
        return trop_actor_act(actor, observations);
    TROP_TRY(ask(teaching, spaces, observations, actor->plan.streams));
    if (actor->levels)
        return act_in_turns(teaching, actor, observations);
    TROP_TRY(trop_actor_act(actor, observations));
    trop_policy_from_env(actor->policy, teaching->labels, actor->plan.streams, actor->action);
    double share = trop_teacher_share(teaching, round);
    for (int stream = 0; stream < actor->plan.streams; stream++) {
        float *env_action = actor->env_action + stream * size;
        if (trop_random_uniform(&teaching->random, 0, 1) < share)
            memcpy(env_action, teaching->labels + stream * size, sizeof(float) * size);
        else if (teaching->memories)
            tell_action(teaching, stream, env_action);
    }
    return TROP_OK;
}

void trop_teaching_forget(trop_teaching *teaching, int stream)
{
    if (teaching->memories)
        memset(memory_of(teaching, stream), 0, sizeof(float) * trop_memory_size(teaching->policy));
}
