/* Threads that share out one short job at a time. */
#ifndef TROP_BASE_POOL_H
#define TROP_BASE_POOL_H

#include <pthread.h>
#include <stdint.h>

#include "base/status.h"

enum { TROP_MOST_THREADS = 256 };

typedef struct {
    int part, parts;
} trop_share;

typedef struct {
    int first, end;
} trop_range;

/* A share of `count` things, cut at multiples of `grain`. It may be empty. */
static inline trop_range trop_range_of(trop_share share, int count, int grain)
{
    if (share.parts == 1)
        return (trop_range){0, count};
    int64_t grains = (count + grain - 1) / grain;
    int64_t first = grains * share.part / share.parts * grain;
    int64_t end = grains * (share.part + 1) / share.parts * grain;
    return (trop_range){(int)(first < count ? first : count), (int)(end < count ? end : count)};
}

typedef struct trop_pool trop_pool;
typedef void trop_shared_work(const void *context, trop_share share);

/* The CPUs that this process may use, by its affinity and its control group's quota. */
int trop_usable_cpus(void);
/* Lowers that, in a process that shares them with its siblings. Call it before threads start. */
void trop_limit_cpus(int most);

/* As pthread_create, but signals stay with the program's own threads. */
int trop_start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* `threads` counts the caller. The others start when a job first needs them. */
trop_status trop_pool_create(int threads, trop_pool **out);
void trop_pool_destroy(trop_pool *pool); /* NULL is allowed. */

/* Runs the job in at most this many parts, and waits for them. Each part goes to the same thread
 * every time, so that its data stays in that core's cache. The pool may be NULL. */
void trop_pool_run(trop_pool *pool, trop_shared_work *job, const void *context, int64_t most_parts);

#endif
