/* How much faster one setting is than another, from pairs of measurements. */
#ifndef PGTUNE_INTERVAL_H
#define PGTUNE_INTERVAL_H

typedef struct {
    double ratio, low, high;
} interval;

/* The geometric mean of two or more ratios, with Student's interval on their logarithms. That is
 * widened as Bonferroni does, so that with 95% confidence all of `comparisons` such intervals hold,
 * and so does that of whichever looks best. */
interval interval_of(const double *ratios, int count, int comparisons);

#endif
