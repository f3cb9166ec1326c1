#ifndef TROP_BACKEND_OPS_ACTIVATION_H
#define TROP_BACKEND_OPS_ACTIVATION_H

#include "backend/ops/element.h"

typedef enum { TROP_RELU, TROP_TANH, TROP_ELU, TROP_LEAKY_RELU, TROP_IDENTITY } trop_activation;
#define TROP_ACTIVATION_NAMES "relu|tanh|elu|leaky_relu"

#define TROP_LEAK 0.01F

TROP_INLINE float trop_activate(trop_activation activation, float x)
{
    switch (activation) {
    case TROP_RELU:
        return x < 0 ? 0 : x;
    case TROP_TANH:
        return trop_tanhf(x);
    case TROP_ELU:
        return x < 0 ? trop_expf(x) - 1 : x;
    case TROP_LEAKY_RELU:
        return x < 0 ? TROP_LEAK * x : x;
    default:
        return x;
    }
}

/* Carries a gradient back through an activation, given its output y: the input is never kept. */
TROP_INLINE float trop_through_slope(trop_activation activation, float gradient, float y)
{
    switch (activation) {
    case TROP_RELU:
        return y > 0 ? gradient : 0;
    case TROP_TANH:
        return gradient * (1 - y * y);
    case TROP_ELU:
        return y > 0 ? gradient : gradient * (y + 1);
    case TROP_LEAKY_RELU:
        return y > 0 ? gradient : gradient * TROP_LEAK;
    default:
        return gradient;
    }
}

typedef struct {
    float *x;
    trop_activation activation;
} trop_activation_args;

TROP_INLINE void trop_activation_at(const trop_activation_args *a, trop_place at)
{
    a->x[at.i] = trop_activate(a->activation, a->x[at.i]);
}

typedef struct {
    float *gradient;
    const float *y;
    trop_activation activation;
} trop_slope_args;

TROP_INLINE void trop_slope_at(const trop_slope_args *a, trop_place at)
{
    a->gradient[at.i] = trop_through_slope(a->activation, a->gradient[at.i], a->y[at.i]);
}

#endif
