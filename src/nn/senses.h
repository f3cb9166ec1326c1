/* From an environment's observations to what networks read. Nothing here is trained, so an agent's
 * actor and critics share it, and a batch goes through it once. */
#ifndef TROP_NN_SENSES_H
#define TROP_NN_SENSES_H

#include "grad/ops.h"
#include "nn/moments.h"
#include "nn/norm.h"
#include "tropism/env.h"

/* What every network takes: `steps` moments in time of a batch, time-major. A network without
 * memory, such as an MLP, treats all rows alike and reads `values` alone. */
typedef struct {
    trop_tensor values; /* [1, steps * batch, width] */
    int steps;
    trop_tensor episode_start; /* NULL, or [1, steps * batch, 1]: 1 where memory is cleared. */
    trop_tensor state;         /* NULL, or [1, batch, any]: the memory before the first step. */
    trop_batch_mode batch_mode;
} trop_observed;

typedef struct {
    const trop_space *parts;
    int part_count;
    int size;  /* Of a raw observation. */
    int width; /* Of what a network reads, in which discrete entries are one-hot. */
    bool has_discrete;

    /* If it normalises: what has been seen, and what of that is in use. */
    trop_moments *moments;
    trop_device *device;
    float *mean_and_scale, *staged;
    float limit;
} trop_senses;

/* The parts must outlast it. A limit above 0 turns normalising on, and clips its results. */
trop_status trop_senses_init(trop_senses *senses, trop_store *store, const trop_space *parts,
                             int part_count, float limit);

/* Puts the moments seen so far to use. Call it between passes. */
void trop_senses_adapt(trop_senses *senses);

/* raw is [1, batch, size]. */
trop_observed trop_observe(trop_tape *t, const trop_senses *senses, trop_tensor raw);

#endif
