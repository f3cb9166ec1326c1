/* What a worker sends: a chunk, and a report of the play that made it. A replay service keeps the
 * chunk, and passes the rest on as a receipt. */
#ifndef TROP_RUN_CREW_PARCEL_H
#define TROP_RUN_CREW_PARCEL_H

#include "run/crew/link.h"

enum { TROP_MOST_ACTION_BINS = 32 };

/* These two travel as they lie in memory, so neither has padding. */
typedef struct {
    int32_t actor, generation;
    int64_t sequence;     /* How many its worker sent before. */
    int64_t updates;      /* That had made the weights with which it began. */
    int64_t replay_steps; /* In a receipt, how many the service holds. */
    double epsilon;
    float least_reward, most_reward;
    int32_t steps, episode_count;
    int32_t action_counts[TROP_MOST_ACTION_BINS];
} trop_report;

typedef struct {
    double total;
    int64_t length;
    int32_t copy, has_succeeded;
} trop_reported_episode;

typedef struct {
    trop_report report;
    trop_reported_episode *episodes;
    trop_chunk chunk; /* Once read, its rows lie in the message. */
    float *errors;
    int64_t *next_sequences; /* What a reader expects of each actor. */
} trop_parcel;

trop_status trop_parcel_init(trop_parcel *parcel, trop_link *link);

/* `kind` is TROP_CHUNK_MESSAGE or TROP_RECEIPT_MESSAGE. */
trop_status trop_parcel_write(const trop_parcel *parcel, trop_link *link, trop_message_kind kind,
                              trop_message *out);
/* Refuses any that a worker could not have written. */
trop_status trop_parcel_read(trop_parcel *parcel, const trop_link *link, trop_message_kind kind,
                             const trop_message *message);

#endif
