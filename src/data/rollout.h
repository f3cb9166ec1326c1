/* One chunk, unpacked for learning on-policy, and dealt out in shuffled minibatches. */
#ifndef TROP_DATA_ROLLOUT_H
#define TROP_DATA_ROLLOUT_H

#include "data/chunk.h"

/* Arrays that follow one another in one block, so that one upload carries them. */
typedef struct {
    float *observation, *action, *log_prob;
    float *value, *advantage, *target; /* For the learner to fill. */
} trop_samples;

typedef struct {
    trop_layout layout;
    int streams, most_steps;
    int32_t batch_size;
    int32_t rows;
    trop_samples all; /* Stream after stream. */
    float *reward;
    uint8_t *kind;

    /* Steps are dealt in sequences, which for a policy without memory are one step long. */
    int32_t longest, length, sequences;
    int32_t *stream_steps;
    float *states, *first_states; /* The policy's: before each row, and each sequence dealt. */

    trop_samples minibatch; /* Time-major. */
    int32_t *order;         /* Of the sequences' first rows. */
    int32_t dealt;          /* In this epoch. */
    trop_random random;
} trop_rollout;

typedef struct {
    trop_layout layout;
    int streams, steps; /* The latter of each stream. */
    int64_t batch_size; /* 0 is the whole rollout. */
    int sequence_length;
} trop_rollout_plan;

trop_status trop_rollout_init(trop_rollout *rollout, trop_store *store,
                              const trop_rollout_plan *plan, uint64_t seed);

/* Takes every row, and returns how many of them are steps. */
int trop_rollout_take(trop_rollout *rollout, const trop_chunk *chunk);

/* Drops the rows that are not steps, once their values have served the advantages. */
void trop_rollout_keep_steps(trop_rollout *rollout);

/* For one that came from a file: whether it has minibatches, and they lie within its rows. */
bool trop_rollout_can_deal(const trop_rollout *rollout);

/* In an epoch. */
int trop_rollout_minibatches(const trop_rollout *rollout);

/* Fills rollout->minibatch and returns its steps, which are fewer at the end of an epoch. */
int trop_rollout_next_minibatch(trop_rollout *rollout);

#endif
