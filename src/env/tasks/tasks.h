/* The built-in tasks. The state of one that Gymnasium also has is doubles, of which the first are
 * Gymnasium's `state`, in its order. */
#ifndef TROP_ENV_TASKS_TASKS_H
#define TROP_ENV_TASKS_TASKS_H

#include <math.h>

#include "tropism/task.h"

extern const trop_task trop_pendulum;
extern const trop_task trop_cart_pole_v0, trop_cart_pole_v1;
extern const trop_task trop_acrobot;
extern const trop_task trop_mountain_car, trop_mountain_car_continuous;
extern const trop_task trop_quadrotor;

/* The space of one choice among this many, numbered from 0. */
#define TROP_CHOICES(count) \
    { \
        1, (const float[]){0}, (const float[]){(count)-1}, true \
    }

static inline double trop_clamp(double x, double low, double high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

/* The same direction, from -pi to pi. */
static inline double trop_wrap_angle(double angle)
{
    return fabs(angle) <= M_PI ? angle : remainder(angle, 2 * M_PI);
}

#endif
