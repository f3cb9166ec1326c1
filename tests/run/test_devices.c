/* A seed fixes a run, wherever it is computed. */
#include "run/runs.h"
#include "support/opaque_device.h"
#include "support/relay.h"

/* The linker sends the library's calls here, which adds the device "opaque". */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
trop_status __real_trop_device_open(const char *name, trop_device **out);
trop_status __wrap_trop_device_open(const char *name, trop_device **out);

trop_status __wrap_trop_device_open(const char *name, trop_device **out)
{
    if (strcmp(name, "opaque") != 0)
        return __real_trop_device_open(name, out);
    *out = opaque_device_open();
    return TROP_OK;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static uint64_t result_of(const short_run *run, const char *more)
{
    trop_agent *agent = learn(start(run, more), 240);
    assert_true(agent->learner->updates > 5);
    uint64_t digest = policy_digest(agent->policy);
    trop_agent_free(agent);
    return digest;
}

TEST(every_algorithm_has_a_short_run)
{
    const trop_algorithm *algorithm;
    for (size_t i = 0; (algorithm = trop_algorithm_at(i)); i++) {
        bool has_one = false;
        for (const short_run *run = short_runs; run < short_runs_end; run++)
            has_one |= strncmp(run->words, algorithm->name, strlen(algorithm->name)) == 0;
        assert_true(has_one);
    }
}

TEST(the_same_seed_gives_the_same_bytes_on_any_device_and_any_number_of_threads)
{
    const char *const places[] = {"threads=1", "threads=2", "device=opaque",
                                  "device=opaque actor_device=learner"};
    for (const short_run *run = short_runs; run < short_runs_end; run++) {
        uint64_t expected = result_of(run, "eval_freq=0");
        assert_true(result_of(run, "eval_freq=0 seed=1") != expected);
        for (int i = 0; i < TROP_COUNT(places); i++) {
            char more[100];
            snprintf(more, sizeof more, "eval_freq=100 %s", places[i]);
            if (result_of(run, more) != expected)
                fail_msg("%s differs with %s", run->words, more);
        }
    }
}

TEST(a_checkpoint_moves_between_devices)
{
    const char *folder = scratch_path("moved");
    for (const short_run *run = short_runs; run < short_runs_end; run++) {
        trop_agent *agent = learn(start(run, "eval_freq=0 horizon=240 device=opaque"), 80);
        for (int leg = 0; leg < 2; leg++) {
            assert_ok(trop_agent_save(agent, folder, true));
            trop_agent_free(agent);
            assert_ok(trop_agent_load(folder, NULL,
                                      TROP_WORDS(leg ? "device=opaque" : "device=cpu"), &agent));
            learn(agent, (leg ? 240 : 160) - trop_agent_progress(agent)->steps);
        }
        assert_true(policy_digest(agent->policy) == result_of(run, "eval_freq=0 horizon=240"));
        trop_agent_free(agent);
    }
}

static uint64_t result_with_actors(const short_run *run, const char *more)
{
    relay r;
    trop_agent *agent = start(run, more);
    relay_lend(&r, agent);
    assert_true(learn(agent, 200)->learner->updates > 5);
    uint64_t digest = policy_digest(agent->policy);
    relay_free(&r);
    trop_agent_free(agent);
    return digest;
}

TEST(actors_on_the_cpu_feed_a_learner_on_any_device_alike)
{
    static const short_run runs[] = {
        {"Pendulum-v1", "sac" REPLAY PRIORITIES "chunk_steps=10 normalize=true"},
        {"PixelPong-v0", "impala n_envs=1 n_steps=5 batch_unrolls=4 cnn_features=4"}};
    for (int i = 0; i < TROP_COUNT(runs); i++)
        assert_true(result_with_actors(&runs[i], "actors=2 eval_freq=0") ==
                    result_with_actors(&runs[i], "actors=2 eval_freq=0 device=opaque"));
}

TEST(the_device_gets_a_pool_only_if_several_threads_may_run)
{
    trop_agent *one = start(short_runs, "threads=1"), *two = start(short_runs, "threads=2");
    assert_null(one->policy->store.device->pool);
    assert_int_equal(two->policy->store.device->pool != NULL, trop_usable_cpus() > 1);
    trop_agent_free(one);
    trop_agent_free(two);
}

TEST(a_device_allocates_nothing_once_training_is_steady)
{
    for (const short_run *run = short_runs; run < short_runs_end; run++) {
        trop_agent *agent = start(run, "device=opaque actor_device=learner eval_freq=300");
        const trop_device *device = learn(agent, 400)->policy->store.device;
        long before = opaque_device_counts(device).allocations;
        learn(agent, 400);
        assert_int_equal(opaque_device_counts(device).allocations, before);
        trop_agent_free(agent);
    }
}

static opaque_counts calls_in_200_steps(const char *actor_device)
{
    trop_agent *agent =
        agent_on((trop_env_source){"Pendulum-v1"},
                 "sac" REPLAY "net_arch=8 device=opaque eval_freq=0 log_freq=1e6 actor_device=%s "
                 "learning_starts=0 train_freq=200 gradient_steps=50",
                 actor_device);
    opaque_counts counts = opaque_device_counts(learn(agent, 200)->policy->store.device);
    trop_agent_free(agent);
    return counts;
}

TEST(an_update_reads_nothing_back_and_acting_stays_on_the_cpu_unless_asked)
{
    opaque_counts apart = calls_in_200_steps("cpu");
    assert_int_equal(apart.passes, 50);
    assert_true(apart.downloads < 25);
    assert_int_equal(calls_in_200_steps("learner").passes, 50 + 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_algorithm_has_a_short_run),
        cmocka_unit_test(
            the_same_seed_gives_the_same_bytes_on_any_device_and_any_number_of_threads),
        cmocka_unit_test(a_checkpoint_moves_between_devices),
        cmocka_unit_test(actors_on_the_cpu_feed_a_learner_on_any_device_alike),
        cmocka_unit_test(the_device_gets_a_pool_only_if_several_threads_may_run),
        cmocka_unit_test(a_device_allocates_nothing_once_training_is_steady),
        cmocka_unit_test(an_update_reads_nothing_back_and_acting_stays_on_the_cpu_unless_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
