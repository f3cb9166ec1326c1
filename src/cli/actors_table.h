/* The live table of a run with actors. */
#ifndef TROP_CLI_ACTORS_TABLE_H
#define TROP_CLI_ACTORS_TABLE_H

#include "tropism/cluster.h"

/* Prints at most so many lines on standard error, each after a newline, and returns their number:
 * 0 if the agent is NULL or has no actors. */
int trop_print_actors(trop_agent *agent, int most_lines);

#endif
