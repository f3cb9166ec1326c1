/* One step of the classical fourth-order Runge-Kutta method. */
#ifndef TROP_ENV_TASKS_RUNGE_KUTTA_H
#define TROP_ENV_TASKS_RUNGE_KUTTA_H

#include "base/maths.h"

enum { TROP_LARGEST_SYSTEM = 32 };

/* Writes how fast each entry of the state changes under this input. */
typedef void trop_dynamics(const double *state, const double *input, double *rates);

TROP_INLINE void trop_runge_kutta(trop_dynamics *dynamics, double *state, int size,
                                  const double *input, double seconds)
{
    static const double weight[] = {1 / 6.0, 1 / 3.0, 1 / 3.0, 1 / 6.0}, reach[] = {0.5, 0.5, 1, 0};
    double start[TROP_LARGEST_SYSTEM], probe[TROP_LARGEST_SYSTEM], rates[TROP_LARGEST_SYSTEM];
    for (int i = 0; i < size; i++)
        start[i] = probe[i] = state[i];
    for (int stage = 0; stage < 4; stage++) {
        dynamics(probe, input, rates);
        for (int i = 0; i < size; i++) {
            state[i] += seconds * weight[stage] * rates[i];
            probe[i] = start[i] + seconds * reach[stage] * rates[i];
        }
    }
}

#endif
