/* One agent's end of a crew's messages. The learner, each worker and a replay service are all
 * agents that were built from the same options, so a message need not describe its arrays. */
#ifndef TROP_RUN_CREW_LINK_H
#define TROP_RUN_CREW_LINK_H

#include "algo/crew_options.h"
#include "run/agent.h"
#include "run/crew/message.h"

typedef struct {
    trop_agent *agent;
    trop_crew_options options;
    /* Names what actors need: the policy with its normaliser and, if they give their steps first
     * priorities, all else that a TD error is made from. Its arena also serves the link's owner. */
    trop_store weights;
    uint32_t shape;
    trop_draft draft;
} trop_link;

/* Free it even after a failure. */
trop_status trop_link_init(trop_link *link, trop_agent *agent);
void trop_link_free(trop_link *link);

/* A message lasts until the link writes another. Weights also say how far the run has come. */
trop_status trop_write_weights(trop_link *link, trop_message *out);
/* For a worker. Also tells how many updates had made them. */
trop_status trop_read_weights(trop_link *link, const trop_message *message, int64_t *updates);

#endif
