#include "base/statistics.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/random.h"

static int compare(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Of a sample that holds sorted[i] repeats[i] times: so a resample needs no sorting. */
static double interquartile_mean(const double *sorted, const int *repeats, int count)
{
    int first = count / 4, end = count - first;
    double sum = 0;
    for (int i = 0, rank = 0; i < count; rank += repeats[i++]) {
        int kept = TROP_MIN(rank + repeats[i], end) - TROP_MAX(rank, first);
        sum += TROP_MAX(kept, 0) * sorted[i];
    }
    return sum / (end - first);
}

static double quantile(const double *sorted, int count, double share)
{
    return sorted[lround(share * (count - 1))];
}

trop_status trop_estimate_iqm(const double *values, int count, int resamples, trop_estimate *out)
{
    trop_arena arena = {0};
    double *sorted = TROP_NEW(&arena, double, count), *means = TROP_NEW(&arena, double, resamples);
    int *repeats = TROP_NEW(&arena, int, count);
    if (arena.status != TROP_OK) {
        trop_arena_free(&arena);
        return TROP_FAILED;
    }
    for (int i = 0; i < count; i++) {
        sorted[i] = values[i];
        repeats[i] = 1;
    }
    qsort(sorted, (size_t)count, sizeof *sorted, compare);
    *out = (trop_estimate){interquartile_mean(sorted, repeats, count), NAN, NAN};

    trop_random random = trop_random_stream(0, "bootstrap");
    for (int r = 0; r < resamples; r++) {
        memset(repeats, 0, (size_t)count * sizeof *repeats);
        for (int i = 0; i < count; i++)
            repeats[trop_random_below(&random, (uint64_t)count)]++;
        means[r] = interquartile_mean(sorted, repeats, count);
    }
    qsort(means, (size_t)resamples, sizeof *means, compare);
    if (count > 1) {
        out->low = quantile(means, resamples, 0.025);
        out->high = quantile(means, resamples, 0.975);
    }
    trop_arena_free(&arena);
    return TROP_OK;
}
