/* A workload is pgbench scripts with weights, and a way to make their tables. */
#ifndef PGTUNE_WORKLOAD_H
#define PGTUNE_WORKLOAD_H

#include "options.h"

typedef enum { USERS_MIX, ANALYTIC_MIX, PGBENCH_MIX } mix;

typedef struct {
    const char *name; /* For messages. */
    const char *text; /* NULL for pgbench's own. */
    double share;     /* Of the transactions. */
    const char *file; /* The run's copy. */
} script;

typedef struct {
    mix mix;
    script scripts[MOST_LISTED];
    int count;
    const char *setup; /* A file for psql, or NULL. */
} workload;

/* Reads what the options name, and keeps copies in the run's folder; or, to resume, reads those. */
trop_status workload_open(workload *w, trop_arena *arena, options *o);

/* Whether it works in tables that the run makes. */
bool workload_has_own_tables(const workload *w);

#endif
