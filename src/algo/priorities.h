/* The TD errors that a prioritised replay goes by: of what an update drew, and of steps that are
 * new, so that those enter at their worth. */
#ifndef TROP_ALGO_PRIORITIES_H
#define TROP_ALGO_PRIORITIES_H

#include "algo/off_policy.h"

/* After a pass: fills self->errors with the sum of the critics' errors, unweighted. */
trop_status trop_read_errors(trop_off_policy *self, trop_td td);

/* Leaves the TD errors of these windows, or without any of these transitions, in self->errors. */
trop_status trop_find_errors(trop_off_policy *self, trop_transitions *transitions,
                             trop_windows *windows);

/* The transitions or windows of the last batch. */
typedef struct {
    int count;
    trop_row_id *ids;
    float *errors;
} trop_drawn;

trop_drawn trop_drawn_by(const trop_off_policy *self);
void trop_prioritise_drawn(trop_off_policy *self);

/* Gives the errors of the chunk that was last added to the learner's replay, laid out as its rows.
 * Near the chunk's end, a return has fewer than n_steps. */
trop_status trop_judge_newest(trop_off_policy *self, const trop_chunk *chunk, float *errors);

/* For an Ape-X actor, whose learner holds copies of the real one's weights, and never updates. */
trop_status trop_judge_for_another(trop_learner *learner, const trop_chunk *chunk, float *errors);

#endif
