/* The space that a log's actions suggest, for a log that states none. */
#ifndef TROP_DATA_ACTION_GUESS_H
#define TROP_DATA_ACTION_GUESS_H

#include "env/spaces.h"

typedef struct {
    int size;
    float *low, *high;
    bool may_be_discrete;
} trop_action_guess;

/* Check the arena's status. */
trop_action_guess *trop_action_guess_new(trop_arena *arena, int size, bool guesses_kind);

void trop_action_guess_see(trop_action_guess *guess, const float *action);

/* Once an action has been seen: sets the space's bounds, and its kind if that was to be guessed. */
void trop_action_guess_settle(trop_action_guess *guess, trop_space *space);

#endif
