/* Stopping, evaluating, and starting from a saved policy. */
#include "support/agents.h"

#define A2C "a2c net_arch=8 "

static trop_env_source episodes_of_five(void)
{
    return toy_env((toy_plan){.noise = 1, .length = 5, .terminates = true});
}

TEST(a_run_stops_at_the_first_goal_that_it_meets)
{
    const struct {
        const char *words;
        int steps;
    } cases[] = {
        {"", 1000},
        {"max_episodes=7", 35},
        {"max_episodes=8 n_envs=4", 40},
        {"target_return=5 eval_freq=30", 30},
        {"target_return=5.01 eval_freq=30", 1000},
        {"target_return=5", 100},
        {"target_train_return=5", 100 * 5},
        {"target_train_return=5.01", 1000},
        {"target_train_return=6 reward_scale=10", 1000},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        trop_agent *agent = learn(agent_on(episodes_of_five(), A2C "%s", cases[i].words), 1000);
        check_near((double)trop_agent_progress(agent)->steps, cases[i].steps, 0, cases[i].words,
                   __FILE__, __LINE__);
        trop_agent_free(agent);
    }
}

TEST(returns_are_reported_without_shaping)
{
    trop_agent *agent =
        agent_on(episodes_of_five(), A2C "reward_scale=0.01 terminal_reward=-100 normalize=true");
    const trop_progress *progress = trop_agent_progress(learn(agent, 200));
    assert_near(progress->recent_return, 5, 0);
    assert_near(progress->eval_return, 5, 0);
    trop_agent_free(agent);
}

static float pays_the_action(float shown, const float *action)
{
    (void)shown;
    return action[0];
}

static trop_policy *load(const char *name)
{
    trop_policy *policy;
    assert_ok(trop_policy_load(scratch_path(name), &policy));
    return policy;
}

static float action_for(trop_policy *policy, float observation)
{
    float action;
    assert_ok(trop_policy_act(policy, &observation, 1, &action));
    return action;
}

TEST(the_best_policy_is_the_one_that_scored_highest_and_not_the_last)
{
    toy_plan toy = {.length = 1, .terminates = true, .reward = pays_the_action};
    trop_agent *agent = agent_on(toy_env(toy), A2C "learning_rate=0 eval_freq=10");
    assert_ok(trop_agent_keep_run(agent, scratch_path("best"), false));
    const float actions[] = {-0.5F, 0.25F, 0.75F, 0.5F};
    learn(agent, 5);
    for (int i = 0; i < TROP_COUNT(actions); i++) {
        *agent->policy->network.heads[0].bias->value = actions[i];
        assert_near(trop_agent_progress(learn(agent, 10))->eval_return, actions[i], 1e-6);
    }
    trop_policy *best = load("best/best.safetensors"), *last = load("best");
    assert_near(action_for(best, 0), 0.75, 0);
    assert_near(action_for(last, 0), 0.5, 0);
    trop_policy_free(best);
    trop_policy_free(last);
    trop_agent_free(agent);
}

static trop_env_source near_a_thousand(void)
{
    return toy_env((toy_plan){
        .first = 1000, .noise = 1, .length = 5, .truncates = true, .reward = pays_the_action});
}

TEST(the_normaliser_is_saved_with_the_policy_and_stands_still_in_evaluation)
{
    const char *const learners[] = {"ppo n_steps=50", "sac batch_size=8 buffer_size=500"};
    for (int i = 0; i < TROP_COUNT(learners); i++) {
        trop_env_source env = near_a_thousand();
        trop_agent *agent = learn(agent_on(env, "%s net_arch=8 normalize=true", learners[i]), 200);
        assert_near(agent->policy->senses.moments->count, 200, 0);
        assert_near(agent->policy->senses.moments->mean[0], 1000, 0.3);
        uint64_t digest = policy_digest(agent->policy);
        trop_score score;
        assert_ok(trop_agent_evaluate(agent, NULL, &score));
        assert_int_equal(policy_digest(agent->policy), digest);

        assert_ok(trop_policy_save(agent->policy, scratch_path("normalised.safetensors")));
        trop_policy *loaded = load("normalised.safetensors");
        assert_ok(trop_policy_evaluate(loaded, &env, 10, 0, NULL, &score));
        assert_int_equal(policy_digest(loaded), digest);
        assert_near(action_for(loaded, 999), action_for(agent->policy, 999), 0);
        assert_true(action_for(loaded, 999) != action_for(loaded, 1001));
        trop_policy_free(loaded);
        trop_agent_free(agent);
    }
}

TEST(a_run_may_start_from_a_saved_policy_that_is_built_alike)
{
    const char *path = scratch_path("start.safetensors");
    trop_agent *first = learn(agent_on(near_a_thousand(), A2C "normalize=true"), 100), *refused;
    assert_ok(trop_policy_save(first->policy, path));
    trop_agent *second =
        agent_on(near_a_thousand(), "ppo net_arch=8 normalize=true seed=5 init_from=%s", path);
    assert_int_equal(policy_digest(second->policy), policy_digest(first->policy));

    const char *const unlike[][2] = {{"ppo net_arch=9 normalize=true", "its net_arch is 8, not 9"},
                                     {"ppo net_arch=8", "its normalize is true"},
                                     {"sac net_arch=8 normalize=true", "another kind"}};
    for (int i = 0; i < TROP_COUNT(unlike); i++) {
        const char *words =
            trop_arena_print(&first->store.arena, "%s init_from=%s", unlike[i][0], path);
        assert_fails(try_agent(near_a_thousand(), words, &refused), TROP_BAD_INPUT, unlike[i][1]);
    }
    assert_fails(try_agent(near_a_thousand(), "ppo init_from=/no/such/run", &refused),
                 TROP_BAD_INPUT, "/no/such/run");
    trop_agent_free(first);
    trop_agent_free(second);
}

TEST(a_start_whose_weights_are_laid_out_otherwise_is_refused)
{
    const char *path = scratch_path("plain.safetensors");
    trop_agent *plain = agent_on(episodes_of_five(), "sac net_arch=8 buffer_size=9"), *refused;
    assert_ok(trop_policy_save(plain->policy, path));
    const char *words =
        trop_arena_print(&plain->store.arena, "crossq net_arch=8 init_from=%s", path);
    assert_fails(try_agent(episodes_of_five(), words, &refused), TROP_BAD_INPUT, "batch_norm");
    trop_agent_free(plain);
}

TEST(targets_start_from_the_saved_policy_too)
{
    const char *path = scratch_path("actor.safetensors");
    trop_agent *first = agent_on(episodes_of_five(), "td3 net_arch=8 buffer_size=9");
    assert_ok(trop_policy_save(first->policy, path));
    trop_agent *second =
        agent_on(episodes_of_five(), "td3 net_arch=8 buffer_size=9 seed=1 init_from=%s", path);
    assert_memory_equal(stored(second, "target_policy.output.weight")->data,
                        stored(first, "policy.output.weight")->data, sizeof(float[8]));
    trop_agent_free(first);
    trop_agent_free(second);
}

static int huge_from;

static float pays_too_much_later(float shown, const float *action)
{
    return toy_saw.count > huge_from ? 3e38F : shown * action[0];
}

TEST(a_loss_that_overflows_stops_the_run_and_leaves_the_weights_from_before_it)
{
    const char *const learners[] = {"a2c", "ppo n_steps=20",
                                    "td3 learning_starts=0 buffer_size=1 batch_size=4",
                                    "sac learning_starts=0 buffer_size=1 batch_size=4",
                                    "crossq learning_starts=0 buffer_size=1 critic_arch=8"};
    huge_from = 100;
    for (int i = 0; i < TROP_COUNT(learners); i++) {
        toy_plan toy = {.noise = 1, .reward = pays_too_much_later};
        trop_agent *good = agent_on(toy_env(toy), "%s net_arch=8 eval_freq=0", learners[i]);
        uint64_t digest = policy_digest(learn(good, huge_from)->policy);
        trop_agent *agent = agent_on(toy_env(toy), "%s net_arch=8 eval_freq=0", learners[i]);
        assert_ok(trop_agent_keep_run(agent, scratch_path("overflow"), true));
        assert_fails(trop_agent_learn(agent, 5000, NULL), TROP_FAILED, "loss, or its gradient");
        assert_true(trop_agent_progress(agent)->steps < 500);
        trop_policy *kept = load("overflow");
        if (policy_digest(kept) != digest)
            fail_msg("%s changed its policy after the overflow", learners[i]);
        trop_policy_free(kept);
        trop_agent_free(agent);
        trop_agent_free(good);
    }
}

TEST(a_replay_larger_than_memory_is_refused_with_its_size)
{
    trop_agent *agent;
    assert_fails(try_agent(episodes_of_five(), "sac buffer_size=1e12", &agent), TROP_BAD_INPUT,
                 "takes 12107.2 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_stops_at_the_first_goal_that_it_meets),
        cmocka_unit_test(returns_are_reported_without_shaping),
        cmocka_unit_test(the_best_policy_is_the_one_that_scored_highest_and_not_the_last),
        cmocka_unit_test(the_normaliser_is_saved_with_the_policy_and_stands_still_in_evaluation),
        cmocka_unit_test(a_run_may_start_from_a_saved_policy_that_is_built_alike),
        cmocka_unit_test(a_start_whose_weights_are_laid_out_otherwise_is_refused),
        cmocka_unit_test(targets_start_from_the_saved_policy_too),
        cmocka_unit_test(a_loss_that_overflows_stops_the_run_and_leaves_the_weights_from_before_it),
        cmocka_unit_test(a_replay_larger_than_memory_is_refused_with_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
