/* A throwaway PostgreSQL in a temporary folder, which listens only on a socket there. */
#ifndef PGTUNE_CLUSTER_H
#define PGTUNE_CLUSTER_H

#include "dsn.h"

/* Makes the folder alone, so that it can be journalled before anything runs in it. */
trop_status cluster_reserve(trop_arena *arena, const char **folder);

/* Also clears this process's PG* variables, which could lead a client to another server. */
trop_status cluster_create(trop_arena *arena, const char *folder, dsn *out);

/* It may be running or not. */
trop_status cluster_restart(const char *folder);

/* Stops it and removes the folder, however much of it there is. */
trop_status cluster_destroy(const char *folder);

#endif
