/* The cluster that needs nothing installed: a thread for each worker. */
#ifndef TROP_RUN_CREW_THREADS_H
#define TROP_RUN_CREW_THREADS_H

#include "tropism/cluster.h"

/* It serves one start and one stop, which frees it. */
trop_status trop_thread_cluster(const trop_env_provider *provider, trop_cluster *out);

#endif
