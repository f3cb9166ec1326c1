/* Sequence replay (Kapturowski et al., "Recurrent experience replay", R2D2).
 *
 * A window is consecutive rows of one stream: those of the burn-in, those that are trained on, and
 * n_steps more for their targets. It runs on across the ends of episodes, where percepts say to
 * forget; so no step is too early in its episode to be trained on. */
#ifndef TROP_DATA_WINDOWS_H
#define TROP_DATA_WINDOWS_H

#include "data/replay.h"

typedef struct {
    int count;
    int steps; /* Of each. */
    trop_row_id *ids;
    float *importance;

    /* Time-major, and in one block. */
    float *percepts;
    float *state;          /* The policy's, before each window. */
    float *row, *next_row; /* Where each transition's observations are, after the burn-in. */
    size_t floats;

    /* One for each trained row, without observations. A row that is no step repeats another
     * transition with weight 0, and the other weights make up for it. */
    trop_transitions transitions;
} trop_windows;

trop_status trop_windows_init(trop_windows *windows, trop_arena *arena, const trop_replay *replay,
                              int count);

/* Draws and gathers. */
void trop_windows_sample(trop_windows *windows, trop_replay *replay, double beta);

/* Fills the windows that `ids` names. */
void trop_windows_gather(trop_windows *windows, const trop_replay *replay);

/* Turns the transitions' errors into one for each window, in place. */
void trop_windows_pool_errors(const trop_windows *windows, float *errors, double eta);

/* Room for the percepts of `count` runs of rows, time-major, and for the state before each. */
typedef struct {
    int count, steps;
    float *percepts, *state;
} trop_sequences;

/* Fills sequence i from this row on. Rows that the stream never had are zeros. */
void trop_read_sequence(const trop_replay *replay, trop_row_id id, const trop_sequences *into,
                        size_t i);

#endif
