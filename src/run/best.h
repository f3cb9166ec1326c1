/* The policy that has scored highest. A quick run finds many in a second, and each write waits for
 * the disk, so the newest is held in memory until it is saved. */
#ifndef TROP_RUN_BEST_H
#define TROP_RUN_BEST_H

#include "rl/policy.h"

typedef struct {
    double score;
    trop_policy *policy; /* A copy on the CPU; NULL until there is one. */
    bool is_unsaved;
    double saved_at;
} trop_best;

/* Starts from the policy in this file, if any. Zero-initialise it before the first call. */
trop_status trop_best_start(trop_best *best, const char *path);

/* Keeps the policy if it scores as high as the best. Saves at most once a second. */
trop_status trop_best_offer(trop_best *best, const trop_policy *policy, double score,
                            const char *path);

/* Saves the best now, unless it has been. */
trop_status trop_best_save(trop_best *best, const char *path);

#endif
