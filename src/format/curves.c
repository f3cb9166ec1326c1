#include "format/curves.h"

#include <math.h>

#include "base/statistics.h"

enum { SUMMARY_POINTS = 256, RESAMPLES = 2000 };
/* Runs of equal length have their first and last episodes at different steps. So a run's curve is
 * held level beyond its ends, for this share of the axis. */
#define SLACK 0.05

void trop_smooth(const trop_series *series, double reach, double *smooth)
{
    long double sum = 0;
    size_t first = 0, end = 0;
    for (size_t i = 0; i < series->count; i++) {
        while (end < series->count && series->x[end] <= series->x[i] + reach)
            sum += series->raw[end++];
        while (series->x[first] < series->x[i] - reach)
            sum -= series->raw[first++];
        smooth[i] = reach > 0 ? (double)(sum / (long double)(end - first)) : series->raw[i];
    }
}

/* By a straight line between the points on either side. */
static double value_at(const trop_series *run, double x)
{
    size_t low = 0, high = run->count - 1;
    if (x >= run->x[high])
        return run->y[high];
    if (x <= run->x[low])
        return run->y[low];
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(run->x[middle] <= x ? &low : &high) = middle;
    }
    double share = (x - run->x[low]) / (run->x[high] - run->x[low]);
    return (1 - share) * run->y[low] + share * run->y[high];
}

static double end_of(const trop_series *run)
{
    return run->x[run->count - 1];
}

trop_status trop_group_curve(trop_arena *arena, const trop_series *runs, int count,
                             trop_series *out, int *short_runs)
{
    struct {
        double x[SUMMARY_POINTS], y[SUMMARY_POINTS], low[SUMMARY_POINTS], high[SUMMARY_POINTS];
    } *curve = trop_arena_take(arena, 1, sizeof *curve);
    double *values = TROP_NEW(arena, double, count), start = INFINITY, end = -INFINITY;
    TROP_TRY(arena->status);
    for (int r = 0; r < count; r++) {
        start = fmin(start, runs[r].x[0]);
        end = fmax(end, end_of(&runs[r]));
    }
    double slack = SLACK * end;
    *short_runs = 0;
    for (int r = 0; r < count; r++)
        *short_runs += end_of(&runs[r]) < 0.75 * end;

    *out = (trop_series){.x = curve->x, .y = curve->y, .low = curve->low, .high = curve->high};
    for (int i = 0; i < (end > start ? SUMMARY_POINTS : 1); i++) {
        double x = start + (end - start) * i / (SUMMARY_POINTS - 1);
        int present = 0;
        for (const trop_series *run = runs; run < runs + count; run++)
            if (x >= run->x[0] - slack && x <= end_of(run) + slack)
                values[present++] = value_at(run, x);
        if (2 * present < count)
            continue;
        trop_estimate estimate;
        TROP_TRY(trop_estimate_iqm(values, present, RESAMPLES, &estimate));
        curve->x[out->count] = x;
        curve->y[out->count] = estimate.iqm;
        curve->low[out->count] = estimate.low;
        curve->high[out->count++] = estimate.high;
    }
    return TROP_OK;
}
