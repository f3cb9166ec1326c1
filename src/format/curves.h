/* From noisy returns to the lines of a chart: smoothing one run, and summarising several. */
#ifndef TROP_FORMAT_CURVES_H
#define TROP_FORMAT_CURVES_H

#include "base/arena.h"
#include "format/chart.h"

/* The share of a run that each point is averaged over. */
#define TROP_USUAL_SMOOTHING 0.05

/* Sets smooth[i] to the mean of the raw values whose x is within `reach` of x[i]. */
void trop_smooth(const trop_series *series, double reach, double *smooth);

/* The interquartile mean of the runs' y, with its bootstrap interval as the band. Each run needs a
 * point. The curve is drawn where at least half of the runs have one; *short_runs counts those that
 * end before the last quarter of the longest. */
trop_status trop_group_curve(trop_arena *arena, const trop_series *runs, int count,
                             trop_series *out, int *short_runs);

#endif
