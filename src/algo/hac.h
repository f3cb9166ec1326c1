/* The transitions of hierarchical actor-critic, which its descendant keeps. */
#ifndef TROP_ALGO_HAC_H
#define TROP_ALGO_HAC_H

#include "algo/actor_critic.h"
#include "algo/levels.h"

#define TROP_HINDSIGHT_GOALS_OPTION(X) \
    X(INT, hindsight_goals, "3", 0, 100, "States of each turn that are also learned as its goal")

/* What the tables of both include. */
#define TROP_HAC_OPTIONS(X) \
    TROP_LEVELS_OPTION(X) \
    TROP_HINDSIGHT_GOALS_OPTION(X) \
    TROP_LEVEL_EXPLORATION_OPTIONS(X) \
    TROP_LEVEL_OPTIONS(X) \
    TROP_GAMMA_OPTION(X) \
    TROP_WARM_UP_OPTIONS(X) \
    TROP_CRITICS_OPTIONS(X) TROP_CRITIC_OPTION(X) TROP_TARGET_CRITIC_OPTIONS(X)

/* The subgoal that an attempt is taken for in hindsight: the one proposed if that was reached, else
 * the one attained. `room` may hold it. An action is taken for itself. */
const float *trop_hindsight_action(const trop_hierarchy *h, int level, const trop_attempt *attempt,
                                   trop_goal *room);

/* Stores the first `count` attempts of a turn, with hindsight actions, as aimed at this goal. */
trop_status trop_aim_attempts(trop_levels *self, const trop_played_turn *turn, int count,
                              const float *goal);

static inline bool trop_failed_test(const trop_attempt *attempt)
{
    return attempt->is_missed && attempt->mode_below == TROP_TESTED;
}

/* Stores each subgoal of the turn that failed its test, with the reward -H and no future. */
trop_status trop_punish_misses(trop_levels *self, const trop_played_turn *turn);

#endif
