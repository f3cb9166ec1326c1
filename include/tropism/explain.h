/* What a hierarchy means to do, beside what it does. */
#ifndef TROPISM_EXPLAIN_H
#define TROPISM_EXPLAIN_H

#include "tropism/policy.h"

/* A subgoal that was set in play. */
typedef struct {
    int32_t level;       /* Of the level that set it, from 1 up. */
    int64_t step, steps; /* When it was set, and how long it was pursued. */
    bool is_far;         /* It was beyond the threshold from where it was set. */
    bool is_reached;     /* The state was within the threshold when that ended. */
    const float *values;
} trop_subgoal;

/* Of one level's subgoals, in all episodes. */
typedef struct {
    int64_t set, far, reached, far_and_reached;
} trop_subgoal_tally;

typedef struct {
    int32_t levels;
    int32_t size;           /* A subgoal sets so many entries of the observation: */
    const int32_t *entries; /* these. */
    const float *thresholds;
    bool asks_reward; /* A subgoal then has one more value, the scaled reward to gather. */

    /* Rows of `size` values: where the plan starts, and then the top's subgoals, each chosen as if
     * the one before had been reached exactly. */
    const float *plan;
    int64_t plan_rows;

    /* Of the first episode: such a row for each observation, and all subgoals in order. */
    const float *path;
    int64_t path_rows;
    const trop_subgoal *subgoals;
    int64_t subgoal_count;

    const trop_subgoal_tally *tallies; /* For each level; that of level 0 is empty. */
    double return_mean;
    /* Of as many episodes in which the top's subgoals are drawn at random from all that it set. */
    double shuffled_return_mean;
    /* The share of each that met the goal, be it the task's or the option's; NaN without one. */
    double success_rate, shuffled_success_rate;
} trop_explanation;

typedef struct {
    int64_t episodes;         /* They start as those of trop_policy_evaluate do, */
    uint64_t seed;            /* with this seed. */
    const float *observation; /* Where the plan starts; NULL is where the first episode does. */
} trop_explain_request;

/* Refuses a policy that sets no subgoals. watcher may be NULL. On failure *out is NULL. */
TROP_API trop_status trop_policy_explain(trop_policy *policy, const trop_env_source *env,
                                         const trop_explain_request *request,
                                         const trop_watcher *watcher, trop_explanation **out);
TROP_API void trop_explanation_free(trop_explanation *explanation); /* NULL is allowed. */

#endif
