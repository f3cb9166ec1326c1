#include "base/pool.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

/* Jobs come microseconds apart, far sooner than a sleeping thread wakes. So a worker watches for
 * the next one, but only this long. */
#define SPIN_SECONDS 300e-6
/* A worker that is later than this has lost its core to another program. The caller then works
 * alone for a while, as waiting would cost more than the help gives. */
#define LATE_SECONDS 1e-3
#define ALONE_PER_LATENESS 20
#define LONGEST_ALONE 0.1

enum { IDLE, POSTED, TAKEN, STOP };

/* On a cache line of its own, which only it and the caller touch. */
typedef struct {
    _Alignas(128) atomic_int state;
    atomic_bool is_asleep;
    atomic_int callers_cpu;
    trop_shared_work *job;
    const void *context;
    trop_share share;
    sem_t alarm;
    pthread_t thread;
} worker;

struct trop_pool {
    int threads;
    int started; /* Counting the caller, who has no worker. */
    double alone_until;
    worker workers[];
};

static int cpu_limit = TROP_MOST_THREADS;

void trop_limit_cpus(int most)
{
    cpu_limit = most;
}

int trop_usable_cpus(void)
{
    cpu_set_t allowed;
    int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    char line[64] = "", *rest;
    FILE *limit = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (limit && fgets(line, sizeof line, limit)) {
        long quota = strtol(line, &rest, 10), period = strtol(rest, NULL, 10);
        if (quota > 0 && period > 0 && quota / period < cpus)
            cpus = quota < period ? 1 : (int)(quota / period);
    }
    if (limit)
        fclose(limit);
    return cpus < cpu_limit ? cpus : cpu_limit;
}

/* Lets a thread that shares the core get on. */
static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool take_and_run(worker *w)
{
    int expected = POSTED;
    if (!atomic_compare_exchange_strong(&w->state, &expected, TAKEN))
        return false;
    w->job(w->context, w->share);
    atomic_store(&w->state, IDLE);
    return true;
}

static bool has_news(worker *w)
{
    int state = atomic_load(&w->state);
    return state == POSTED || state == STOP;
}

static void wait_for_news(worker *w)
{
    double deadline = trop_seconds() + SPIN_SECONDS;
    while (!has_news(w) && trop_seconds() < deadline)
        relax();
    if (has_news(w))
        return;
    atomic_store(&w->is_asleep, true);
    /* Whoever clears the flag settles whether the alarm rings, so no ring is lost or left over. */
    if (!has_news(w) || !atomic_exchange(&w->is_asleep, false))
        while (sem_wait(&w->alarm) != 0)
            continue;
}

/* The system often wakes a thread on its waker's core. There a worker would help nobody, and its
 * watching would take half of the caller's time. */
static void leave_callers_core(worker *w)
{
    int cpu = sched_getcpu();
    cpu_set_t allowed;
    if (cpu < 0 || cpu != atomic_load(&w->callers_cpu) ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static void *work(void *argument)
{
    worker *w = argument;
    while (atomic_load(&w->state) != STOP) {
        wait_for_news(w);
        leave_callers_core(w);
        take_and_run(w);
    }
    return NULL;
}

static void tell(worker *w, int state)
{
    atomic_store(&w->state, state);
    if (atomic_load(&w->is_asleep) && atomic_exchange(&w->is_asleep, false))
        sem_post(&w->alarm);
}

int trop_start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return error;
}

/* If the system gives no more threads, the pool makes do. */
static void start_workers(trop_pool *pool, int wanted)
{
    while (pool->started < wanted && pool->started < pool->threads) {
        worker *w = &pool->workers[pool->started - 1];
        sem_init(&w->alarm, 0, 0);
        if (trop_start_thread(&w->thread, work, w) == 0)
            pool->started++;
        else
            pool->threads = pool->started;
    }
}

static void finish_part(trop_pool *pool, worker *w, double started)
{
    if (take_and_run(w) || atomic_load(&w->state) == IDLE)
        return;
    double finished = trop_seconds(), patience = fmax(LATE_SECONDS, finished - started);
    while (atomic_load(&w->state) != IDLE) {
        if (trop_seconds() > finished + SPIN_SECONDS)
            sched_yield();
        relax();
    }
    double now = trop_seconds();
    if (now > finished + patience)
        pool->alone_until = now + fmin(LONGEST_ALONE, ALONE_PER_LATENESS * (now - finished));
}

void trop_pool_run(trop_pool *pool, trop_shared_work *job, const void *context, int64_t most_parts)
{
    int parts = !pool ? 1 : most_parts < pool->threads ? (int)most_parts : pool->threads;
    double started = parts > 1 ? trop_seconds() : 0;
    if (parts <= 1 || started < pool->alone_until) {
        job(context, (trop_share){0, 1});
        return;
    }
    if (pool->started < parts)
        start_workers(pool, parts);
    parts = parts < pool->started ? parts : pool->started;
    for (int part = 1; part < parts; part++) {
        worker *w = &pool->workers[part - 1];
        w->job = job;
        w->context = context;
        w->share = (trop_share){part, parts};
        atomic_store_explicit(&w->callers_cpu, sched_getcpu(), memory_order_relaxed);
        tell(w, POSTED);
    }
    job(context, (trop_share){0, parts});
    for (int part = 1; part < parts; part++)
        finish_part(pool, &pool->workers[part - 1], started);
}

trop_status trop_pool_create(int threads, trop_pool **out)
{
    size_t bytes = sizeof(trop_pool) + sizeof(worker) * (threads - 1);
    trop_pool *pool = *out = aligned_alloc(_Alignof(trop_pool), bytes);
    if (!pool)
        return trop_fail(TROP_FAILED, "out of memory");
    memset(pool, 0, bytes);
    pool->threads = threads;
    pool->started = 1;
    return TROP_OK;
}

void trop_pool_destroy(trop_pool *pool)
{
    for (int i = 0; pool && i < pool->started - 1; i++) {
        tell(&pool->workers[i], STOP);
        pthread_join(pool->workers[i].thread, NULL);
        sem_destroy(&pool->workers[i].alarm);
    }
    free(pool);
}
