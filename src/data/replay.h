/* The latest rows of each stream, in rings. Transitions are made from them when sampled. */
#ifndef TROP_DATA_REPLAY_H
#define TROP_DATA_REPLAY_H

#include "data/chunk.h"
#include "data/sum_tree.h"

typedef struct {
    int64_t capacity; /* Rows in all. */
    int streams;
    int n_steps;
    double gamma;
    bool is_prioritised;
    double alpha, epsilon; /* A priority is (|error| + epsilon)^alpha. */
    /* Sequence replay draws windows of `length` rows, after `burn_in` more. Else both are 0. */
    int length, burn_in;
} trop_replay_plan;

/* A row: the how-manyth that its stream ever had. It outlives the row, and then names nothing. */
typedef struct {
    int stream;
    int64_t number;
} trop_row_id;

/* Arrays that follow one another in one block, so that one upload carries them. */
typedef struct {
    int count;
    float *observation, *next_observation, *action;
    float *reward;   /* The discounted sum over m steps: n, or what the episode has left. */
    float *discount; /* gamma^m, or 0 if the episode terminated. */
    float *weight;   /* Corrects for the priorities; else unset. */
    size_t floats;
    trop_row_id *ids;
} trop_transitions;

typedef struct {
    trop_store store; /* Names all but the rows and their priorities, which are saved in parts. */
    trop_replay_plan plan;
    trop_layout layout;
    int64_t ring;     /* Rows for each stream. */
    int64_t *written; /* For each stream, rows ever added. */
    int reach;        /* How many earlier rows a sample needs. */
    int stride;       /* Samples start at multiples of this, so windows overlap by half. */
    int64_t steps;    /* How many of the rows held are steps. */
    uint8_t *rows;
    trop_random random;
    trop_sum_tree priorities; /* Its leaves are one stream's ring after another. */
    double highest_priority;
} trop_replay;

/* Refuses a replay that would not fit in the machine's memory. Free it even after a failure. */
trop_status trop_replay_init(trop_replay *replay, trop_layout layout, const trop_replay_plan *plan,
                             uint64_t seed);
void trop_replay_free(trop_replay *replay);

/* For one that came from files: whether its rows, counts and priorities agree. */
bool trop_replay_is_sound(const trop_replay *replay);

trop_status trop_transitions_init(trop_transitions *transitions, trop_arena *arena,
                                  const trop_layout *layout, int count);

/* Some of the transitions, in the same memory. */
trop_transitions trop_transitions_part(const trop_transitions *all, const trop_layout *layout,
                                       int first, int count);

/* The first row of a stream that may be sampled. Older ones are kept for the sake of later ones. */
static inline int64_t trop_replay_oldest(const trop_replay *replay, int stream)
{
    return TROP_MAX(0, replay->written[stream] - replay->ring + replay->reach);
}

/* Where a row is, until it is overwritten. */
uint8_t *trop_replay_row(const trop_replay *replay, trop_row_id id);

/* New steps get the highest priority so far. */
void trop_replay_add(trop_replay *replay, const trop_chunk *chunk);

/* Picks the first rows of `count` samples, and with priorities their importance weights, whose
 * exponent is beta. The replay must hold a step. */
void trop_replay_draw(trop_replay *replay, int count, double beta, trop_row_id *ids,
                      float *weights);

/* Puts a row's percept together from it and the rows before. */
void trop_replay_percept(const trop_replay *replay, trop_row_id id, float *percept);

/* Fills the action, reward and discount of transition i from a step. Returns how many rows later
 * its next observation is. */
int trop_replay_follow(const trop_replay *replay, trop_row_id id, trop_transitions *out, size_t i);

/* Reads the action that was taken on a transition's next observation; false if none was. */
bool trop_replay_next_action(const trop_replay *replay, trop_row_id id, float *action);

/* Draws and gathers. */
void trop_replay_sample(trop_replay *replay, trop_transitions *out, double beta);

/* Fills the transitions that out->ids names, each of which must be a step. */
void trop_replay_gather(const trop_replay *replay, trop_transitions *out);

/* Does nothing if the row has been overwritten since. */
void trop_replay_prioritise(trop_replay *replay, trop_row_id id, double error);

/* A window's error is eta of its steps' largest, and the rest of their mean. */
typedef struct {
    double largest, total;
    int count;
} trop_pooled_error;

static inline void trop_pool_error(trop_pooled_error *pooled, double error)
{
    *pooled =
        (trop_pooled_error){fmax(pooled->largest, error), pooled->total + error, pooled->count + 1};
}

static inline double trop_error_of(const trop_pooled_error *pooled, double eta)
{
    double mean = pooled->total / pooled->count;
    return mean + eta * (pooled->largest - mean);
}

/* Gives first priorities to the chunk that was last added, from errors that are laid out as its
 * rows. A window goes by those of its steps that are in this chunk. */
void trop_replay_rate(trop_replay *replay, const trop_chunk *chunk, const float *errors,
                      double eta);

#endif
