/* A replay apart from its learner. It is an agent whose learner only stores and samples. */
#ifndef TROP_RUN_CREW_REPLAY_SERVICE_H
#define TROP_RUN_CREW_REPLAY_SERVICE_H

#include "run/crew/parcel.h"

struct trop_replay_service {
    trop_agent *agent;
    trop_link link;
    trop_parcel parcel;
};

/* These two are for the learner's end. The first asks for a batch, and may return the errors of the
 * one that has just been learned from. */
trop_status trop_write_request(trop_link *link, bool with_errors, trop_message *out);

/* Puts a batch where the next update finds it. */
trop_status trop_read_batch(trop_link *link, const trop_message *message);

#endif
