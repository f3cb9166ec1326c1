/* Loads a workload's data, and runs it with pgbench. */
#ifndef PGTUNE_DRIVER_H
#define PGTUNE_DRIVER_H

#include "files.h"
#include "journal.h"
#include "plans.h"
#include "timings.h"

typedef struct {
    const workload *workload;
    const options *options;
    dsn dsn; /* Of the workload's sessions. */
    path pgbench, scratch;
    bool is_read_only;
    statements statements;
    double usual_seconds[MOST_LISTED]; /* Of each script, under the original settings. */
    timings *timings;
} driver;

/* Loads the data, and runs each script once to check it and to see its statements. Failing SQL is
 * TROP_BAD_INPUT. */
trop_status driver_start(driver *d, trop_arena *arena, server *s, const journal *j,
                         const workload *w, const options *o);

/* Runs the mix for a trial's length. d->timings then has the details. */
trop_status driver_run(driver *d, speed *out);

/* A run whose only use is to warm the caches, and to learn each script's usual time. */
trop_status driver_preheat(driver *d);

#endif
