/* The way of an off-policy batch from the replay, or a dataset, to the device. */
#ifndef TROP_ALGO_BATCHES_H
#define TROP_ALGO_BATCHES_H

#include "algo/off_policy.h"

/* Fills self->sampled, or for a recurrent policy self->windows. */
void trop_draw_batch(trop_off_policy *self);

/* Uploads these windows or, without any, these transitions. */
trop_batch trop_upload_batch(trop_off_policy *self, trop_tape *t, trop_transitions *transitions,
                             trop_windows *windows);

/* For a rule that needs them: the action that was taken on each next observation of the update's
 * batch; or, where none was, that row of `otherwise`. */
trop_tensor trop_next_actions(trop_off_policy *self, trop_tape *t, trop_tensor otherwise);

#endif
