/* A convolution and its two gradients, for a device that can read each patch where it lies. */
#ifndef TROP_BACKEND_OPS_CONVOLUTION_H
#define TROP_BACKEND_OPS_CONVOLUTION_H

#include "backend/ops/patches.h"

enum { TROP_FILTER_GRAIN = 16, TROP_LARGEST_PATCH = 2048 };

/* Of three arrays, the op makes one from the other two. */
typedef enum {
    TROP_MAKE_OUTPUTS, /* [count, stops down, stops across, filters], from the bias on. */
    TROP_MAKE_WEIGHT,  /* The gradient of [patch, filters], and of the bias, from the outputs'. */
    TROP_MAKE_IMAGES,  /* The gradient of [count, height, width, channels], from the outputs'. */
} trop_convolution_goal;

/* Filters come in multiples of TROP_FILTER_GRAIN, and a patch is TROP_LARGEST_PATCH at most. */
typedef struct {
    float *result;
    const float *images, *weight, *outputs; /* The one that is made is left out. */
    const float *bias;                      /* For the outputs. */
    float *bias_gradient;                   /* For the weight. */
    const float *rectified; /* For the images, if set: where these are not positive, it gives 0. */
    trop_convolution_goal goal;
    trop_window window;
    int count, filters;
    int rectifies;         /* For the outputs: applies ReLU. */
    int add, adds_to_bias; /* For gradients: the sums start from what is there. */
} trop_convolution;

#endif
