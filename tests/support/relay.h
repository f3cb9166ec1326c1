/* A cluster in the test's own thread, whose workers take turns, so a seed fixes all they do. */
#ifndef TESTS_SUPPORT_RELAY_H
#define TESTS_SUPPORT_RELAY_H

#include "run/crew/worker.h"
#include "support/check.h"

enum { RELAY_MOST = 8 };

typedef struct relay {
    trop_cluster cluster;
    const trop_env_provider *provider;
    /* May be NULL. May change `chunk` on its way, or empty it to lose it. */
    void (*meddle)(struct relay *relay, trop_draft *chunk);

    char briefing[8192];
    trop_worker *workers[RELAY_MOST];
    trop_replay_service *service;
    int actors, chunks, weights_sent, batches_made, batches_taken;
    trop_draft weights, chunk, batches[RELAY_MOST];
} relay;

/* Lends it to the agent. Its workers last until relay_free, so that a test can look at them. */
void relay_lend(relay *r, trop_agent *agent);
void relay_free(relay *r);

#endif
