/* Tensors that are trained together, laid out in one block so that one pass steps them all. */
#ifndef TROP_GRAD_WEIGHTS_H
#define TROP_GRAD_WEIGHTS_H

#include "grad/store.h"
#include "grad/tensor.h"

typedef struct trop_weight {
    struct trop_node node;
    const char *name;
    int offset;
    struct trop_weight *next;
} trop_weight;

struct trop_weights {
    trop_store *store;
    const char *name;
    trop_weight *first, *last;
    int64_t size;
    float *values;
    float *gradients; /* NULL until trop_weights_make_trainable. */
    bool is_being_trained;
};

/* Make the group, add each tensor, then allocate. A tensor's name in the store is "GROUP.NAME".
 * After a failure these give NULL and do nothing; the store's arena has the status. */
trop_weights *trop_weights_create(trop_store *store, const char *name);
trop_tensor trop_weights_add(trop_weights *weights, const char *name, trop_shape shape);
trop_status trop_weights_allocate(trop_weights *weights);

trop_status trop_weights_make_trainable(trop_weights *weights);

/* Sets a weight from the host's memory. */
void trop_weight_set(trop_tensor weight, const float *values);
void trop_weight_fill(trop_tensor weight, float value);

#endif
