/* Threads change no result. `make test-full` also runs this under ThreadSanitizer. */
#include "backend/cpu/cpu.h"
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
    /* These are narrow, and their two networks get a thread each. */
    {"Pendulum-v1", "ppo n_envs=4 n_steps=200 n_epochs=6 batch_size=256 ent_coef=0.01", 1600},
    {"CartPole-v1", "ppo n_envs=1 n_steps=256 n_epochs=8 net_arch=64,64 target_kl=0.5", 512},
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

enum { SIDE = 64, SQUARE = SIDE * SIDE, SQUARES = 12 };

static void multiply(trop_device *device, float *squares, int to, int left, int right)
{
    device->matmul(device, &(trop_matmul){.a = {squares + (ptrdiff_t)left * SQUARE},
                                          .b = {squares + (ptrdiff_t)right * SQUARE},
                                          .c = squares + (ptrdiff_t)to * SQUARE,
                                          .members = 1,
                                          .rows = SIDE,
                                          .cols = SIDE,
                                          .depth = SIDE,
                                          .activation = TROP_TANH});
}

static trop_device *open_with_pool(const trop_kernels *kernels, int threads)
{
    trop_device *device;
    assert_ok(trop_cpu_open(kernels, &device));
    if (threads)
        assert_ok(trop_pool_create(threads, &device->pool));
    return device;
}

static void close_with_pool(trop_device *device)
{
    trop_pool_destroy(device->pool);
    trop_device_close(device);
}

static const float *written[4];
static int writes;

static void note_product(const trop_matmul *product, trop_share share)
{
    (void)share;
    written[writes++ % 4] = product->c;
}

/* With one thread in the pool, one branch runs whole before the other. */
TEST(a_pass_that_comes_again_is_dealt_into_its_branches)
{
    static float squares[SQUARES][SQUARE];
    trop_device *device = open_with_pool(&(trop_kernels){.matmul = note_product}, 1);
    for (int pass = 0; pass < 2; pass++) {
        device->begin(device);
        multiply(device, *squares, 1, 0, 0);
        multiply(device, *squares, 2, 0, 0);
        multiply(device, *squares, 3, 1, 0);
        multiply(device, *squares, 4, 2, 0);
        device->end(device);
        assert_ptr_equal(written[1], squares[pass == 0 ? 2 : 3]);
    }
    close_with_pool(device);
}

/* Two chains that now and then read or overwrite each other's squares. */
static void run_tangle(trop_device *device, float *squares, uint64_t seed, int calls)
{
    trop_random random = trop_random_stream(seed, "tangle");
    device->begin(device);
    for (int call = 0; call < calls; call++) {
        int own = call % 2 * SQUARES / 2, at[3];
        int first = (int)trop_random_below(&random, SQUARES / 2);
        for (int i = 0; i < 3; i++)
            at[i] = (trop_random_below(&random, 30) ? own : SQUARES / 2 - own) +
                    (first + i) % (SQUARES / 2);
        if (call % 5 < 4)
            multiply(device, squares, at[0], at[1], at[2]);
        else
            TROP_MAP(device, copy, 1, SIDE, squares + (ptrdiff_t)at[0] * SQUARE + SIDE,
                     squares + (ptrdiff_t)at[1] * SQUARE, .add = true);
    }
    device->end(device);
}

TEST(branches_that_touch_keep_their_order)
{
    static float alone[SQUARES * SQUARE], shared[SQUARES * SQUARE];
    trop_device *plain = open_with_pool(trop_cpu_kernels(0), 0);
    for (int seed = 0; seed < 12; seed++) {
        trop_device *pooled = open_with_pool(trop_cpu_kernels(0), 1 + seed % 2);
        int calls = seed ? 30 : 300; /* The first is more than can wait at once. */
        for (int pass = 0; pass < 2; pass++) {
            trop_random random = trop_random_stream(seed, "squares");
            for (int i = 0; i < SQUARES * SQUARE; i++)
                alone[i] = shared[i] = (float)trop_random_uniform(&random, -0.3, 0.3);
            run_tangle(plain, alone, seed, calls);
            run_tangle(pooled, shared, seed, calls);
            assert_memory_equal(alone, shared, sizeof alone);
        }
        close_with_pool(pooled);
    }
    close_with_pool(plain);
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
        cmocka_unit_test(a_pass_that_comes_again_is_dealt_into_its_branches),
        cmocka_unit_test(branches_that_touch_keep_their_order),
        cmocka_unit_test(the_option_makes_a_pool_where_there_are_cpus_for_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
