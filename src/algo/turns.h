/* A hierarchy's actor writes steps, but its levels learn from whole turns. A turn log gathers the
 * one into the other. */
#ifndef TROP_ALGO_TURNS_H
#define TROP_ALGO_TURNS_H

#include "data/layout.h"
#include "rl/hierarchy.h"

/* One action of level 0, or one subgoal of a higher level with all that was done to reach it. */
typedef struct {
    const float *from, *to; /* Observations. */
    const float *choice;
    float reward;     /* The environment's, summed. */
    bool is_final;    /* The episode terminated. */
    bool is_missed;   /* The level below did not reach this subgoal. */
    float mode_below; /* How that played. */
} trop_attempt;

typedef struct {
    int level;
    const float *goal;
    int mode;
    const trop_attempt *attempts;
    int count;
    bool is_judged;  /* It aimed at its goal, as a teacher or a top without one does not. */
    bool is_reached; /* And it got there. */
} trop_played_turn;

typedef struct {
    const trop_hierarchy *hierarchy;
    const trop_layout *layout;
    size_t record_size;
    float *records; /* For each stream, each level's attempts in the turn under way. */
    float *state;   /* The turns of the step that was last added. */
    trop_attempt *attempts;
} trop_turn_log;

/* How many attempts it keeps for each stream. */
int64_t trop_turn_log_length(const trop_hierarchy *h);

/* The layout must outlast it. */
trop_status trop_turn_log_init(trop_turn_log *log, trop_store *store, const trop_policy *policy,
                               const trop_layout *layout, int streams);

/* Returns how many levels, from 0 up, have their turns ended by this step. */
int trop_turn_log_add(trop_turn_log *log, int stream, const uint8_t *row, const uint8_t *next_row);

/* Call this for each of those, in order. The result lasts until the next call. */
trop_played_turn trop_turn_log_close(trop_turn_log *log, int stream, int level);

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
