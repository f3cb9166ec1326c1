/* A program's own loop drives the same parts as trop_agent_learn. */
#include "support/saved_runs.h"

enum { STEPS = 400, COPIES = 2 };

static trop_agent *agent_for(const trop_options *options, const trop_env *env)
{
    const trop_spaces *spaces = &env->spaces;
    const trop_loop loop = {env->id, spaces->parts, spaces->part_count, spaces->action,
                            spaces->structure};
    trop_agent *agent;
    assert_ok(trop_agent_create_for_loop(options, &loop, &agent));
    return agent;
}

static void play(trop_agent *agent, trop_env *env, int64_t until)
{
    const trop_env_results *results = &env->results;
    while (trop_agent_progress(agent)->steps < until) {
        float actions[COPIES];
        uint8_t outcomes[COPIES];
        assert_ok(trop_agent_act(agent, env->observation, actions));
        assert_ok(trop_env_step(env, actions));
        for (int i = 0; i < COPIES; i++)
            outcomes[i] = results->outcome[i] & ~TROP_RESTARTED;
        assert_ok(trop_agent_observe(agent, results->observation, results->reward, outcomes));
    }
}

static void check_algorithm(const trop_algorithm *algorithm, const char *id)
{
    const char *learned = scratch_path("learned"), *played = scratch_path("played");
    const char *settings = "n_envs=2 steps=400 normalize=true learning_rate=lin_0.003 eval_freq=0";
    trop_agent *agent = small_agent(algorithm->name, id, settings, learned);
    assert_ok(trop_agent_learn(agent, STEPS, NULL));
    int64_t episodes = trop_agent_progress(agent)->episodes;
    trop_agent_free(agent);

    trop_env *env;
    assert_ok(trop_env_open(&(trop_env_source){id}, COPIES, &env));
    assert_ok(trop_env_reset(env, trop_random_stream(0, "environment").key));
    trop_options *options = small_options(algorithm->name, settings);
    supply_inputs(options, (trop_env_source){id});
    agent = agent_for(options, env);
    assert_ok(trop_agent_keep_run(agent, played, true));
    play(agent, env, 250);
    assert_ok(trop_agent_save(agent, NULL, false));
    trop_agent_free(agent);
    assert_ok(trop_agent_resume(played, NULL, NULL, &agent));
    play(agent, env, STEPS);
    assert_ok(trop_agent_save(agent, played, false));

    assert_int_equal(trop_agent_progress(agent)->episodes, episodes);
    const char *const *same = TROP_WORDS("policy.safetensors", "curve.svg");
    for (; *same; same++)
        assert_true(have_same_bytes(path_in(learned, *same), path_in(played, *same)));
    trop_agent_free(agent);
    trop_options_free(options);
    trop_env_close(env);
}

TEST(an_own_loop_learns_the_same_bytes_even_across_a_resume)
{
    for (size_t i = 0; trop_algorithm_at(i); i++)
        if (!trop_algorithm_at(i)->needs_data)
            check_algorithm(trop_algorithm_at(i),
                            trop_algorithm_at(i)->discrete ? "CartPole-v1" : "Pendulum-v1");
    check_algorithm(trop_algorithm_at(0), "ConnectFour-v0");
}

static const trop_loop dial = {
    .observation_parts = &(const trop_space){.size = 1},
    .observation_part_count = 1,
    .action = {NULL, TROP_DISCRETE, 1, (const float[]){-1}, (const float[]){1}}};

static trop_agent *dial_agent(void)
{
    trop_options *options = small_options("dqn", "");
    trop_agent *agent;
    assert_ok(trop_agent_create_for_loop(options, &dial, &agent));
    trop_options_free(options);
    return agent;
}

TEST(an_episode_that_the_program_has_lost_is_dropped)
{
    trop_agent *agent = dial_agent();
    float action, reward = 5;
    assert_ok(trop_agent_act(agent, &(float){1}, &action));
    assert_ok(trop_agent_observe(agent, &(float){2}, &reward, &(uint8_t){0}));
    assert_ok(trop_agent_save(agent, scratch_path("dial"), false));
    trop_agent_free(agent);
    for (int shown = 2; shown <= 3; shown++) {
        assert_ok(trop_agent_load(scratch_path("dial"), NULL, NULL, &agent));
        assert_ok(trop_agent_act(agent, &(float){(float)shown}, &action));
        assert_ok(trop_agent_observe(agent, &(float){4}, &reward, &(uint8_t){TROP_TERMINATED}));
        assert_near(trop_agent_progress(agent)->recent_return, shown == 2 ? 10 : 5, 0);
        trop_agent_free(agent);
    }
}

TEST(mistakes_are_refused_and_change_nothing)
{
    trop_agent *agent = dial_agent();
    float x = 1, bad = NAN, action;
    uint8_t going = 0, restarted = TROP_RESTARTED;
    trop_score score;
    assert_fails(trop_agent_observe(agent, &x, &x, &going), TROP_BAD_INPUT, "trop_agent_act first");
    assert_fails(trop_agent_act(agent, &bad, &action), TROP_BAD_INPUT, "must be finite");
    assert_ok(trop_agent_act(agent, &x, &action));
    assert_true(action == -1 || action == 0 || action == 1);
    assert_fails(trop_agent_observe(agent, &bad, &x, &going), TROP_BAD_INPUT, "observation 1");
    assert_fails(trop_agent_observe(agent, &x, &bad, &going), TROP_BAD_INPUT, "reward 1");
    assert_fails(trop_agent_observe(agent, &x, &x, &restarted), TROP_BAD_INPUT, "outcome 1 is 4");
    assert_ok(trop_agent_observe(agent, &x, &x, &going));
    assert_fails(trop_agent_observe(agent, &x, &x, &going), TROP_BAD_INPUT, "trop_agent_act first");
    assert_int_equal(trop_agent_progress(agent)->steps, 1);
    assert_fails(trop_agent_learn(agent, 1, NULL), TROP_BAD_INPUT, "only that program");
    assert_fails(trop_agent_evaluate(agent, NULL, &score), TROP_BAD_INPUT, "no environment");
    assert_fails(trop_agent_save(agent, NULL, false), TROP_BAD_INPUT, "in which folder");
    trop_agent_free(agent);

    trop_options *options = small_options("sac", "");
    assert_fails(trop_agent_create_for_loop(options, &dial, &agent), TROP_BAD_INPUT,
                 "needs continuous actions");
    assert_fails(trop_agent_create_for_loop(options, &(trop_loop){0}, &agent), TROP_BAD_INPUT,
                 "observation");
    trop_options_free(options);

    agent = small_agent("dqn", "CartPole-v1", "", NULL);
    assert_fails(trop_agent_act(agent, (float[4]){0}, &action), TROP_BAD_INPUT, "by itself");
    trop_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_own_loop_learns_the_same_bytes_even_across_a_resume),
        cmocka_unit_test(an_episode_that_the_program_has_lost_is_dropped),
        cmocka_unit_test(mistakes_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
