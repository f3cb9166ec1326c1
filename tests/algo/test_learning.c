/* Each algorithm learns a real task, on every one of several seeds. */
#include "support/agents.h"

#ifdef __SANITIZE_ADDRESS__
#define SEEDS 1 /* Training is ten times slower there. */
#else
#define SEEDS 3
#endif
#define PENDULUM " net_arch=32,32 batch_size=64 learning_rate=3e-3 gamma=0.98 learning_starts=500 "

/* Training stops at the target, which fresh episodes must then nearly confirm. */
static void assert_learns(const char *env_id, const char *words, int steps, int target,
                          int confirmed)
{
    trop_env_source env = {env_id};
    for (int seed = 0; seed < SEEDS; seed++) {
        trop_agent *agent =
            agent_on(env, "%s seed=%d threads=1 eval_freq=1000 n_eval_episodes=20 target_return=%d",
                     words, seed, target);
        trop_score score;
        assert_ok(trop_policy_evaluate(learn(agent, steps)->policy, &env, 20, 123, NULL, &score));
        if (!(score.return_mean >= confirmed))
            fail_msg("seed %d scored %g", seed, score.return_mean);
        trop_agent_free(agent);
    }
}

/* At random, CartPole-v0 scores about 22 and Pendulum-v1 about -1200. */
static void assert_balances(const char *words, int steps)
{
    assert_learns("CartPole-v0", words, steps, 190, 150);
}

static void assert_swings_up(const char *words, int steps)
{
    assert_learns("Pendulum-v1", words, steps, -200, -600);
}

TEST(dqn_learns)
{
    assert_balances("dqn net_arch=32,32 learning_rate=2e-3 target_update_interval=200 n_steps=5 "
                    "reward_scale=0.1 "
                    "double_q=true horizon=30000",
                    200000);
}

TEST(a2c_learns)
{
    assert_balances("a2c net_arch=32 n_envs=8 learning_rate=2e-3", 300000);
}

TEST(ppo_learns)
{
    assert_balances("ppo net_arch=32 n_steps=256 learning_rate=1e-3", 60000);
    assert_swings_up("ppo net_arch=32,32 n_steps=256 n_envs=4 gamma=0.9 learning_rate=2e-3 "
                     "reward_scale=0.1",
                     300000);
}

TEST(ddpg_learns)
{
    assert_swings_up("ddpg tau=0.02" PENDULUM, 30000);
}

TEST(td3_learns)
{
    assert_swings_up("td3 tau=0.02" PENDULUM, 30000);
}

TEST(sac_learns)
{
    assert_swings_up("sac tau=0.02" PENDULUM, 30000);
}

TEST(crossq_learns)
{
    assert_swings_up("crossq critic_arch=32,32" PENDULUM, 30000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dqn_learns),    cmocka_unit_test(a2c_learns), cmocka_unit_test(ppo_learns),
        cmocka_unit_test(ddpg_learns),   cmocka_unit_test(td3_learns), cmocka_unit_test(sac_learns),
        cmocka_unit_test(crossq_learns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
