/* A memory is the same in learning as it was in acting, and stops at the start of an episode. */
#include "algo/off_policy.h"
#include "support/agents.h"

static const char *const cells[] = {"gru", "lstm"};

static trop_env_source three_steps(int side)
{
    return toy_env((toy_plan){.noise = 1, .side = side, .length = 3, .truncates = true});
}

static double share_of_ratios_off_one(const char *cell, int side, const char *learning_rate)
{
    trop_agent *agent = agent_on(
        three_steps(side),
        "ppo recurrent=%s recurrent_size=8 net_arch=8 ortho_init=false frame_stack=2 n_envs=3 "
        "n_steps=8 sequence_length=5 batch_size=10 n_epochs=7 log_freq=1000 clip_range=1e-5 "
        "learning_rate=%s",
        cell, learning_rate);
    double share = metric(learn(agent, 96), "train/clip_fraction");
    trop_agent_free(agent);
    return share;
}

TEST(until_the_weights_move_ppos_ratio_is_one)
{
    for (int i = 0; i < TROP_COUNT(cells); i++) {
        assert_near(share_of_ratios_off_one(cells[i], 5 * i, "0"), 0, 0);
        assert_true(share_of_ratios_off_one(cells[i], 5 * i, "1e-2") > 0.2);
    }
}

static trop_off_policy_rule real_rule;
static int compared;

/* On one thread an op has run when it returns. */
static trop_td compare_actions(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    trop_tensor replayed = trop_best_action(t, self->learner.policy, b->obs);
    for (int i = 0; i < trop_size(replayed); i++, compared++)
        assert_near(replayed->value[i], b->action->value[i], 1e-5);
    return real_rule.evaluate(self, t, b);
}

TEST(a_window_replays_just_the_actions_that_were_taken)
{
    for (int i = 0; i < 4; i++) {
        trop_agent *agent = agent_on(
            three_steps(i == 3 ? 5 : 0),
            "ddpg recurrent=%s recurrent_size=8 net_arch=8 frame_stack=%d n_envs=2 burn_in=%d "
            "sequence_length=7 batch_windows=3 buffer_size=30 learning_starts=4 learning_rate=0 "
            "warmup_actions=policy noise_type=none threads=1",
            cells[i % 2], 1 + i, i);
        trop_off_policy *learner = (trop_off_policy *)agent->learner;
        real_rule = learner->rule;
        learner->rule.evaluate = compare_actions;
        compared = 0;
        trop_agent_free(learn(agent, 80));
        assert_true(compared > 400);
    }
}

enum { STEPS = 6 };

/* Two episodes of three steps, whose observations are the given tensor. */
static trop_observed two_episodes(trop_tape *t, trop_tensor values)
{
    const trop_shape shape = {1, STEPS, 1};
    return (trop_observed){values, STEPS,
                           .last_action = trop_input(t, (float[]){0, 1, -1, 0, 1, 1}, shape),
                           .episode_start = trop_input(t, (float[]){1, 0, 0, 1, 0, 0}, shape)};
}

TEST(one_episode_changes_nothing_in_the_next)
{
    for (int i = 0; i < TROP_COUNT(cells); i++) {
        trop_agent *agent = agent_on(three_steps(0), "td3 net_arch=8 recurrent=%s", cells[i]);
        trop_tape *t = agent->learner->tape;
        trop_tape_begin(t);
        trop_tensor actions[2];
        for (int run = 0; run < 2; run++) {
            trop_tensor values =
                trop_input(t, (float[]){(float)run, 1, 2, 3, 4, 5}, (trop_shape){1, STEPS, 1});
            actions[run] = trop_best_action(t, agent->policy, two_episodes(t, values));
        }
        assert_ok(trop_tape_end(t));
        for (int step = 0; step < STEPS; step++)
            assert_int_equal(actions[0]->value[step] == actions[1]->value[step], step >= 3);
        trop_agent_free(agent);
    }
}

TEST(no_gradient_flows_through_the_burn_in)
{
    trop_agent *agent = agent_on(three_steps(0), "td3 net_arch=8 activation=tanh recurrent=lstm");
    trop_weights *inputs = trop_weights_create(&agent->learner->store, "inputs");
    trop_tensor values = trop_weights_add(inputs, "values", (trop_shape){1, STEPS, 1});
    assert_ok(trop_weights_allocate(inputs));
    assert_ok(trop_weights_make_trainable(inputs));
    trop_tape *t = agent->learner->tape;
    for (int burn_in = 0; burn_in < 2; burn_in++) {
        trop_tape_begin(t);
        trop_observed obs = two_episodes(t, values);
        obs.burn_in = burn_in;
        obs = trop_observed_rows(t, obs, trop_scalar(t, 2 - burn_in));
        trop_backward(t, trop_best_action(t, agent->policy, obs), 1,
                      (trop_weights *[]){inputs, NULL});
        assert_ok(trop_tape_end(t));
        for (int step = 0; step < STEPS; step++)
            assert_int_equal(values->gradient[step] != 0, step >= burn_in && step <= 2);
    }
    trop_agent_free(agent);
}

/* A reward of 1 at every step, with a discount of 0.5 and a time limit, is worth 2. */
TEST(recurrent_values_bootstrap_at_a_time_limit_and_may_be_rescaled)
{
    const double expected[] = {2, sqrt(3) - 1 + 2e-3};
    for (int rescales = 0; rescales < 2; rescales++) {
        trop_agent *agent = agent_on(
            toy_env((toy_plan){.length = 3, .truncates = true, .is_discrete = true}),
            "dqn recurrent=gru recurrent_size=4 net_arch=8 gamma=0.5 sequence_length=6 burn_in=1 "
            "batch_windows=2 train_freq=1 learning_rate=lin_2e-2 target_update_interval=20 "
            "exploration_final_eps=1 log_freq=1000 horizon=700 value_rescaling=%d",
            rescales);
        metric(learn(agent, 600), "train/q_mean");
        assert_near(metric(learn(agent, 100), "train/q_mean"), expected[rescales], 0.02);
        trop_agent_free(agent);
    }
}

TEST(a_policy_with_a_memory_acts_only_with_one)
{
    trop_agent *agent = agent_on(three_steps(0), "td3 net_arch=8 recurrent=gru frame_stack=2");
    trop_policy *policy = agent->policy;
    float memories[2 * (2 + 2 + 64)] = {0}, first[2], second[2];
    const float same[] = {0.5F, 0.5F};
    assert_int_equal(trop_policy_describe(policy)->memory_size, TROP_COUNT(memories) / 2);
    assert_fails(trop_policy_act(policy, same, 1, first), TROP_BAD_INPUT,
                 "trop_policy_act_with_memory");
    assert_ok(trop_policy_act_with_memory(policy, same, 1, memories, first));
    assert_ok(trop_policy_act_with_memory(policy, same, 2, memories, second));
    assert_near(second[1], first[0], 1e-6);
    assert_true(fabsf(second[0] - first[0]) > 1e-4);
    trop_agent_free(agent);
}

TEST(what_cannot_work_is_named)
{
    const struct {
        int side;
        const char *words, *message;
    } cases[] = {
        {0, "sac recurrent=gru sequence_length=8 burn_in=8", "burn_in is 8, which leaves nothing"},
        {0, "sac recurrent=gru buffer_size=20", "raise buffer_size or lower sequence_length"},
        {0, "td3 recurrent=gru prioritized_replay=true initial_priority=error", "use highest"},
        {0, "ppo cnn=nature", "toy shows none"},
        {35, "ppo cnn=nature", "35 by 35 pixels is too small for the nature network"},
        {2, "sac cnn=small", "2 by 2 pixels is too small for the small network"},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_fails(try_agent(three_steps(cases[i].side), cases[i].words, &(trop_agent *){0}),
                     TROP_BAD_INPUT, cases[i].message);
    trop_options *options = options_from("crossq");
    assert_fails(trop_options_set(options, "recurrent", "gru"), TROP_BAD_INPUT,
                 "crossq has no option \"recurrent\"; leave it out, or use dqn, a2c, ppo");
    trop_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(until_the_weights_move_ppos_ratio_is_one),
        cmocka_unit_test(a_window_replays_just_the_actions_that_were_taken),
        cmocka_unit_test(one_episode_changes_nothing_in_the_next),
        cmocka_unit_test(no_gradient_flows_through_the_burn_in),
        cmocka_unit_test(recurrent_values_bootstrap_at_a_time_limit_and_may_be_rescaled),
        cmocka_unit_test(a_policy_with_a_memory_acts_only_with_one),
        cmocka_unit_test(what_cannot_work_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
