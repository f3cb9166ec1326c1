/* Runs the independent branches of a pass, such as a policy and a value network, on two threads.
 *
 * Cutting a narrow layer in two costs more than it saves, as each core must fetch what the other
 * wrote. A whole network, forward, backward and stepped, stays in one core's cache. So the calls of
 * a pass wait until its end, and are then dealt out by the memory that they use. */
#ifndef TROP_BACKEND_CPU_BRANCHES_H
#define TROP_BACKEND_CPU_BRANCHES_H

#include "backend/cpu/cpu.h"

typedef struct trop_branches trop_branches;

/* NULL if there is no memory. Release it with free. */
trop_branches *trop_branches_create(const trop_kernels *kernels);

/* False if the lists of calls that began with this product had no branches worth a thread. */
bool trop_branches_may_follow(const trop_branches *self, const trop_matmul *first);

/* Makes a call wait. False, and it does not, if there is no more room. */
bool trop_branches_add(trop_branches *self, int op, const void *args, int rows, int cols);

/* Has the effect of making the waiting calls in order. */
void trop_branches_run(trop_branches *self, trop_pool *pool);

#endif
