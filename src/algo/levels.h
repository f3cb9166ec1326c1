/* The learner of a hierarchy is made of learners, each with a replay of its own. It follows the
 * actor's steps, and hands each turn that ends to its algorithm, which says what the level learns
 * from that. */
#ifndef TROP_ALGO_LEVELS_H
#define TROP_ALGO_LEVELS_H

#include "algo/off_policy.h"
#include "rl/level_actors.h"

/* What every hierarchy's table of options includes. */
#define TROP_LEVEL_OPTIONS(X) \
    TROP_ATTEMPTS_OPTION(X) \
    TROP_SUBGOAL_OPTIONS(X) \
    TROP_NETWORK_OPTIONS(X) TROP_OPTIMISER_OPTIONS(X) TROP_BATCH_OPTIONS(X) TROP_ROUND_OPTIONS(X)

/* One action of level 0, or one subgoal of a higher level with all that was done to reach it. */
typedef struct {
    const float *from, *to; /* Observations. */
    const float *choice;
    float reward;   /* The environment's, summed. */
    bool is_final;  /* The episode terminated. */
    bool is_missed; /* The level below did not reach this subgoal. */
    int mode_below; /* How that played. */
} trop_attempt;

typedef struct {
    int level;
    const float *goal;
    int mode;
    const trop_attempt *attempts;
    int count;
} trop_played_turn;

/* The choice that an attempt should be taken for, and what that earns towards this goal. */
typedef struct {
    const trop_attempt *attempt;
    const float *goal, *choice;
    float reward;
    bool is_last; /* Its discount is 0, not gamma. */
} trop_lesson;

/* A level may have a learner of each role, which train the same policy. */
typedef enum { TROP_REINFORCER, TROP_IMITATOR } trop_level_role;

typedef struct trop_levels trop_levels;
typedef trop_status trop_turn_rule(trop_levels *self, const trop_played_turn *turn);

typedef struct {
    trop_turn_rule *learn_from;
    const trop_algorithm *algorithms[2]; /* For each role, or NULL. */
    double imitation_rate;               /* A factor on the imitators' learning rate. */
} trop_levels_plan;

struct trop_levels {
    trop_learner learner;
    trop_levels_plan plan;
    trop_off_policy_options options;
    const trop_hierarchy *hierarchy;
    trop_random random;

    float *records; /* For each stream, each level's attempts in the turn under way. */
    trop_attempt *attempts;
    float *state, *views, *choice;
    trop_chunk chunks[TROP_MOST_LEVELS];

    double success[TROP_MOST_LEVELS]; /* The share of recent turns that reached their goals. */
    int64_t turns[TROP_MOST_LEVELS];
    int64_t steps, waited, new_steps;
    const char *(*tags)[8]; /* For each level. */
};

trop_status trop_levels_init(trop_levels *self, const trop_levels_plan *plan);

/* NULL if there is none. */
static inline trop_learner *trop_learner_of(const trop_levels *self, trop_level_role role,
                                            int level)
{
    return self->learner.inner[role * TROP_MOST_LEVELS + level];
}

/* Adds a transition to the replay of that learner, if there is one. */
trop_status trop_teach(trop_levels *self, trop_level_role role, int level,
                       const trop_lesson *lesson);

/* Whether the turn had reached this goal after attempt i, with any reward that it asks for. */
bool trop_has_reached(const trop_hierarchy *h, const trop_played_turn *turn, int i,
                      const float *goal);

typedef struct {
    float values[TROP_MOST_SUBGOAL_ENTRIES + 1];
} trop_goal;

/* The goal that was met by coming to an observation with this much reward. */
trop_goal trop_goal_met(const trop_hierarchy *h, const float *observation, float reward);

/* The same, for the turn up to attempt i. */
trop_goal trop_goal_met_by(const trop_hierarchy *h, const trop_played_turn *turn, int i);

#endif
