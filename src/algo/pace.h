/* When a learner with a replay updates. One that takes turns with its actor waits for train_freq
 * steps or episodes. Many actors have no turns to count, so their steps earn updates at a rate. */
#ifndef TROP_ALGO_PACE_H
#define TROP_ALGO_PACE_H

#include "algo/crew_options.h"
#include "algo/learner.h"

#define TROP_PACE_OPTIONS(X) \
    X(INT, train_freq, "1", 1, 1e9, "Steps of every environment, or episodes, between updates") \
    X(CHOICE, train_freq_unit, "step", "step|episode", 0, "What train_freq counts") \
    X(INT, gradient_steps, "1", -1, 1e9, "Updates made then; -1 is one for each new transition")

#define TROP_BURST_OPTION(X) \
    X(BOOL, warmup_burst, "false", 0, 0, "End the warm-up with an update for each of its steps")

typedef struct {
    TROP_PACE_OPTIONS(TROP_OPTION_FIELD)
    TROP_BURST_OPTION(TROP_OPTION_FIELD)
    TROP_WARM_UP_OPTIONS(TROP_OPTION_FIELD)
} trop_pace_options;

typedef struct {
    trop_pace_options options;
    trop_crew_options crew;
    trop_learner *learner;
    int64_t steps;
    int64_t waited, new_steps; /* Since the last round: train_freq's units, and transitions. */
    int64_t has_started;       /* Only a learner that may burst keeps this in its store. */
    double owed; /* The part of an update that is due, where steps earn them at a rate. */
} trop_pace;

typedef struct {
    int64_t steps, episodes;
} trop_inserts;

void trop_pace_init(trop_pace *pace, trop_learner *learner);

trop_inserts trop_inserts_in(const trop_chunk *chunk);

/* Counts these, and tells whether they start a round. Its updates are then the learner's `due`:
 * none in the warm-up, or if there is too little to draw from. */
bool trop_pace_count(trop_pace *pace, trop_inserts inserts, bool has_enough);

#endif
