/* A worker is an agent that plays, and leaves learning to another. Its own learner only serves to
 * give new steps their first priorities. */
#ifndef TROP_RUN_CREW_WORKER_H
#define TROP_RUN_CREW_WORKER_H

#include "run/crew/parcel.h"

struct trop_worker {
    trop_agent *agent;
    trop_link link;
    trop_parcel parcel; /* That it is filling. */
    int64_t updates;    /* That made its weights; -1 before it has any. */
};

/* Into how many kinds a report sorts actions. */
int trop_action_bins(const trop_spaces *spaces);

#endif
