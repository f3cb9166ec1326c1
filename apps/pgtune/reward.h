/* CDBTune's reward (Zhang et al., SIGMOD 2019), on a log scale so no disaster swamps the rest. */
#ifndef PGTUNE_REWARD_H
#define PGTUNE_REWARD_H

#include "timings.h"

#define WORST_REWARD (-2.0) /* Of a failed trial, whose speed is NaN. */

double reward_for(speed now, speed previous, speed baseline);

#endif
