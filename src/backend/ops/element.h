/* An element op says what happens at one place of a grid, and each back end supplies the loop: a
 * vectorised one on a CPU, a thread for each place on a GPU. So the maths is written once.
 * Places are independent: none reads what another writes. */
#ifndef TROP_BACKEND_OPS_ELEMENT_H
#define TROP_BACKEND_OPS_ELEMENT_H

#include "base/maths.h"

typedef struct {
    int row, col;
    int i; /* row * cols + col */
} trop_place;

/* Gradients from several users of one tensor add up; the first need not find it zeroed. */
TROP_INLINE void trop_put(float *to, int add, float value)
{
    *to = add ? *to + value : value;
}

#endif
