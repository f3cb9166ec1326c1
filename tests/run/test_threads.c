/* Threads change no result. `make test-full` also runs this under ThreadSanitizer. */
#include "env/vectoriser.h"
#include "support/agents.h"

/* Each is large enough for its products, its optimiser or its environments to be shared out. */
static const struct {
    const char *env, *words;
    int steps;
} runs[] = {
    {"Pendulum-v1", "sac learning_starts=20 max_grad_norm=1", 23},
    {"Pendulum-v1", "td3 learning_starts=20 layer_norm=true activation=elu", 22},
    {"Pendulum-v1", "crossq learning_starts=20 critic_arch=256,256 policy_delay=1", 22},
    {"Quadrotor-v0", "ppo n_envs=500 n_steps=6 n_epochs=1 batch_size=1500", 3000},
};

/* The pool is given by hand, as the option would give no more threads than there are CPUs. */
static uint64_t result_on(int threads, int i)
{
    trop_agent *agent =
        agent_on((trop_env_source){runs[i].env}, "%s threads=1 eval_freq=0", runs[i].words);
    assert_null(agent->pool);
    assert_ok(trop_pool_create(threads, &agent->pool));
    agent->policy->store.device->pool = agent->pool;
    trop_vectoriser_use_pool(&agent->env->vector, agent->pool);
    uint64_t before = policy_digest(agent->policy);
    uint64_t after = policy_digest(learn(agent, runs[i].steps)->policy);
    assert_true(after != before);
    trop_agent_free(agent);
    return after;
}

TEST(any_number_of_threads_gives_the_same_bytes)
{
    for (int i = 0; i < TROP_COUNT(runs); i++) {
        uint64_t alone = result_on(1, i);
        assert_true(result_on(2, i) == alone);
        assert_true(result_on(3, i) == alone);
    }
}

TEST(the_option_makes_a_pool_where_there_are_cpus_for_one)
{
    trop_agent *agent = agent_on((trop_env_source){"CartPole-v1"}, "a2c");
    assert_int_equal(agent->policy->store.device->pool != NULL, trop_usable_cpus() > 1);
    trop_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_threads_gives_the_same_bytes),
        cmocka_unit_test(the_option_makes_a_pool_where_there_are_cpus_for_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
