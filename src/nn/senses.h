/* From an environment's observations to what networks read. Nothing here is trained, so an agent's
 * actor and critics share it, and a batch goes through it once. */
#ifndef TROP_NN_SENSES_H
#define TROP_NN_SENSES_H

#include "nn/distribution.h"
#include "nn/moments.h"
#include "nn/norm.h"
#include "nn/percept.h"

enum { TROP_MOST_IMAGES = 8 };

/* What every network takes: `steps` moments in time of a batch, time-major. */
typedef struct {
    trop_tensor values; /* [1, steps * batch, width]; NULL if there are only pictures. */
    int steps;
    trop_tensor images[TROP_MOST_IMAGES]; /* Each row is [height, width, frames, channels]. */
    trop_tensor mask; /* NULL, or 1 for each output of a discrete head that may be chosen. */

    /* For a recurrent network. */
    trop_tensor last_action;
    trop_tensor episode_start; /* 1 where memory is cleared. */
    trop_tensor state;         /* [1, batch, any]: the policy's memory before the first step. */
    int burn_in;               /* So many first steps only warm the memory up, and give no rows. */
    trop_tensor rows;          /* NULL, or the numbers of those later rows that are asked about. */

    struct trop_encodings *encodings; /* NULL, or what encoders have made of all this so far. */
    trop_batch_mode batch_mode;
} trop_observed;

typedef struct {
    const trop_space *parts; /* With the mask, if there is one. */
    int part_count;
    bool has_mask;
    trop_image images[TROP_MOST_IMAGES]; /* The parts that are to be seen as pictures. */
    int image_count;
    trop_action_shape actions;
    int frames;
    bool is_recurrent;
    float limit; /* Above 0, it turns normalising on, and clips its results. */
} trop_senses_plan;

typedef struct {
    trop_senses_plan plan;
    trop_percept_shape percept;
    int size;    /* Of a percept. */
    bool is_raw; /* A percept is just the observation. */

    /* A frame holds the parts that are numbers, then the mask, then the pictures. */
    const trop_space *parts;
    int part_count;
    int numbers, mask_size;
    trop_packed_image packed[TROP_MOST_IMAGES];
    int width; /* Of `values`: all frames' numbers, in which discrete ones are one-hot. */
    bool has_discrete;
    float *real_choices; /* The mask that hides the padding of unequal choices, or NULL. */

    /* If it normalises: what has been seen, and what of that is in use. */
    trop_moments *moments;
    trop_device *device;
    float *mean_and_scale, *staged;
} trop_senses;

/* The plan's spaces must outlast it. */
trop_status trop_senses_init(trop_senses *senses, trop_store *store, const trop_senses_plan *plan);

/* Puts the moments seen so far to use. Call it between passes. */
void trop_senses_adapt(trop_senses *senses);

/* Writes an observation as a frame. */
void trop_senses_pack(const trop_senses *senses, const float *observation, float *frame);
void trop_senses_unpack(const trop_senses *senses, const float *frame, float *observation);

/* percepts is [1, rows, size]. Each row is a batch's single step, until the caller says more. */
trop_observed trop_observe(trop_tape *t, const trop_senses *senses, trop_tensor percepts);

/* Asks only about these rows of a sequence, which count from the end of its burn-in. */
trop_observed trop_observed_rows(trop_tape *t, trop_observed sequence, trop_tensor rows);

/* Two batches without memory or masks, as one. */
trop_observed trop_observed_stack(trop_tape *t, trop_observed top, trop_observed bottom);

#endif
