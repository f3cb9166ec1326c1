/* Batches of unrolls, for IMPALA. A replay's rings are the queue: each stream is dealt once, in
 * order, in pieces of the plan's `length`. Older pieces, drawn at random, may fill up a batch. */
#ifndef TROP_DATA_UNROLLS_H
#define TROP_DATA_UNROLLS_H

#include "data/replay.h"

typedef struct {
    trop_replay *replay;
    int count;
    int rows;       /* Of each: its length, and one more for where it led. */
    int64_t *dealt; /* For each stream, the first row that is still queued. */
    int32_t turn;   /* The stream to deal from next. */

    /* Time-major, and in one block. */
    float *percepts;
    float *state; /* The policy's, before each unroll. */
    float *action, *log_prob, *reward, *discount;
    float *is_step; /* 0 in the last row, and where an episode ends. */
    float *weight;  /* Turns a mean over the rows into one over the steps. */
    size_t floats;
} trop_unrolls;

trop_status trop_unrolls_init(trop_unrolls *unrolls, trop_store *store, trop_replay *replay,
                              int count);

int64_t trop_unrolls_queued(const trop_unrolls *unrolls);

/* Fills the batch, with `fresh` from the queue, which must hold that many and at least one. */
void trop_unrolls_deal(trop_unrolls *unrolls, int fresh);

#endif
