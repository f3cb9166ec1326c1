#include "run/crew/threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/pool.h"
#include "run/crew/message.h"

#define SECONDS_BETWEEN_LOOKS 0.05 /* At whether to stop. */

typedef struct threads threads;

/* A worker waits with its chunk until the learner has taken that, so a seat queues one at most. */
typedef struct seat {
    threads *all;
    trop_worker *worker;
    pthread_t thread;
    int64_t weights_taken;

    trop_message chunk;
    trop_status status;
    char error[1024];
    bool is_queued;
    pthread_cond_t released;
    struct seat *next;
} seat;

struct threads {
    trop_arena arena;
    const trop_env_provider *provider;
    seat *seats;
    int count, running;
    _Atomic bool must_stop;

    pthread_mutex_t queue_lock;
    pthread_cond_t arrived;
    seat *first, *last;
    trop_draft received;

    pthread_rwlock_t weights_lock;
    trop_draft weights;
    int64_t weights_sent;
};

static trop_status take_newer_weights(seat *s)
{
    threads *all = s->all;
    trop_status status = TROP_OK;
    pthread_rwlock_rdlock(&all->weights_lock);
    if (s->weights_taken < all->weights_sent)
        status = trop_worker_take_weights(s->worker,
                                          &(trop_message){all->weights.bytes, all->weights.size});
    s->weights_taken = all->weights_sent;
    pthread_rwlock_unlock(&all->weights_lock);
    return status;
}

static trop_status collect(seat *s)
{
    TROP_TRY(take_newer_weights(s));
    do
        TROP_TRY(trop_worker_collect(s->worker, SECONDS_BETWEEN_LOOKS, &s->chunk));
    while (!s->chunk.size && !s->all->must_stop);
    return TROP_OK;
}

static void wait_in_queue(seat *s)
{
    threads *all = s->all;
    pthread_mutex_lock(&all->queue_lock);
    s->is_queued = true;
    s->next = NULL;
    *(all->first ? &all->last->next : &all->first) = s;
    all->last = s;
    pthread_cond_signal(&all->arrived);
    while (s->is_queued && !all->must_stop)
        pthread_cond_wait(&s->released, &all->queue_lock);
    pthread_mutex_unlock(&all->queue_lock);
}

static void *work(void *given)
{
    seat *s = given;
    while (s->status == TROP_OK && !s->all->must_stop) {
        s->status = collect(s);
        if (s->status != TROP_OK)
            snprintf(s->error, sizeof s->error, "%s", trop_last_error());
        wait_in_queue(s);
    }
    return NULL;
}

/* Environments are opened and closed here, on the caller's thread, as some insist. */
static trop_status start(void *self, const char *briefing, int32_t actors, bool has_replay_service)
{
    (void)has_replay_service; /* trop_crew_check_ready refuses it. */
    threads *all = self;
    all->seats = TROP_NEW(&all->arena, seat, actors);
    TROP_TRY(all->arena.status);
    for (; all->count < actors; all->count++) {
        seat *s = &all->seats[all->count];
        s->all = all;
        TROP_TRY(trop_worker_create(briefing, all->provider, all->count, 0, &s->worker));
        pthread_cond_init(&s->released, NULL);
    }
    return TROP_OK;
}

static trop_status copy_message(trop_draft *to, const trop_message *message)
{
    to->size = 0;
    trop_draft_add(to, message->bytes, message->size);
    return to->status;
}

/* The first weights set the workers going. */
static trop_status send(void *self, trop_channel channel, const trop_message *message)
{
    threads *all = self;
    (void)channel;
    pthread_rwlock_wrlock(&all->weights_lock);
    trop_status status = copy_message(&all->weights, message);
    all->weights_sent += status == TROP_OK;
    pthread_rwlock_unlock(&all->weights_lock);
    TROP_TRY(status);
    for (; all->running < all->count; all->running++) {
        seat *s = &all->seats[all->running];
        int error = trop_start_thread(&s->thread, work, s);
        if (error)
            return trop_fail(TROP_FAILED, "cannot start a thread for actor %d: %s; use fewer",
                             all->running, strerror(error));
    }
    return TROP_OK;
}

static seat *next_in_queue(threads *all, double seconds)
{
    double deadline = trop_seconds() + seconds;
    struct timespec until = {(time_t)deadline, (long)((deadline - (double)(time_t)deadline) * 1e9)};
    pthread_mutex_lock(&all->queue_lock);
    while (!all->first && pthread_cond_timedwait(&all->arrived, &all->queue_lock, &until) == 0)
        continue;
    seat *s = all->first;
    if (s)
        all->first = s->next;
    pthread_mutex_unlock(&all->queue_lock);
    return s;
}

static trop_status receive(void *self, trop_channel channel, double seconds, trop_message *out)
{
    threads *all = self;
    (void)channel;
    *out = (trop_message){0};
    seat *s = next_in_queue(all, seconds);
    if (!s)
        return TROP_OK;
    if (s->status != TROP_OK)
        return trop_fail(s->status, "in actor %d, %s", (int)(s - all->seats), s->error);
    TROP_TRY(copy_message(&all->received, &s->chunk));
    pthread_mutex_lock(&all->queue_lock);
    s->is_queued = false;
    pthread_mutex_unlock(&all->queue_lock);
    pthread_cond_signal(&s->released);
    *out = (trop_message){all->received.bytes, all->received.size, "thread"};
    return TROP_OK;
}

static void stop(void *self)
{
    threads *all = self;
    pthread_mutex_lock(&all->queue_lock);
    all->must_stop = true;
    for (int i = 0; i < all->count; i++)
        pthread_cond_signal(&all->seats[i].released);
    pthread_mutex_unlock(&all->queue_lock);
    for (int i = 0; i < all->running; i++)
        pthread_join(all->seats[i].thread, NULL);
    for (int i = 0; i < all->count; i++) {
        pthread_cond_destroy(&all->seats[i].released);
        trop_worker_free(all->seats[i].worker);
    }
    pthread_cond_destroy(&all->arrived);
    trop_draft_free(&all->received);
    trop_draft_free(&all->weights);
    trop_arena arena = all->arena;
    trop_arena_free(&arena);
}

trop_status trop_thread_cluster(const trop_env_provider *provider, trop_cluster *out)
{
    trop_arena arena = {0};
    threads *all = TROP_NEW(&arena, threads, 1);
    if (!all)
        return TROP_FAILED;
    *all = (threads){arena, provider, .queue_lock = PTHREAD_MUTEX_INITIALIZER,
                     .weights_lock = PTHREAD_RWLOCK_INITIALIZER};
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&all->arrived, &steady);
    pthread_condattr_destroy(&steady);
    *out = (trop_cluster){TROP_CLUSTER_VERSION, all, start, send, receive, stop};
    return TROP_OK;
}
