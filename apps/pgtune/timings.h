/* Throughput and latency from pgbench's log of transactions. */
#ifndef PGTUNE_TIMINGS_H
#define PGTUNE_TIMINGS_H

#include "workload.h"

enum { TIME_BINS = 1200 }; /* Each is 2% wider than the one before, from a microsecond up. */

typedef struct {
    double count, seconds;
    float bins[TIME_BINS];
} tally;

typedef struct {
    tally warming[MOST_LISTED], steady[MOST_LISTED];
    double count; /* Of all transactions. */
} timings;

/* Adds a log's transactions. Those that began before `steady_from`, in seconds since 1970, only
 * count for a script that has no others. */
trop_status timings_add_log(timings *t, const char *file, double steady_from);

/* Of one script's transactions; NaN if there were none. */
double timings_mean(const timings *t, int script_index);

typedef struct {
    double throughput; /* Transactions a second. */
    double latency;    /* The 95th percentile, in milliseconds. */
} speed;

/* A short run draws few of each script, so counting transactions would mostly measure that luck.
 * This weighs each script's times by its true share, and applies Little's law. A script that was
 * never drawn takes its `usual` time. */
speed timings_speed(const timings *t, const workload *w, const double *usual, int clients);

#endif
