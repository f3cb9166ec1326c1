/* Element ops that move weights: Adam (Kingma and Ba, arXiv:1412.6980) and Polyak averaging. */
#ifndef TROP_BACKEND_OPS_ADAM_H
#define TROP_BACKEND_OPS_ADAM_H

#include "backend/ops/element.h"

/* What all the weights of one step share. It lives in the device's memory, so that a step waits
 * for no download and can be replayed. */
typedef struct {
    float learning_rate;
    float mean_mass, square_mass; /* 1 - beta^steps: Adam's bias corrections. */
    float squared_norm, norm;     /* Of the gradient, before clipping. */
    float gradient_scale;
    float step_size;
    float root_correction;
} trop_adam_plan;

typedef struct {
    trop_adam_plan *plan;
    const float *loss;
    /* 0 until a loss or a gradient is not finite, then that step's `culprit`. No weight moves
     * after that, so the last good ones remain. */
    float *fault;
    float culprit;
    float mean_rate, square_rate; /* 1 - beta, which a float holds better than beta. */
    float max_norm;
    int corrects_bias;
} trop_adam_prepare_args;

TROP_INLINE void trop_adam_prepare_at(const trop_adam_prepare_args *a, trop_place at)
{
    trop_adam_plan *plan = &a->plan[at.i];
    float unless_finite = (plan->squared_norm + *a->loss) * 0;
    if (*a->fault == 0 && unless_finite != 0)
        *a->fault = a->culprit;
    plan->norm = sqrtf(plan->squared_norm);
    plan->gradient_scale = TROP_MIN(1, a->max_norm / (plan->norm + 1e-6F));
    plan->mean_mass += a->mean_rate * (1 - plan->mean_mass);
    plan->square_mass += a->square_rate * (1 - plan->square_mass);
    plan->step_size = plan->learning_rate / (a->corrects_bias ? plan->mean_mass : 1);
    plan->root_correction = a->corrects_bias ? 1 / sqrtf(plan->square_mass) : 1;
}

typedef struct {
    float *weight, *mean, *square;
    const float *gradient;
    const trop_adam_plan *plan;
    const float *fault;
    float *target; /* For adam_track, which also moves it tau of the way to the new weight. */
    float mean_rate, square_rate, epsilon, weight_decay, tau;
} trop_adam_args;
typedef trop_adam_args trop_adam_track_args;

TROP_INLINE void trop_adam_at(const trop_adam_args *a, trop_place at)
{
    float weight = a->weight[at.i], mean = a->mean[at.i], square = a->square[at.i];
    float gradient = a->gradient[at.i] * a->plan->gradient_scale + a->weight_decay * weight;

    mean += a->mean_rate * (gradient - mean);
    square += a->square_rate * (gradient * gradient - square);
    float step =
        a->plan->step_size * mean / (sqrtf(square) * a->plan->root_correction + a->epsilon);
    a->weight[at.i] = weight - (*a->fault == 0 ? step : 0);
    a->mean[at.i] = mean;
    a->square[at.i] = square;
}

TROP_INLINE void trop_adam_track_at(const trop_adam_track_args *a, trop_place at)
{
    trop_adam_at(a, at);
    a->target[at.i] += a->tau * (a->weight[at.i] - a->target[at.i]);
}

typedef struct {
    float *target;
    const float *weight;
    float tau;
} trop_polyak_args;

TROP_INLINE void trop_polyak_at(const trop_polyak_args *a, trop_place at)
{
    a->target[at.i] = (1 - a->tau) * a->target[at.i] + a->tau * a->weight[at.i];
}

#endif
