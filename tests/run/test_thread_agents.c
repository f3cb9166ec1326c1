/* Two agents on two threads of one process do not affect each other. `make test-races` also runs
 * this under ThreadSanitizer. */
#include <pthread.h>

#include "support/saved_runs.h"
#include "tropism/export.h"

enum { STEPS = 400, STEPS_PER_MEETING = 20 };

typedef struct {
    trop_options *options;
    const char *env, *folder, *source;
    pthread_barrier_t *meeting; /* NULL if it runs alone. */
    trop_status status;
    int foreign_errors;
} user;

/* Each fails in its own way, and reads its message only once the other has failed too. */
static bool meet(void *given, const trop_progress *progress)
{
    user *u = given;
    trop_policy *policy;
    (void)progress;
    trop_policy_load(u->env, &policy);
    if (u->meeting)
        pthread_barrier_wait(u->meeting);
    u->foreign_errors += !strstr(trop_last_error(), u->env);
    return true;
}

static bool go_on(void *given, const trop_progress *progress)
{
    (void)given, (void)progress;
    return true;
}

static trop_status train_and_ship(user *u, trop_agent **agent)
{
    const trop_watcher watcher = {go_on, u, meet, STEPS_PER_MEETING};
    TROP_TRY(trop_agent_create(u->options, &(trop_env_source){u->env}, agent));
    TROP_TRY(trop_agent_keep_run(*agent, u->folder, true));
    TROP_TRY(trop_agent_learn(*agent, STEPS / 2, &watcher));
    trop_agent_free(*agent);
    TROP_TRY(trop_agent_resume(u->folder, NULL, NULL, agent));
    TROP_TRY(trop_agent_learn(*agent, STEPS / 2, &watcher));
    return trop_policy_export_c(trop_agent_policy(*agent), u->source, NULL);
}

static void *use_library(void *given)
{
    user *u = given;
    trop_agent *agent;
    u->status = train_and_ship(u, &agent);
    trop_agent_free(agent);
    return NULL;
}

static user user_in(const char *name, const char *algorithm, const char *env, const char *settings)
{
    const char *folder = scratch_path(name);
    return (user){small_options(algorithm, settings), env, folder, path_in(folder, "policy.c")};
}

static void check_against_alone(const user *u)
{
    static const char *const files[] = {"policy.safetensors", "best.safetensors", "config.yaml",
                                        "curve.svg", "policy.c"};
    user alone = {u->options, u->env, scratch_path("alone"), scratch_path("alone/policy.c")};
    use_library(&alone);
    assert_ok(alone.status);
    assert_int_equal(u->status, TROP_OK);
    assert_int_equal(u->foreign_errors, 0);
    for (int i = 0; i < TROP_COUNT(files); i++)
        assert_true(have_same_bytes(path_in(u->folder, files[i]), path_in(alone.folder, files[i])));
}

static void run_side_by_side(user first, user second)
{
    pthread_barrier_t meeting;
    pthread_t thread;
    pthread_barrier_init(&meeting, NULL, 2);
    first.meeting = second.meeting = &meeting;
    assert_int_equal(pthread_create(&thread, NULL, use_library, &first), 0);
    use_library(&second);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&meeting);
    check_against_alone(&first);
    check_against_alone(&second);
    trop_options_free(first.options);
    trop_options_free(second.options);
}

/* This comes first, so that the two also race for whatever is set up on first use. */
TEST(one_algorithm_with_two_seeds)
{
    run_side_by_side(user_in("first", "sac", "Pendulum-v1", "seed=1 threads=2"),
                     user_in("second", "sac", "MountainCarContinuous-v0", "seed=2 threads=2"));
}

TEST(two_kinds_of_algorithm)
{
    run_side_by_side(user_in("first", "ppo", "CartPole-v1", "normalize=true recurrent=gru"),
                     user_in("second", "dqn", "Acrobot-v1", "prioritized_replay=true"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_algorithm_with_two_seeds),
        cmocka_unit_test(two_kinds_of_algorithm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
