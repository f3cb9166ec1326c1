#include "env/goals.h"

#include <string.h>

#include "base/text.h"

static trop_status find_part(const trop_spaces *spaces, const char *name, const trop_space **part,
                             int *first_entry)
{
    *first_entry = 0;
    for (*part = spaces->parts; *part < spaces->parts + spaces->part_count; ++*part) {
        if (strcmp((*part)->name, name) == 0)
            return TROP_OK;
        *first_entry += (*part)->size;
    }
    return trop_fail(TROP_BAD_INPUT,
                     "there are goals, but no part of the observation is named \"%s\"; give it the "
                     "parts observation, achieved_goal and desired_goal",
                     name);
}

static trop_status check_entry(const trop_goals *goals, int i)
{
    if (goals->thresholds && !(goals->thresholds[i] >= 0))
        return trop_fail(TROP_BAD_INPUT, "entry %d of a goal has threshold %s; give 0 or more", i,
                         trop_float_text(goals->thresholds[i]).text);
    if (!(goals->low[i] <= goals->high[i]))
        return trop_fail(TROP_BAD_INPUT,
                         "entry %d of a subgoal is from %s to %s, which no number is; low must not "
                         "exceed high",
                         i, trop_float_text(goals->low[i]).text,
                         trop_float_text(goals->high[i]).text);
    return TROP_OK;
}

/* Zeros if there is no original. */
static void *copy_of(trop_arena *arena, const void *original, int count, size_t bytes)
{
    void *copy = trop_arena_take(arena, (size_t)count, bytes);
    return copy && original ? memcpy(copy, original, (size_t)count * bytes) : copy;
}

trop_status trop_goals_init(trop_goals *goals, trop_arena *arena, const trop_spaces *spaces,
                            const trop_env_goals *given, void *self)
{
    trop_goals g = {.judge = given->judge, .self = self};
    const trop_space *achieved, *desired;
    TROP_TRY(find_part(spaces, "achieved_goal", &achieved, &g.achieved_at));
    TROP_TRY(find_part(spaces, "desired_goal", &desired, &g.desired_at));
    if (achieved->size != desired->size || achieved->kind != desired->kind)
        return trop_fail(TROP_BAD_INPUT,
                         "achieved_goal is %s, but desired_goal is %s; give both the same space",
                         trop_space_describe(achieved).text, trop_space_describe(desired).text);
    g.size = achieved->size;
    if (given->thresholds)
        g.thresholds = copy_of(arena, given->thresholds, g.size, sizeof(float));
    g.is_angle = copy_of(arena, given->is_angle, g.size, sizeof(bool));
    g.low = copy_of(arena, given->low ? given->low : achieved->low, g.size, sizeof(float));
    g.high = copy_of(arena, given->high ? given->high : achieved->high, g.size, sizeof(float));
    TROP_TRY(arena->status);
    for (int i = 0; i < g.size; i++)
        TROP_TRY(check_entry(&g, i));
    *goals = g;
    return TROP_OK;
}

trop_status trop_goals_require(const trop_goals *goals, const char *user, const char *env_id)
{
    if (goals->size)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "%s needs a task with goals, but %s has none; give its observation the parts "
                     "achieved_goal and desired_goal, and give it compute_reward (Gymnasium) or a "
                     "trop_task_goal (C); or try a built-in one, such as FourRooms-v0",
                     user, env_id);
}

trop_status trop_goals_judge(const trop_goals *goals, const trop_goal_pairs *pairs)
{
    TROP_TRY(goals->judge(goals->self, pairs));
    for (int i = 0; i < pairs->count; i++)
        if (!isfinite(pairs->reward[i]))
            return trop_fail(
                TROP_FAILED,
                "the environment judged a goal to earn %s, but a reward must be finite",
                isnan(pairs->reward[i]) ? "NaN" : trop_float_text(pairs->reward[i]).text);
    return TROP_OK;
}
