#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "support/check.h"

enum { THINGS = 1001 };

static void count_visits(const void *context, trop_share share)
{
    int *visits = (int *)context;
    trop_range range = trop_range_of(share, THINGS, 16);
    for (int i = range.first; i < range.end; i++)
        visits[i]++;
}

TEST(every_thing_is_visited_once_by_each_job_however_many_threads_there_are)
{
    enum { JOBS = 2000 };
    for (int threads = 1; threads <= 81; threads *= 3) {
        int visits[THINGS] = {0};
        trop_pool *pool;
        assert_ok(trop_pool_create(threads, &pool));
        for (int job = 0; job < JOBS; job++) {
            trop_pool_run(pool, count_visits, visits, job % 100);
            if (job % 500 == 0)
                usleep(2000); /* The workers fall asleep. */
        }
        trop_pool_destroy(pool);
        for (int i = 0; i < THINGS; i++)
            assert_int_equal(visits[i], JOBS);
    }
}

static atomic_int arrived;

static void meet(const void *context, trop_share share)
{
    ((pthread_t *)context)[share.part] = pthread_self();
    arrived++;
    for (int tries = 0; arrived < 3 && tries < 20000; tries++)
        usleep(1000);
}

TEST(parts_run_at_the_same_time_and_idle_workers_use_no_cpu)
{
    pthread_t threads[3] = {0};
    trop_pool *pool;
    assert_ok(trop_pool_create(3, &pool));
    trop_pool_run(pool, meet, threads, 3);
    assert_true(pthread_equal(threads[0], pthread_self()));
    assert_false(pthread_equal(threads[1], threads[0]) || pthread_equal(threads[2], threads[0]) ||
                 pthread_equal(threads[1], threads[2]));

    double before = trop_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    usleep(400000);
    assert_near(trop_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - before, 0, 0.1);
    trop_pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_thing_is_visited_once_by_each_job_however_many_threads_there_are),
        cmocka_unit_test(parts_run_at_the_same_time_and_idle_workers_use_no_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
