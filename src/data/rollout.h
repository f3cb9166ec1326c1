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
    int32_t rows;
    trop_samples all; /* Stream after stream. */
    float *reward;
    uint8_t *kind;

    trop_samples minibatch;
    int32_t *order;
    int32_t dealt; /* In this epoch. */
    trop_random random;
} trop_rollout;

trop_status trop_rollout_init(trop_rollout *rollout, trop_store *store, const trop_layout *layout,
                              int most_steps, int batch_size, uint64_t seed);

/* Takes every row, and returns how many of them are steps. */
int trop_rollout_take(trop_rollout *rollout, const trop_chunk *chunk);

/* Drops the rows that are not steps, once their values have served the advantages. */
void trop_rollout_keep_steps(trop_rollout *rollout);

/* Fills rollout->minibatch and returns its size, which is less at the end of an epoch. */
int trop_rollout_next_minibatch(trop_rollout *rollout, int size);

#endif
