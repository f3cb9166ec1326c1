/* When updates happen, and where schedules stand then. */
#include "support/agents.h"

#define DQN "dqn net_arch=4 batch_size=2 buffer_size=100 eval_freq=0 "
#define PPO "ppo net_arch=4 eval_freq=0 "

static trop_env_source episodes_of_five(void)
{
    return toy_env((toy_plan){.noise = 1, .length = 5, .terminates = true, .is_discrete = true});
}

TEST(updates_come_as_often_as_the_options_say)
{
    const struct {
        const char *words;
        int steps, updates;
    } cases[] = {
        {DQN "learning_starts=20 train_freq=1", 20, 0},
        {DQN "learning_starts=20 train_freq=1", 30, 10},
        {DQN "learning_starts=20 train_freq=4 gradient_steps=3", 43, 5 * 3},
        {DQN "learning_starts=20 train_freq=4 gradient_steps=-1", 43, 20},
        {DQN "learning_starts=0 train_freq=4 n_envs=3", 60, 5},
        {DQN "learning_starts=0 train_freq=4 n_envs=3 gradient_steps=-1", 60, 60},
        {DQN "learning_starts=0 train_freq=2 train_freq_unit=episode gradient_steps=7", 39, 3 * 7},
        {DQN "learning_starts=20 train_freq=1 warmup_burst=true", 21, 20 + 1},
        {DQN "learning_starts=20 train_freq=1 warmup_burst=true", 30, 20 + 10},
        {"a2c eval_freq=0 n_steps=4 n_envs=2", 30, 3},
        {"a2c eval_freq=0 n_steps=100 rollout_episodes=2", 45, 4},
        {PPO "n_steps=10 n_envs=2 batch_size=8 n_epochs=4", 40, 2 * 4 * 3},
        {PPO "n_steps=10 batch_size=5 n_epochs=9 target_kl=1000", 10, 18},
        {PPO "n_steps=10 batch_size=5 n_epochs=9 target_kl=1e-6 learning_rate=0.1", 10, 2},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        trop_agent *agent =
            learn(agent_on(episodes_of_five(), "%s", cases[i].words), cases[i].steps);
        check_near((double)trop_agent_progress(agent)->updates, cases[i].updates, 0, cases[i].words,
                   __FILE__, __LINE__);
        trop_agent_free(agent);
    }
}

TEST(schedules_follow_the_horizon_or_the_optimisers_steps)
{
    const struct {
        const char *words, *metric;
        double value;
    } cases[] = {
        {"learning_rate=lin_0.01 horizon=200", "train/learning_rate", 0.01 * 0.75},
        {"learning_rate=lin_0.01 horizon=20", "train/learning_rate", 0},
        {"learning_rate=step_0.01_0.5_2", "train/learning_rate", 0.01 / 4},
        {"learning_rate=step_0.01_0.5_5", "train/learning_rate", 0.01},
        {"clip_range=lin_0.2 horizon=200", "train/clip_range", 0.2 * 0.75},
        {"clip_range=step_0.2_0.5_2", "train/clip_range", 0.2 / 4},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        trop_agent *agent =
            agent_on(episodes_of_five(), PPO "n_steps=10 n_epochs=1 %s", cases[i].words);
        learn(learn(agent, 40), 10);
        check_near(metric(agent, cases[i].metric), cases[i].value, 1e-8, cases[i].words, __FILE__,
                   __LINE__);
        trop_agent_free(agent);
    }
}

TEST(epsilon_falls_as_its_formula_says)
{
    const struct {
        const char *words;
        double after_5000_steps;
    } cases[] = {
        {"horizon=10000 exploration_fraction=1", 0.525},
        {"horizon=100000", 0.525},
        {"horizon=10000", 0.05},
        {"exploration_decay=exponential exploration_final_eps=0.01", 0.01 + 0.99 * exp(-5 / 8.0)},
        {"exploration_decay=exponential exploration_time=500 exploration_time_unit=episode",
         0.05 + 0.95 * exp(-2)},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        trop_agent *agent = agent_on(episodes_of_five(), DQN "gradient_steps=0 %s", cases[i].words);
        check_near(learn(agent, 5001)->actor.epsilon, cases[i].after_5000_steps, 1e-9,
                   cases[i].words, __FILE__, __LINE__);
        trop_agent_free(agent);
    }
}

TEST(dqns_target_is_the_network_as_it_stood_at_the_last_interval)
{
    trop_agent *agent = agent_on(episodes_of_five(), DQN "learning_starts=0 train_freq=4 "
                                                         "target_update_interval=10 n_envs=2");
    const trop_array *online = stored(agent, "policy.output.bias");
    const trop_array *target = stored(agent, "target_policy.output.bias");
    float at_step_30[3];
    memcpy(at_step_30, (learn(agent, 30), online->data), sizeof at_step_30);
    assert_memory_not_equal(target->data, at_step_30, sizeof at_step_30);
    learn(agent, 8);
    assert_memory_equal(target->data, at_step_30, sizeof at_step_30);
    assert_memory_not_equal(online->data, at_step_30, sizeof at_step_30);
    trop_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updates_come_as_often_as_the_options_say),
        cmocka_unit_test(schedules_follow_the_horizon_or_the_optimisers_steps),
        cmocka_unit_test(epsilon_falls_as_its_formula_says),
        cmocka_unit_test(dqns_target_is_the_network_as_it_stood_at_the_last_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
