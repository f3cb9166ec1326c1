/* The standard normal's distribution function Phi, and its inverse. Both work with logarithms,
 * which stay exact far out in a tail. */
#ifndef TROP_BACKEND_OPS_NORMAL_H
#define TROP_BACKEND_OPS_NORMAL_H

#include "base/maths.h"

/* log Phi(-|x|), by the Chebyshev fit to erfc in Press et al., Numerical Recipes, section 6.2. */
TROP_INLINE float trop_log_normal_tail(float x)
{
    float t = 1 / (1 + 0.353553391F * fabsf(x));
    float high =
        0.27886807F + t * (-1.13520398F + t * (1.48851587F + t * (-0.82215223F + t * 0.17087277F)));
    float low = 1.00002368F + t * (0.37409196F + t * (0.09678418F + t * (-0.18628806F + t * high)));
    return trop_logf(t / 2) - x * x / 2 - 1.26551223F + t * low;
}

TROP_INLINE float trop_log_normal_cdf(float x)
{
    float tail = trop_log_normal_tail(x);
    return x < 0 ? tail : trop_logf(1 - trop_expf(tail));
}

TROP_INLINE float trop_normal_cdf(float x)
{
    float tail = trop_expf(trop_log_normal_tail(x));
    return x < 0 ? tail : 1 - tail;
}

/* The x <= 0 at which log Phi is this. Newton's method starts below it, and so never overshoots. */
TROP_INLINE float trop_normal_tail_point(float log_tail)
{
    float x = -sqrtf(fabsf(2 * (log_tail + TROP_LN2)));
    for (int i = 0; i < 4; i++) {
        float reached = trop_log_normal_tail(x);
        x += (log_tail - reached) * trop_expf(reached + x * x / 2 + TROP_HALF_LN_2PI);
    }
    return x;
}

/* An interval, mirrored if need be so that its centre is not above 0. */
typedef struct {
    float high;
    float log_below_high; /* log Phi(high) */
    float outside;        /* Phi(low) / Phi(high) */
} trop_normal_interval;

TROP_INLINE trop_normal_interval trop_normal_interval_of(float centre, float radius)
{
    float low = -fabsf(centre) - radius, high = radius - fabsf(centre);
    float log_below_high = trop_log_normal_cdf(high);
    float outside = trop_expf(trop_log_normal_tail(low) - log_below_high);
    trop_normal_interval interval = {high, log_below_high, trop_clampf(outside, 0, 1 - 1e-6F)};
    return interval;
}

#endif
