/* Normalising layers: layer norm (Ba et al., arXiv:1607.06450) and batch renormalisation (Ioffe,
 * arXiv:1702.03275). */
#ifndef TROP_NN_NORM_H
#define TROP_NN_NORM_H

#include "grad/ops.h"

#define TROP_LAYER_NORM_EPSILON 1e-5F
#define TROP_BATCH_NORM_EPSILON 1e-3F

typedef struct {
    trop_tensor gain, shift;    /* NULL if there is no such layer. */
    trop_tensor mean, variance; /* Running averages, for a batch norm. */
} trop_norm;

typedef enum {
    TROP_RUNNING_STATISTICS, /* Each row stands alone, as when acting. */
    TROP_BATCH_STATISTICS, /* Plain batch norm; it moves the running averages, as does the next. */
    TROP_RENORMALISED      /* The batch's statistics, corrected towards the running ones. */
} trop_batch_mode;

/* `averages` is where running averages go, or NULL for a layer norm. */
trop_norm trop_norm_add(trop_weights *weights, trop_weights *averages, int number, int members,
                        int width);
/* Once its weights are allocated, starts it as the identity. */
void trop_norm_reset(const trop_norm *norm);

trop_tensor trop_layer_norm(trop_tape *t, const trop_norm *norm, trop_tensor x,
                            trop_activation activation);
trop_tensor trop_batch_norm(trop_tape *t, const trop_norm *norm, trop_tensor x,
                            trop_batch_mode mode);

#endif
