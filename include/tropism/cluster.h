/* Training with many actors. With the option `actors`, trop_agent_learn runs them on threads, and
 * nothing here is needed. To run them elsewhere, lend the agent a cluster: something that places
 * workers and carries their messages, as the Python package does with Ray. */
#ifndef TROPISM_CLUSTER_H
#define TROPISM_CLUSTER_H

#include "tropism/agent.h"

/* Bytes that only tropism reads. They carry a version and a checksum. */
typedef struct {
    const void *bytes;
    size_t size;      /* 0 means that there is no message. */
    const char *host; /* Where a cluster got it, for logs and errors; may be NULL. */
} trop_message;

/* A worker is one actor with its environments. It serves one thread at a time. */
typedef struct trop_worker trop_worker;

/* `index` is from 0 to actors - 1. `generation` counts the workers that had this index before under
 * this briefing, so that no two play alike. provider may be NULL, or must outlast the worker. */
TROP_API trop_status trop_worker_create(const char *briefing, const trop_env_provider *provider,
                                        int32_t index, int32_t generation, trop_worker **out);
TROP_API void trop_worker_free(trop_worker *worker); /* NULL is allowed. */

/* It cannot collect until it has taken some. */
TROP_API trop_status trop_worker_take_weights(trop_worker *worker, const trop_message *weights);

/* Plays until it has a chunk, which lasts until the next call. If that takes longer than `seconds`
 * it gives no message, and the next call goes on. */
TROP_API trop_status trop_worker_collect(trop_worker *worker, double seconds, trop_message *chunk);

/* With the option replay_service, the replay is an object of its own. It answers each chunk with a
 * receipt, and each request with a batch. An answer lasts until the next call. */
typedef struct trop_replay_service trop_replay_service;

TROP_API trop_status trop_replay_service_create(const char *briefing,
                                                const trop_env_provider *provider,
                                                trop_replay_service **out);
TROP_API void trop_replay_service_free(trop_replay_service *service); /* NULL is allowed. */
TROP_API trop_status trop_replay_service_answer(trop_replay_service *service,
                                                const trop_message *message, trop_message *answer);

typedef enum {
    /* The learner sends weights, and receives chunks, or a replay service's receipts for them. A
     * worker should get the newest weights before each chunk, and begin that only once the learner
     * has received its last: so the queue is bounded, and actors keep in step with the learner. */
    TROP_ACTORS_CHANNEL = 0,
    /* It sends requests to the replay service, and receives a batch for each, in order. */
    TROP_REPLAY_CHANNEL = 1
} trop_channel;

#define TROP_CLUSTER_VERSION 1

/* All are called on the thread that is in trop_agent_learn; `stop` follows every `start`, even one
 * that failed. A function that fails calls trop_set_error first, and that ends the training. */
typedef struct {
    int32_t version; /* TROP_CLUSTER_VERSION */
    void *self;
    /* Begins to make the workers, and any replay service. The briefing is UTF-8. */
    trop_status (*start)(void *self, const char *briefing, int32_t actors, bool has_replay_service);
    /* Copies the message, and does not wait. */
    trop_status (*send)(void *self, trop_channel channel, const trop_message *message);
    /* Gives the oldest message, which lasts until the next call; or none after `seconds`. */
    trop_status (*receive)(void *self, trop_channel channel, double seconds, trop_message *out);
    void (*stop)(void *self);
} trop_cluster;

/* The cluster must outlast the agent's training. NULL goes back to threads. */
TROP_API trop_status trop_agent_use_cluster(trop_agent *agent, const trop_cluster *cluster);

/* What the learner has heard from an actor. NaN means not yet known. */
typedef struct {
    const char *host;
    int32_t generation;
    int64_t episodes, steps;
    double recent_return;    /* With exploration, so it is no score. */
    double steps_per_second; /* Lately. */
    double epsilon;
    double policy_lag;     /* Updates made between its weights and the arrival of its chunk. */
    double silent_seconds; /* Since its last chunk. */
    /* Lately, the share of each choice of the action's first entry, up to 32 of them; or, if that
     * is continuous, of each fifth of its range. */
    const double *action_shares;
    int32_t action_share_count;
} trop_actor_status;

typedef struct {
    const trop_actor_status *actors;
    int32_t actor_count;
    int64_t replay_steps;
    double samples_per_insert; /* Since the replay began to be learned from. */
    double learner_busy;       /* Lately, the share of its time in which it did not wait. */
    double policy_lag;         /* Lately, over all actors. */
    double bytes_per_step;     /* That reach the learner. */
} trop_crew_status;

/* NULL if the agent has no actors. Valid until the next call with this agent; a watcher may ask. */
TROP_API const trop_crew_status *trop_agent_crew_status(trop_agent *agent);

#endif
