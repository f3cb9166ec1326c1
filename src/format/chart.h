/* Line charts as SVG. */
#ifndef TROP_FORMAT_CHART_H
#define TROP_FORMAT_CHART_H

#include <stddef.h>

#include "base/status.h"

/* Arrays of `count` values, in order of x. Points that are not finite are skipped, and a long
 * series is thinned to what the picture can show, keeping its peaks. */
typedef struct {
    const char *label; /* NULL keeps it out of the legend. */
    size_t count;
    const double *x, *y;
    const double *raw; /* If not NULL, drawn faintly behind y: the values before smoothing. */
    const double *low, *high; /* If not NULL, a shaded band. */
    const char *detail;       /* If not NULL, follows the label in brackets. */
} trop_series;

/* Any text may be NULL, and may hold any bytes. */
typedef struct {
    const char *title, *x_label, *y_label;
    const trop_series *series;
    int series_count;
    const char *footnote;
} trop_chart;

/* Writes atomically. A chart without points says so. */
trop_status trop_chart_write(const char *path, const trop_chart *chart);

#endif
