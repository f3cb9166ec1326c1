/* The actions that an environment receives, in training and after it. */
#include "algo/off_policy.h"
#include "support/agents.h"

#define NO_UPDATES "net_arch=4 buffer_size=10 gradient_steps=0 eval_freq=0 learning_starts=0 "

enum { DRAWS = 10000 };

/* With all weights 0, an actor's output is the centre of the range. */
static trop_agent *centred(trop_agent *agent)
{
    const trop_weights *weights = agent->policy->network.weights;
    memset(weights->values, 0, sizeof(float) * weights->size);
    return agent;
}

/* Every `step`th of the toy's numbers; an action is two of them. */
typedef struct {
    int first, step, count;
} series;

static double at(series s, int i)
{
    int number = s.first + i * s.step;
    return toy_saw.action[number / 2][number % 2];
}

static double mean_of(series s)
{
    double total = 0;
    for (int i = 0; i < s.count; i++)
        total += at(s, i);
    return total / s.count;
}

static double covariance(series a, series b)
{
    double total = 0, mean_a = mean_of(a), mean_b = mean_of(b);
    for (int i = 0; i < a.count; i++)
        total += (at(a, i) - mean_a) * (at(b, i) - mean_b);
    return total / a.count;
}

static double correlation(series a, series b)
{
    return covariance(a, b) / sqrt(covariance(a, a) * covariance(b, b));
}

static float act_once(trop_policy *policy, float observation)
{
    float action[2];
    assert_ok(trop_policy_act(policy, &observation, 1, action));
    return action[0];
}

static trop_policy *saved_and_loaded(trop_agent *agent)
{
    trop_policy *policy;
    assert_ok(trop_policy_save(agent->policy, scratch_path("policy.safetensors")));
    assert_ok(trop_policy_load(scratch_path("policy.safetensors"), &policy));
    return policy;
}

TEST(the_centre_of_a_lopsided_range_is_added_once)
{
    const char *const actors[] = {"td3 " NO_UPDATES, "ddpg " NO_UPDATES,
                                  "ppo net_arch=4 n_steps=20000 eval_freq=0"};
    for (int i = 0; i < TROP_COUNT(actors); i++) {
        toy_plan toy = {.low = 10, .high = 20, .length = 9, .truncates = true};
        trop_agent *agent = centred(agent_on(toy_env(toy), "%s", actors[i]));
        if (agent->policy->network.log_std)
            *agent->policy->network.log_std->value = logf(0.1F);
        learn(agent, DRAWS);
        series actions = {0, 2, DRAWS};
        assert_near(mean_of(actions), 15, 0.02);
        assert_near(sqrt(covariance(actions, actions)), 0.5, 0.02);

        trop_score score;
        assert_ok(trop_agent_evaluate(agent, NULL, &score));
        assert_int_equal(toy_saw.count, DRAWS + 90);
        for (int step = DRAWS; step < toy_saw.count; step++)
            assert_near(toy_saw.action[step][0], 15, 0);
        trop_policy *loaded = saved_and_loaded(agent);
        assert_near(act_once(loaded, 1), 15, 0);
        trop_policy_free(loaded);
        trop_agent_free(agent);
    }
}

TEST(no_draw_is_shared_by_dimensions_or_by_copies)
{
    const char *const actors[] = {"td3 " NO_UPDATES,
                                  "td3 " NO_UPDATES "noise_type=ornstein-uhlenbeck",
                                  "td3 " NO_UPDATES "learning_starts=1e6",
                                  "sac " NO_UPDATES,
                                  "sac " NO_UPDATES "use_sde=true net_arch=16",
                                  "a2c learning_rate=0 eval_freq=0 net_arch=4"};
    for (int i = 0; i < TROP_COUNT(actors); i++) {
        toy_plan toy = {.actions = 2, .length = 1, .truncates = true};
        trop_agent *agent = learn(agent_on(toy_env(toy), "%s n_envs=2", actors[i]), 2 * DRAWS);
        series first = {0, 4, DRAWS}, other_dimension = {1, 4, DRAWS}, other_copy = {2, 4, DRAWS};
        assert_near(correlation(first, other_dimension), 0, 0.05);
        assert_near(correlation(first, other_copy), 0, 0.05);
        trop_agent_free(agent);
    }
}

static trop_off_policy_rule real_rule;
static double squares, products;

/* On one thread an op has run when it returns. */
static trop_td note_targets(trop_off_policy *self, trop_tape *t, const trop_batch *b)
{
    trop_td td = real_rule.evaluate(self, t, b);
    squares += (td.y->value[0] - 1) * (td.y->value[0] - 1) / DRAWS;
    products += (td.y->value[0] - 1) * (td.y->value[1] - 1) / DRAWS;
    return td;
}

static void set_stored(const trop_agent *agent, const char *name, const float *values)
{
    const trop_array *array = stored(agent, name);
    memcpy((void *)array->data, values, trop_array_bytes(array));
}

/* The target actor gives 0, and the target critic adds up the action. So y is 1 plus the noise of
 * both dimensions, and its variance is 2 sigma^2 (1 + their correlation). */
TEST(td3s_target_noise_is_shared_by_no_dimensions_and_no_rows)
{
    trop_agent *agent =
        agent_on(toy_env((toy_plan){.actions = 2}),
                 "td3 net_arch=none n_critics=1 batch_size=2 gamma=1 tau=0 threads=1 "
                 "target_policy_noise=0.1 learning_starts=0 buffer_size=10 "
                 "eval_freq=0");
    set_stored(agent, "target_policy.output.bias", (float[]){0, 0});
    set_stored(agent, "target_critic.output.weight", (float[]){0, 1, 1});
    set_stored(agent, "target_critic.output.bias", (float[]){0});
    trop_off_policy *learner = (trop_off_policy *)agent->learner;
    real_rule = learner->rule;
    learner->rule.evaluate = note_targets;
    trop_agent_free(learn(agent, DRAWS));
    assert_near(squares / (2 * 0.1 * 0.1) - 1, 0, 0.05);
    assert_near(products / squares, 0, 0.05);
}

TEST(unbounded_actions_are_refused_by_dimension_before_the_first_step)
{
    const char *const algorithms[] = {"sac", "td3", "ddpg", "crossq"};
    const float bounds[] = {INFINITY, 3.4e38F};
    for (int b = 0; b < TROP_COUNT(bounds); b++) {
        trop_env_source env = toy_env((toy_plan){.low = -bounds[b], .high = bounds[b]});
        for (int i = 0; i < TROP_COUNT(algorithms); i++) {
            trop_agent *agent;
            assert_fails(try_agent(env, algorithms[i], &agent), TROP_BAD_INPUT, "dimension 0 of");
            assert_non_null(strstr(trop_last_error(), "give it the bounds"));
        }
        assert_int_equal(toy_saw.count, 0);
        trop_agent_free(learn(agent_on(env, "ppo n_steps=16 eval_freq=0"), 64));
    }
}

static float pays_for_minus_one(float shown, const float *action)
{
    (void)shown;
    return action[0] == -1 ? 1 : 0;
}

TEST(choices_that_start_below_zero_keep_their_numbers)
{
    const char *const learners[] = {"dqn train_freq=1 buffer_size=500", "a2c", "ppo n_steps=64"};
    for (int i = 0; i < TROP_COUNT(learners); i++) {
        toy_plan toy = {
            .length = 1, .terminates = true, .is_discrete = true, .reward = pays_for_minus_one};
        trop_agent *agent =
            learn(agent_on(toy_env(toy), "%s net_arch=8 learning_rate=0.01", learners[i]), 400);
        int seen[3] = {0};
        for (int step = 0; step < toy_saw.count; step++) {
            float action = toy_saw.action[step][0];
            assert_true(action == -1 || action == 0 || action == 1);
            seen[(int)action + 1]++;
        }
        assert_true(seen[0] > seen[1] && seen[1] && seen[2]);
        trop_policy *loaded = saved_and_loaded(agent);
        assert_near(act_once(agent->policy, 0), -1, 0);
        assert_near(act_once(loaded, 0), -1, 0);
        trop_policy_free(loaded);
        trop_agent_free(agent);
    }
}

TEST(ornstein_uhlenbeck_noise_has_its_memory_and_loses_it_with_the_episode)
{
    enum { LENGTH = 4, EPISODES = TOY_MEMORY / LENGTH };
    trop_agent *agent = agent_on(toy_env((toy_plan){.length = LENGTH, .truncates = true}),
                                 "ddpg " NO_UPDATES "noise_type=ornstein-uhlenbeck noise_std=0.2 "
                                 "noise_theta=1.2 noise_dt=0.25");
    learn(centred(agent), TOY_MEMORY);
    /* x' = 0.7 x + 0.1 N(0, 1), from 0. */
    double variance = 0;
    for (int t = 0; t < LENGTH; t++) {
        series now = {2 * t, 2 * LENGTH, EPISODES - 1}, next = {2 * t + 2, now.step, now.count};
        variance = 0.49 * variance + 0.01;
        assert_near(mean_of(now), 0, 0.006);
        assert_near(covariance(now, now) / variance, 1, 0.07);
        assert_near(covariance(now, next) / variance, t < LENGTH - 1 ? 0.7 : 0, 0.05);
    }
    trop_agent_free(agent);
}

TEST(noise_never_takes_an_action_out_of_its_range)
{
    const char *const actors[] = {"td3 " NO_UPDATES "noise_std=3",
                                  "a2c log_std_init=1 eval_freq=0"};
    for (int i = 0; i < TROP_COUNT(actors); i++) {
        trop_agent *agent = agent_on(toy_env((toy_plan){.low = 10, .high = 20}), "%s", actors[i]);
        learn(agent, 200);
        float least = INFINITY, most = -INFINITY;
        for (int step = 0; step < toy_saw.count; step++) {
            least = fminf(least, toy_saw.action[step][0]);
            most = fmaxf(most, toy_saw.action[step][0]);
        }
        assert_near(least, 10, 0);
        assert_near(most, 20, 0);
        trop_agent_free(agent);
    }
}

TEST(sacs_log_deviation_is_held_from_minus_20_to_2)
{
    trop_agent *agent = centred(agent_on(toy_env((toy_plan){.actions = 2}), "sac " NO_UPDATES));
    trop_weight_set(agent->policy->network.heads[1].bias, (float[]){-50, 50});
    trop_tape *t = agent->policy->tape;
    trop_tape_begin(t);
    trop_observed obs = trop_observe(t, &agent->policy->senses, trop_scalar(t, 1));
    trop_tensor log_std = trop_policy_distribution(t, agent->policy, obs).log_std;
    assert_ok(trop_tape_end(t));
    assert_near(log_std->value[0], -20, 0);
    assert_near(log_std->value[1], 2, 0);
    trop_agent_free(agent);
}

static double share_off_centre(int first, int count)
{
    double share = 0;
    for (int step = first; step < first + count; step++)
        share += (toy_saw.action[step][0] != 0) / (double)count;
    return share;
}

TEST(a_warm_up_is_uniform_and_epsilon_is_the_share_of_random_actions_after_it)
{
    trop_agent *agent =
        agent_on(toy_env((toy_plan){0}), "ddpg " NO_UPDATES "noise_type=none learning_starts=3000 "
                                         "exploration_final_eps=0.3 exploration_fraction=0");
    learn(centred(agent), 3000 + DRAWS);
    series warm_up = {0, 2, 3000};
    assert_near(share_off_centre(0, 3000), 1, 1e-9);
    assert_near(mean_of(warm_up), 0, 0.04);
    assert_near(covariance(warm_up, warm_up), 1.0 / 3, 0.02);
    assert_near(share_off_centre(3000, DRAWS), 0.3, 0.02);
    trop_agent_free(agent);
}

TEST(state_dependent_noise_is_held_for_its_period_or_for_a_rollout)
{
    const struct {
        const char *words;
        int period;
    } cases[] = {{"a2c n_steps=12 sde_sample_freq=4", 4},
                 {"a2c n_steps=6", 6},
                 {"sac " NO_UPDATES "train_freq=5", 5}};
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        trop_agent *agent =
            agent_on(toy_env((toy_plan){.first = 1}),
                     "%s use_sde=true log_std_init=-4 learning_rate=0 net_arch=16 eval_freq=0",
                     cases[i].words);
        learn(agent, 36);
        for (int step = 1; step < 36; step++)
            assert_int_equal(toy_saw.action[step][0] != toy_saw.action[step - 1][0],
                             step % cases[i].period == 0);
        trop_agent_free(agent);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_centre_of_a_lopsided_range_is_added_once),
        cmocka_unit_test(no_draw_is_shared_by_dimensions_or_by_copies),
        cmocka_unit_test(td3s_target_noise_is_shared_by_no_dimensions_and_no_rows),
        cmocka_unit_test(unbounded_actions_are_refused_by_dimension_before_the_first_step),
        cmocka_unit_test(choices_that_start_below_zero_keep_their_numbers),
        cmocka_unit_test(ornstein_uhlenbeck_noise_has_its_memory_and_loses_it_with_the_episode),
        cmocka_unit_test(noise_never_takes_an_action_out_of_its_range),
        cmocka_unit_test(sacs_log_deviation_is_held_from_minus_20_to_2),
        cmocka_unit_test(a_warm_up_is_uniform_and_epsilon_is_the_share_of_random_actions_after_it),
        cmocka_unit_test(state_dependent_noise_is_held_for_its_period_or_for_a_rollout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
