/* A chart's axis: a range that holds the data, and round numbers to mark on it. */
#ifndef TROP_FORMAT_AXIS_H
#define TROP_FORMAT_AXIS_H

#include <stdbool.h>

#include "base/text.h"

typedef struct {
    double low, high;
    double step;       /* 1, 2 or 5 times a power of ten. */
    double first_tick; /* In steps from 0. */
    int ticks;
} trop_axis;

/* For finite data from low to high, with at most about `most_steps` steps. A padded axis reaches
 * a little beyond the data. */
trop_axis trop_axis_fit(double low, double high, int most_steps, bool is_padded);

double trop_axis_tick(const trop_axis *axis, int i);
/* Such as "0.25", "1500", "20k" or "1.5M". */
trop_numeral trop_axis_label(const trop_axis *axis, int i);
/* 0 at the axis's low end, and 1 at its high end. */
double trop_axis_fraction(const trop_axis *axis, double value);

#endif
