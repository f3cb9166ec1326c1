/* The learner of a hierarchy is made of learners, each with a replay of its own. It follows the
 * actor's steps, and hands each turn that ends to its algorithm, which says what the level learns
 * from that. */
#ifndef TROP_ALGO_LEVELS_H
#define TROP_ALGO_LEVELS_H

#include "algo/off_policy.h"
#include "algo/turns.h"
#include "rl/level_actors.h"

/* What every hierarchy's table of options includes. */
#define TROP_LEVEL_OPTIONS(X) \
    TROP_ATTEMPTS_OPTION(X) \
    TROP_SUBGOAL_OPTIONS(X) \
    TROP_NETWORK_OPTIONS(X) TROP_OPTIMISER_OPTIONS(X) TROP_BATCH_OPTIONS(X) TROP_ROUND_OPTIONS(X)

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
    trop_pace pace;
    const trop_hierarchy *hierarchy;
    trop_random random;

    trop_turn_log log;
    float *views, *choice; /* Room for a lesson, as its level sees it. */
    trop_chunk chunks[TROP_MOST_LEVELS];

    double success[TROP_MOST_LEVELS]; /* The share of recent turns that reached their goals. */
    int64_t turns[TROP_MOST_LEVELS];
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

#endif
