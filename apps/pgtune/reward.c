#include "reward.h"

#include <math.h>

/* From the relative gains over the baseline and over the previous trial. */
static double merit(double d0, double d1)
{
    return d0 > 0 ? ((1 + d0) * (1 + d0) - 1) * fabs(1 + d1)
                  : -((1 - d0) * (1 - d0) - 1) * fabs(1 - d1);
}

double reward_for(speed now, speed previous, speed baseline)
{
    if (isnan(now.throughput))
        return WORST_REWARD;
    double r = 0.4 * merit(now.throughput / baseline.throughput - 1,
                           now.throughput / previous.throughput - 1) +
               0.6 * merit(1 - now.latency / baseline.latency, 1 - now.latency / previous.latency);
    return fmax(copysign(log1p(fabs(r)), r), WORST_REWARD);
}
