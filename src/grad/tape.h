/* The tape runs each op at once and notes it, so that gradients can be carried back later.
 *
 * Work is done in passes, from trop_tape_begin to trop_tape_end. A pass reuses the memory of the
 * one before, whose tensors it ends; so steady training never allocates. A tape keeps its first
 * error and skips the ops that follow, so one check at the end is enough. */
#ifndef TROP_GRAD_TAPE_H
#define TROP_GRAD_TAPE_H

#include "grad/weights.h"

struct trop_tape {
    trop_store *store;
    trop_device *device;
    trop_status status;

    struct trop_node *nodes;
    int node_count;
    struct trop_node nothing; /* What ops give after an error. */

    struct trop_tape_block *first_block, *block;
    size_t used;

    trop_random *random; /* In the device's memory. */
    uint64_t draws;      /* Made in this pass. */

    float *fault; /* In the device's memory; see trop_adam_prepare_args. */
};

/* The tape's random stream is `name` in the store. NULL with the error set on failure. */
trop_tape *trop_tape_create(trop_store *store, const char *name, uint64_t seed);

void trop_tape_begin(trop_tape *t);
trop_status trop_tape_end(trop_tape *t);

/* Copies a tensor of the pass that has just ended to the host. */
trop_status trop_read(trop_tape *t, trop_tensor x, float *to);

/* Sets the gradients of these groups of weights, a list that ends with NULL, to those of
 * sign * loss. Nothing is computed that does not lead to them. */
void trop_backward(trop_tape *t, trop_tensor loss, float sign, trop_weights *const *groups);

/* The rest is for writing ops. */

/* Notes an op whose inputs are x, y and z, any of which may be NULL. `value` NULL gets new memory.
 * Gives NULL if the tape has failed, and the op then returns &t->nothing. */
trop_tensor trop_tape_node(trop_tape *t, trop_shape shape, float *value, trop_tensor x,
                           trop_tensor y, trop_tensor z);
float *trop_tape_floats(trop_tape *t, size_t count);

/* Fails the tape, because two shapes do not suit an op. */
trop_tensor trop_refuse_shapes(trop_tape *t, const char *op, trop_shape a, trop_shape b);

static inline bool trop_is_wanted(trop_tensor x)
{
    return x && (x->owner ? x->owner->is_being_trained : x->is_wanted);
}

/* Where a backward pass puts x's gradient, and whether it must add to what is there. */
typedef struct {
    float *to; /* NULL if that gradient is not wanted. */
    int add;
} trop_sink;

trop_sink trop_sink_of(trop_tape *t, trop_tensor x);

/* Takes a node's gradient back through its activation, unless its user has done so already. */
void trop_pass_activation(trop_tape *t, trop_tensor node);

#endif
