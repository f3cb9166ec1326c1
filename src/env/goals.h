/* An environment's goals: where they lie in an observation, and when one is reached. */
#ifndef TROP_ENV_GOALS_H
#define TROP_ENV_GOALS_H

#include "env/spaces.h"

typedef struct {
    int size;                    /* Of one goal; 0 if there are none. */
    int achieved_at, desired_at; /* Their first entries in an observation. */
    const float *thresholds;     /* NULL if the environment gives none. */
    const bool *is_angle;
    const float *low, *high; /* Where subgoals may lie; may be infinite. */
    trop_status (*judge)(void *self, const trop_goal_pairs *pairs);
    void *self;
} trop_goals;

/* Finds the goals' parts by name, checks what is given, and copies it into the arena. */
trop_status trop_goals_init(trop_goals *goals, trop_arena *arena, const trop_spaces *spaces,
                            const trop_env_goals *given, void *self);

/* Refuses if there are none, and says how to supply them. `user` is what needs them. */
trop_status trop_goals_require(const trop_goals *goals, const char *user, const char *env_id);

/* Asks the environment, in one call. A reward that is not finite fails. */
trop_status trop_goals_judge(const trop_goals *goals, const trop_goal_pairs *pairs);

/* Entry i of achieved - desired; for an angle, from -pi to pi. */
static inline float trop_goal_gap(const trop_goals *goals, int i, float achieved, float desired)
{
    float gap = achieved - desired;
    return goals->is_angle[i] ? remainderf(gap, 2 * (float)M_PI) : gap;
}

/* Whether every entry is within its threshold. There must be thresholds. */
static inline bool trop_goal_is_within(const trop_goals *goals, const float *achieved,
                                       const float *desired)
{
    for (int i = 0; i < goals->size; i++)
        if (!(fabsf(trop_goal_gap(goals, i, achieved[i], desired[i])) <= goals->thresholds[i]))
            return false;
    return true;
}

#endif
