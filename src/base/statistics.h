/* What a few runs say of all the runs that could have been made, after Agarwal et al., "Deep
 * reinforcement learning at the edge of the statistical precipice" (arXiv:2108.13264). */
#ifndef TROP_BASE_STATISTICS_H
#define TROP_BASE_STATISTICS_H

#include "base/status.h"

typedef struct {
    double iqm; /* The mean without the lowest and the highest count / 4 values, rounded down. */
    double low, high; /* Its 95% percentile bootstrap interval; NaN for a single value. */
} trop_estimate;

/* Of at least one finite value. The random numbers are always the same, so the result depends on
 * the values alone, and not on their order. */
trop_status trop_estimate_iqm(const double *values, int count, int resamples, trop_estimate *out);

#endif
