/* The server's cumulative statistics for this database. Only their changes mean anything. */
#ifndef PGTUNE_COUNTERS_H
#define PGTUNE_COUNTERS_H

#include "server.h"

enum { COUNTERS = 10 };
extern const char *const counter_names[COUNTERS];

trop_status counters_read(server *s, double *totals);

#endif
