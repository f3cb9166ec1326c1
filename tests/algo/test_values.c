/* What critics learn where the right value is known, and how an update begins. */
#include "algo/on_policy.h"
#include "support/agents.h"

#define OFF_POLICY "learning_starts=10 train_freq=1 batch_size=32 buffer_size=500 "
#define ON_POLICY "n_steps=20 gae_lambda=0 max_grad_norm=none optimizer=adam "

/* One-step targets, and no entropy in the value. */
static const char *const learners[] = {
    "dqn " OFF_POLICY "target_update_interval=1 loss=squared",
    "ddpg " OFF_POLICY "tau=1",
    "td3 " OFF_POLICY "tau=1",
    "sac " OFF_POLICY "tau=1 ent_coef=0",
    "a2c " ON_POLICY "n_steps=5",
    "ppo " ON_POLICY "n_epochs=5",
};

static double value_learned(const char *learner, toy_plan toy, const char *more)
{
    toy.is_discrete = strncmp(learner, "dqn", 3) == 0;
    trop_agent *agent =
        agent_on(toy_env(toy), "%s gamma=0.9 net_arch=8 learning_rate=lin_0.03 eval_freq=0 %s",
                 learner, more);
    learn(agent, 3000);
    double value = agent->learner->replay
                       ? metric(agent, "train/q_mean")
                       : ((trop_on_policy *)agent->learner)->rollout.all.value[0];
    trop_agent_free(agent);
    return value;
}

static void assert_value(toy_plan toy, const char *more, double expected, double tolerance)
{
    for (int i = 0; i < TROP_COUNT(learners); i++)
        check_near(value_learned(learners[i], toy, more), expected, tolerance, learners[i],
                   __FILE__, __LINE__);
}

TEST(a_time_limit_is_not_a_terminal_state)
{
    assert_value((toy_plan){.first = 1, .length = 5, .truncates = true}, "", 10, 0.1);
}

TEST(a_terminal_state_has_no_future)
{
    assert_value((toy_plan){.first = 1, .length = 5, .terminates = true}, "", 3.57, 0.3);
}

TEST(a_step_that_both_terminates_and_is_truncated_is_worth_its_reward)
{
    assert_value((toy_plan){.first = 1, .length = 1, .terminates = true, .truncates = true}, "", 1,
                 0.02);
}

TEST(a_terminal_reward_replaces_the_scaled_one_and_is_not_paid_at_a_time_limit)
{
    const char *shaping = "reward_scale=0.5 terminal_reward=-3";
    assert_value((toy_plan){.first = 1, .length = 1, .terminates = true}, shaping, -3, 0.02);
    assert_value((toy_plan){.first = 1, .length = 1, .truncates = true}, shaping, 5, 0.1);
}

TEST(targets_start_as_copies)
{
    for (int i = 0; i < 4; i++) {
        trop_agent *agent = agent_on(toy_env((toy_plan){.is_discrete = i == 0}), "%s net_arch=5 %s",
                                     learners[i], i == 3 ? "layer_norm=true" : "");
        int copies = 0;
        for (const trop_entry *e = agent->learner->store.first; e; e = e->next) {
            if (strncmp(e->array.name, "target_", strlen("target_")) != 0)
                continue;
            const trop_array *original = stored(agent, e->array.name + strlen("target_"));
            assert_memory_equal(e->array.data, original->data, trop_array_bytes(original));
            copies++;
        }
        assert_true(copies >= 4);
        trop_agent_free(agent);
    }
}

static float pays_nothing(float shown, const float *action)
{
    (void)shown, (void)action;
    return 0;
}

static void assert_finite(const trop_weights *weights)
{
    for (int w = 0; w < weights->size; w++)
        assert_true(isfinite(weights->values[w]));
}

TEST(a_minibatch_of_one_or_rewards_of_zero_leave_ppo_finite)
{
    for (int i = 0; i < 4; i++) {
        toy_plan toy = {.noise = i % 2 ? 0 : 1,
                        .length = 9,
                        .terminates = true,
                        .is_discrete = i / 2,
                        .reward = i % 2 ? pays_nothing : NULL};
        trop_agent *agent = agent_on(toy_env(toy), "ppo n_steps=65 batch_size=64 net_arch=8");
        learn(agent, 195);
        assert_int_equal(agent->learner->updates, 3 * 10 * 2);
        assert_true(isfinite(metric(agent, "train/loss")));
        assert_true(isfinite(metric(agent, "train/value_loss")));
        assert_true(isfinite(metric(agent, "train/policy_gradient_loss")));
        assert_finite(agent->policy->network.weights);
        assert_finite(((trop_on_policy *)agent->learner)->value.weights);
        trop_agent_free(agent);
    }
}

/* A range of 1e-5 makes clip_fraction the share of ratios that are further than that from 1. */
TEST(ppos_ratio_is_one_in_the_first_minibatch_of_every_rollout)
{
    const char *const variants[] = {"", "normalize=true n_envs=3", "log_std_init=1",
                                    "use_sde=true sde_sample_freq=4 n_envs=2"};
    for (int i = 0; i < TROP_COUNT(variants); i++) {
        toy_plan toy = {.first = 3, .noise = 2, .length = 3, .truncates = true, .is_discrete = !i};
        trop_agent *agent = agent_on(toy_env(toy),
                                     "ppo n_steps=8 n_epochs=1 clip_range=1e-5 learning_rate=0.01 "
                                     "ent_coef=0.1 eval_freq=0 log_freq=1e6 %s",
                                     variants[i]);
        for (int round = 0; round < 5; round++) {
            learn(agent, 8 * agent->run.n_envs);
            if (agent->learner->updates)
                assert_near(metric(agent, "train/clip_fraction"), 0, 0);
        }
        assert_true(agent->learner->updates >= 4);
        trop_agent_free(agent);
    }
}

static double priority_of(const trop_agent *agent, int row)
{
    return trop_sum_tree_get(&agent->learner->replay->priorities, row);
}

TEST(a_new_transition_may_start_with_the_error_of_both_critics)
{
    trop_agent *agent =
        agent_on(toy_env((toy_plan){.length = 1, .terminates = true}),
                 "td3 net_arch=4 buffer_size=50 prioritized_replay=true eval_freq=0 "
                 "initial_priority=error priority_alpha=0.5 priority_eps=1");
    memset((void *)stored(agent, "critic.output.weight")->data, 0, sizeof(float[2][4]));
    memcpy((void *)stored(agent, "critic.output.bias")->data, (float[]){4, -4}, sizeof(float[2]));
    learn(agent, 2);
    assert_near(priority_of(agent, 0), sqrt(3 + 5 + 1), 1e-6);
    assert_near(priority_of(agent, 1), 0, 0);
    assert_near(priority_of(agent, 2), 3, 1e-6);
    trop_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_limit_is_not_a_terminal_state),
        cmocka_unit_test(a_terminal_state_has_no_future),
        cmocka_unit_test(a_step_that_both_terminates_and_is_truncated_is_worth_its_reward),
        cmocka_unit_test(a_terminal_reward_replaces_the_scaled_one_and_is_not_paid_at_a_time_limit),
        cmocka_unit_test(targets_start_as_copies),
        cmocka_unit_test(a_minibatch_of_one_or_rewards_of_zero_leave_ppo_finite),
        cmocka_unit_test(ppos_ratio_is_one_in_the_first_minibatch_of_every_rollout),
        cmocka_unit_test(a_new_transition_may_start_with_the_error_of_both_critics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
