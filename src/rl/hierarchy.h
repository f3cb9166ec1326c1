/* A policy made of policies. Level 0 acts; each level above it chooses a subgoal for the one below,
 * which then has a turn of so many attempts to reach it. The turns under way are the policy's
 * state, as a recurrent cell's is another policy's, so whatever plays that plays this. */
#ifndef TROP_RL_HIERARCHY_H
#define TROP_RL_HIERARCHY_H

#include "rl/policy.h"
#include "rl/subgoals.h"

enum { TROP_MOST_LEVELS = 4 };

#define TROP_LEVELS_OPTION(X) X(INT, levels, "2", 1, 4, "Levels, of which the lowest acts")

#define TROP_ATTEMPTS_OPTION(X) \
    X(INTS, attempts, "auto", 1, 10000, \
      "H, the attempts in a turn, from level 0 up; auto is 400, 20, 8 or 5, for 1 to 4 levels")

#define TROP_SUBGOAL_REWARD_OPTIONS(X) \
    X(REAL, subgoal_reward_low, "-10", -1e9, 1e9, "Least scaled reward that a subgoal asks for") \
    X(REAL, subgoal_reward_high, "10", -1e9, 1e9, "Greatest")

#define TROP_HIERARCHY_OPTIONS(X) \
    TROP_LEVELS_OPTION(X) \
    TROP_ATTEMPTS_OPTION(X) \
    TROP_SUBGOAL_OPTIONS(X) TROP_END_GOAL_OPTIONS(X) TROP_SUBGOAL_REWARD_OPTIONS(X)

typedef struct {
    TROP_HIERARCHY_OPTIONS(TROP_OPTION_FIELD)
} trop_hierarchy_options;

extern const trop_option_group trop_hierarchy_group;

typedef struct trop_hierarchy {
    int top; /* The number of the highest level. */
    trop_policy *levels[TROP_MOST_LEVELS];
    int attempts[TROP_MOST_LEVELS];
    trop_subgoals subgoals;
    bool has_end_goal; /* Else the top has no goal, and each of its attempts is a turn. */
    bool asks_reward;  /* A subgoal ends with the reward to gather on the way. */
    int goal_size;     /* With that reward. */
    int observation_size;
    float *view; /* For deciding. */
} trop_hierarchy;

/* How a turn is played in training. */
enum { TROP_EXPLORING, TROP_TESTED, TROP_TAUGHT };

/* All floats, as a policy's memory is. A state is a turn for each level, from 0 up. */
typedef struct {
    float limit;    /* Of its attempts; 0 if no turn is under way. */
    float attempts; /* Begun so far. */
    float is_timed; /* Reaching the goal does not end it. */
    float mode;
    float goal[];
} trop_turn;

enum { TROP_TURN_HEADER = sizeof(trop_turn) / sizeof(float) };

static inline trop_turn *trop_turn_of(const trop_hierarchy *h, const float *state, int level)
{
    return (trop_turn *)(state + (size_t)level * (TROP_TURN_HEADER + h->goal_size));
}

static inline bool trop_has_goal(const trop_hierarchy *h, int level)
{
    return level < h->top || h->has_end_goal;
}

/* Whether the option `goal` gave the policy, which may be NULL, an aim that its task knows not. */
static inline bool trop_has_own_goal(const trop_policy *policy)
{
    const trop_hierarchy *h = policy ? policy->hierarchy : NULL;
    return h && h->has_end_goal && h->subgoals.has_fixed_goal;
}

/* "level0" and so on: in a store, and in the logs. */
const char *trop_level_name(int level);

/* Makes the levels of a policy whose kind is a hierarchy's. Their weights join its store. */
trop_status trop_hierarchy_lay_out(trop_policy *policy);
trop_status trop_hierarchy_randomise(trop_hierarchy *h, uint64_t seed);
void trop_hierarchy_free(trop_hierarchy *h); /* NULL is allowed. */

/* The name of an option by which their weights would not fit each other, or NULL. */
const char *trop_hierarchy_unlike(const trop_hierarchy *a, const trop_hierarchy *b);

/* What a level's policy observes: the state, the way from there to the goal, and any reward that is
 * asked for. A top without a goal sees the observation itself. */
void trop_level_view(const trop_hierarchy *h, int level, const float *observation,
                     const float *goal, float *view);

/* Whether every entry of the state is within that level's threshold of the goal. */
bool trop_is_within(const trop_hierarchy *h, int level, const float *observation,
                    const float *goal);

/* For a state that came from a file: whether it is as a step, or an episode's start, leaves it. */
bool trop_turns_are_sound(const trop_hierarchy *h, const float *state);

/* How many levels, from 0 up, have their turns ended by coming to this observation. */
int trop_turns_ended(const trop_hierarchy *h, const float *state, const float *observation);

/* A step is: renew the turns; then, from the top down, take a choice from each level that must make
 * one. Level 0 always must, and its choice is the action. */
void trop_renew_turns(const trop_hierarchy *h, float *state, const float *observation);
void trop_take_choice(const trop_hierarchy *h, float *state, int level, const float *observation,
                      const float *choice);

static inline bool trop_must_choose(const trop_hierarchy *h, const float *state, int level)
{
    return level == 0 || trop_turn_of(h, state, level - 1)->limit == 0;
}

/* The second half of a step, with each level's best choice. The action is from -1 to 1. */
trop_status trop_choose_best(const trop_hierarchy *h, float *state, const float *observation,
                             float *action);

#endif
