/* First values for a layer's weights, in the host's memory. */
#ifndef TROP_NN_INITIALISE_H
#define TROP_NN_INITIALISE_H

#include <stddef.h>

#include "base/random.h"

/* Uniform within +-1 / sqrt(inputs), as PyTorch's linear layers start. */
void trop_fill_uniform(float *values, size_t count, int inputs, trop_random *random);

/* A random matrix whose rows, or columns if those are fewer, are orthogonal and of length gain
 * (Saxe et al., arXiv:1312.6120). `work` has room for a matrix of the same size. */
void trop_fill_orthogonal(float *matrix, int rows, int cols, float gain, float *work,
                          trop_random *random);

#endif
