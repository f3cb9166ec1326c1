/* The learner's side of a run with actors. The runner is the same, but where it would take a step
 * it takes in a worker's parcel; and as it does so only when no update is due, actors that get
 * ahead have to wait. */
#ifndef TROP_RUN_CREW_CREW_H
#define TROP_RUN_CREW_CREW_H

#include "run/crew/roster.h"

typedef struct trop_crew {
    trop_link link;
    trop_parcel parcel;
    trop_roster roster;
    const trop_cluster *lent; /* NULL for threads. */
    trop_cluster cluster;     /* Between start and stop. */
    int64_t published;        /* The updates that had been made when weights were last sent. */
    int requests;             /* That a replay service has yet to answer. */
    bool has_receipt;         /* From that service. */
} trop_crew;

/* Gives the agent its crew, which it frees. */
trop_status trop_crew_create(trop_agent *agent);
void trop_crew_free(trop_crew *crew); /* NULL is allowed. */

trop_status trop_crew_check_ready(const trop_crew *crew);
trop_status trop_crew_start(trop_crew *crew);
void trop_crew_stop(trop_crew *crew); /* NULL is allowed. */

/* Each of these may give up after a moment and do nothing, so that the runner stays responsive. */
trop_status trop_crew_take_parcel(trop_crew *crew);
trop_status trop_crew_update(trop_crew *crew);

/* Sends weights, if that is due. */
trop_status trop_crew_publish(trop_crew *crew);

#endif
