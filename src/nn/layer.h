/* The weights of a dense layer, a convolution or one side of a recurrent cell. */
#ifndef TROP_NN_LAYER_H
#define TROP_NN_LAYER_H

#include "grad/weights.h"

typedef struct {
    trop_tensor weight, bias;
} trop_layer;

/* Adds "NAME.weight", of this shape, and "NAME.bias". */
trop_layer trop_layer_add(trop_weights *weights, trop_shape shape, const char *format, ...)
    TROP_PRINTF(3, 4);

/* Orthogonal weights of this gain and no bias; or, with a gain of 0, as PyTorch starts a layer. */
trop_status trop_layer_randomise(trop_layer layer, float gain, trop_random *random);

#endif
