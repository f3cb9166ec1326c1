/* Reports progress to the caller's watcher, no more often than it needs. */
#ifndef TROP_RUN_WATCH_H
#define TROP_RUN_WATCH_H

#include "base/clock.h"
#include "base/status.h"
#include "tropism/policy.h"

#define TROP_WATCH_SECONDS 0.1

typedef struct {
    const trop_watcher *watcher; /* May be NULL. */
    double next;
} trop_watch;

/* The coarse clock is several times cheaper to read, which matters once a step. */
static inline bool trop_watch_is_due(trop_watch *watch)
{
    if (!watch->watcher)
        return false;
    double now = trop_clock_seconds(CLOCK_MONOTONIC_COARSE);
    if (now < watch->next)
        return false;
    watch->next = now + TROP_WATCH_SECONDS;
    return true;
}

static inline trop_status trop_watch_report(const trop_watch *watch, const trop_progress *progress)
{
    if (watch->watcher->on_progress(watch->watcher->user, progress))
        return TROP_OK;
    return trop_fail(TROP_INTERRUPTED, "interrupted");
}

#endif
