/* Films a policy's episodes: into a GIF, live, or both. */
#ifndef TROP_CLI_RECORD_H
#define TROP_CLI_RECORD_H

#include "tropism/policy.h"

typedef struct {
    const char *path; /* Of the GIF; may be NULL. */
    bool is_live;
    int64_t episodes, frames; /* That the GIF has, */
    double seconds;           /* and how long it lasts. */
} trop_film;

/* The arguments of trop_policy_evaluate. */
typedef struct {
    trop_policy *policy;
    const trop_env_source *env;
    int64_t episodes;
    uint64_t seed;
    const trop_watcher *watcher;
    trop_score *score;
} trop_play;

/* Scores every episode, but unless they are shown live, films only those of the first minute.
 * An interruption keeps the film so far; any other failure leaves an earlier file as it was. */
trop_status trop_film_play(trop_film *film, const trop_play *play);

#endif
