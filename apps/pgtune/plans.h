/* A workload as the planner sees it: what EXPLAIN expects each kind of operator to do. */
#ifndef PGTUNE_PLANS_H
#define PGTUNE_PLANS_H

#include "server.h"

enum { PLAN_FEATURES = 14, MOST_STATEMENTS = 512 };
extern const char *const plan_feature_names[PLAN_FEATURES];

typedef struct {
    struct {
        const char *sql;
        double share; /* How often a transaction of the workload runs it. */
    } list[MOST_STATEMENTS];
    int count;
} statements;

/* Keeps it if it is a kind that has a plan, and if there is room. */
void statements_add(statements *s, const char *sql, double share);

/* Sums for an average transaction, under the settings in force. Runs none of the statements, and
 * passes over those that cannot be planned alone, as when they use a temporary table. */
trop_status plans_describe(const dsn *d, const statements *s, double *features);

#endif
