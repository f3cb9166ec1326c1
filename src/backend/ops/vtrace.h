/* V-trace (Espeholt et al., arXiv:1802.01561): returns and advantages for a policy pi, from the
 * steps of an older one, mu. Arrays are time-major, and a place is one unroll. */
#ifndef TROP_BACKEND_OPS_VTRACE_H
#define TROP_BACKEND_OPS_VTRACE_H

#include "backend/ops/element.h"

typedef struct {
    float *target, *advantage;
    const float *ratio; /* pi / mu; 0 where a row is no step, so that no trace crosses an end. */
    const float *reward, *discount, *value;
    int rows, unrolls; /* The last row only gives its value. */
    float rho_cap, trace_cap;
} trop_vtrace_args;

/* Remark 1: v = V + rho (r + discount V' - V) + discount c (v' - V').
 * Section 4.2: A = rho (r + discount v' - V). */
TROP_INLINE void trop_vtrace_at(const trop_vtrace_args *a, trop_place at)
{
    int i = (a->rows - 1) * a->unrolls + at.i;
    float next_value = a->value[i], next_target = next_value;
    a->target[i] = next_target;
    a->advantage[i] = 0;
    for (i -= a->unrolls; i >= 0; i -= a->unrolls) {
        float value = a->value[i], reward = a->reward[i], discount = a->discount[i];
        float rho = TROP_MIN(a->ratio[i], a->rho_cap), c = TROP_MIN(a->ratio[i], a->trace_cap);
        float delta = rho * (reward + discount * next_value - value);
        a->advantage[i] = rho * (reward + discount * next_target - value);
        a->target[i] = next_target = value + delta + discount * c * (next_target - next_value);
        next_value = value;
    }
}

#endif
