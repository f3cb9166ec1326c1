/* The actor of a hierarchy is made of actors, one to explore for each level. */
#ifndef TROP_RL_LEVEL_ACTORS_H
#define TROP_RL_LEVEL_ACTORS_H

#include "rl/actor.h"
#include "rl/hierarchy.h"

#define TROP_LEVEL_EXPLORATION_OPTIONS(X) \
    X(REAL, random_choices, "0", 0, 1, "Chance that an action or a subgoal is wholly random") \
    X(REAL, test_rate, "0", 0, 1, "Chance that a subgoal is tested, with no exploration below it")

#define TROP_TEACHER_SHARE_OPTIONS(X) \
    X(REAL, teacher_share, "0.5", 0, 1, "Chance that the teacher plays a turn") \
    X(REAL, teacher_noise, "0", 0, 2, \
      "Deviation of an offset that each of its turns adds to its actions, from -1 to 1")

typedef struct {
    TROP_LEVEL_EXPLORATION_OPTIONS(TROP_OPTION_FIELD)
    TROP_TEACHER_SHARE_OPTIONS(TROP_OPTION_FIELD)
} trop_level_actor_options;

typedef struct trop_level_actors {
    trop_actor each[TROP_MOST_LEVELS];
    trop_level_actor_options options;
    trop_random random;
    bool has_teacher; /* Whoever has one sets this, and then calls trop_follow_teacher. */
    float *offsets;   /* Of the teacher's actions, for each stream. */
    float *views, *best;
} trop_level_actors;

/* Each of these does for a hierarchy's actor what it alone needs. */
trop_status trop_level_actors_init(trop_actor *actor, const trop_settings *settings, uint64_t seed);
void trop_level_actors_free(trop_level_actors *actors); /* NULL is allowed. */

/* Fills actor->action and actor->next_states. */
trop_status trop_level_actors_act(trop_actor *actor, const float *observations);

/* After acting: where the turn is the teacher's, takes its action, which is from -1 to 1. */
trop_status trop_follow_teacher(trop_actor *actor, const float *teachers_actions);

#endif
