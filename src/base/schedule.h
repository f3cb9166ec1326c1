/* A number that may change as training goes on. */
#ifndef TROP_BASE_SCHEDULE_H
#define TROP_BASE_SCHEDULE_H

#include <math.h>
#include <stdint.h>

/* Written "3e-4" if constant, "lin_3e-4" if it falls linearly to 0 over the run, and
 * "step_3e-4_0.999_100" if it is multiplied by 0.999 after every 100 optimiser steps. An algorithm
 * may also let one fall to 0 along half a wave of a cosine. */
typedef struct {
    enum { TROP_CONSTANT, TROP_LINEAR, TROP_STEPPED, TROP_COSINE } shape;
    double start;
    double factor;
    int64_t period;
} trop_schedule;

/* The value when this fraction of the run has passed, after this many optimiser steps. */
static inline double trop_schedule_at(const trop_schedule *schedule, double fraction,
                                      int64_t updates)
{
    if (schedule->shape == TROP_LINEAR)
        return schedule->start * fmax(0, 1 - fraction);
    if (schedule->shape == TROP_COSINE)
        return schedule->start * (1 + cos(M_PI * fmin(1, fraction))) / 2;
    if (schedule->shape == TROP_STEPPED) {
        int64_t periods = updates / schedule->period;
        return schedule->start * pow(schedule->factor, (double)periods);
    }
    return schedule->start;
}

#endif
