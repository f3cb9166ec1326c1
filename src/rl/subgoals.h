/* What the levels of a hierarchy ask of one another: some entries of the observation, inside a box,
 * to within thresholds. The task's own goal, if there is one, is in the same entries. */
#ifndef TROP_RL_SUBGOALS_H
#define TROP_RL_SUBGOALS_H

#include "base/settings.h"
#include "env/goals.h"

enum { TROP_MOST_SUBGOAL_ENTRIES = 32 };

#define TROP_SUBGOAL_OPTIONS(X) \
    X(TEXT, subgoal_entries, "auto", 0, 0, \
      "Entries of the observation, from 0, that a subgoal sets; auto is achieved_goal, or all") \
    X(TEXT, subgoal_low, "auto", 0, 0, "Least value of each; auto is the task's") \
    X(TEXT, subgoal_high, "auto", 0, 0, "Greatest value of each; auto is the task's") \
    X(TEXT, subgoal_thresholds, "auto", 0, 0, \
      "How far off each may be when it is reached; auto is the goal's, or 1/40 of its range") \
    X(TEXT, subgoal_angles, "auto", 0, 0, \
      "Which entries of a subgoal, from 0, are in radians and wrap round; auto is the task's") \
    X(TEXT, hidden_entries, "none", 0, 0, \
      "Entries of the observation, from 0, that levels below the top are not shown")

#define TROP_END_GOAL_OPTIONS(X) \
    X(TEXT, goal, "auto", 0, 0, "A value for each entry of a subgoal; auto is desired_goal") \
    X(TEXT, goal_thresholds, "auto", 0, 0, \
      "How far off each may be when the goal is reached; auto is the task's")

typedef struct {
    int size;
    int entries[TROP_MOST_SUBGOAL_ENTRIES];
    float low[TROP_MOST_SUBGOAL_ENTRIES], high[TROP_MOST_SUBGOAL_ENTRIES];
    float thresholds[TROP_MOST_SUBGOAL_ENTRIES];
    bool is_angle[TROP_MOST_SUBGOAL_ENTRIES];

    int desired_at, desired_size; /* The part "desired_goal", whose size is 0 if there is none. */
    int hidden[TROP_MOST_SUBGOAL_ENTRIES], hidden_count; /* Counted without that part. */
    bool has_fixed_goal;                                 /* `goal` takes that part's place. */
    float goal[TROP_MOST_SUBGOAL_ENTRIES], goal_thresholds[TROP_MOST_SUBGOAL_ENTRIES];
} trop_subgoals;

/* Writes what an environment says of its goals into the options that are auto, so that a saved
 * policy needs no environment. */
trop_status trop_subgoals_fit_options(trop_settings *settings, const trop_goals *goals);

trop_status trop_subgoals_init(trop_subgoals *subgoals, const trop_settings *settings,
                               const trop_spaces *spaces, bool needs_goal, const char *env_id);

/* Refuses a fixed goal that is further outside the box than its threshold, and so out of reach. */
trop_status trop_subgoals_check_goal(const trop_subgoals *subgoals);

/* The subgoal that an observation meets exactly. */
void trop_attained(const trop_subgoals *subgoals, const float *observation, float *subgoal);

/* A level chooses an angle by how far it is from the present one: else its network would have to
 * jump from pi to -pi. These change a choice made at this observation into a subgoal, and back. */
void trop_choice_to_subgoal(const trop_subgoals *subgoals, const float *observation, float *values);
void trop_subgoal_to_choice(const trop_subgoals *subgoals, const float *observation, float *values);

/* Entry i of the way from an observation to a subgoal. */
static inline float trop_way_to(const trop_subgoals *subgoals, int i, const float *observation,
                                const float *subgoal)
{
    float way = subgoal[i] - observation[subgoals->entries[i]];
    return subgoals->is_angle[i] ? remainderf(way, 2 * (float)M_PI) : way;
}

#endif
