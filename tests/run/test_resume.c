/* A run that is stopped and resumed must end as one that never stopped. */
#include "format/table.h"
#include "support/saved_runs.h"

enum { STEPS = 500 };

/* Each is tried with every algorithm that has its options. */
static const char *const variants[] = {
    "seed=1",
    "n_envs=3 normalize=true learning_rate=lin_0.003 reward_scale=2",
    "n_envs=3 teacher_decay=0.9 frame_stack=2",
    "prioritized_replay=true initial_priority=error n_steps=3 n_envs=2",
    "train_freq=32 gradient_steps=-1 warmup_burst=true",
    "use_sde=true sde_sample_freq=7",
    "noise_type=ornstein-uhlenbeck n_envs=2",
    "rollout_episodes=1 n_steps=300",
    "target_update_interval=30 learning_rate=step_0.003_0.9_20",
    "target_kl=0.0001",
    "data=random held_out=0.3 double_q=true",
    "data=random held_out=0.3 data_share=0.5 target_entropy=0",
    "sarsa_fraction=0.3 target_action=truncated",
};

/* Stops a run after so many steps, updates and steps of evaluations. */
typedef struct {
    trop_agent *agent;
    int patience;
} stopper;

static bool count_down(void *user, const trop_progress *progress)
{
    stopper *s = user;
    (void)progress;
    s->agent->watch.next = 0; /* To be asked again at the very next chance. */
    return --s->patience > 0;
}

static trop_status learn_for(trop_agent *agent, int patience)
{
    stopper s = {agent, patience};
    int64_t steps = TROP_MAX(0, STEPS - trop_agent_progress(agent)->steps);
    return trop_agent_learn(agent, steps, &(trop_watcher){count_down, &s});
}

/* In every column but those of the clock. */
static void assert_same_log(const char *first, const char *second, const char *name)
{
    trop_table tables[2];
    double *values[2];
    for (int i = 0; i < 2; i++) {
        trop_table *table = &tables[i];
        assert_ok(trop_table_open(table, path_in(i ? second : first, name)));
        values[i] = TROP_NEW(&table->arena, double, table->rows * table->columns);
        trop_table_query query = {NULL, table->columns, TROP_F64, true, values[i]};
        assert_ok(trop_table_numbers(table, &query));
    }
    assert_true(tables[0].rows > 0);
    assert_int_equal(tables[0].rows, tables[1].rows);
    for (int64_t i = 0; i < tables[0].rows * tables[0].columns; i++) {
        const char *column = tables[0].names[i % tables[0].columns];
        bool is_clock = !strcmp(column, "t") || !strcmp(column, "time/time_elapsed") ||
                        !strcmp(column, "time/fps");
        if (!is_clock && values[0][i] != values[1][i] &&
            !(isnan(values[0][i]) && isnan(values[1][i])))
            fail_msg("%s differs in row %d", column, (int)(i / tables[0].columns));
    }
    trop_table_close(&tables[0]);
    trop_table_close(&tables[1]);
}

static int stops, stops_in_rounds;

static void check_run(const char *algorithm, const char *variant, const char *env_id)
{
    const char *whole = scratch_path("whole"), *pieces = scratch_path("pieces");
    const trop_env_source env = {env_id, TROP_WORDS("max_episode_steps=35")};
    trop_options *options = small_options(algorithm, variant);
    assert_ok(trop_options_set(options, "eval_freq", "170"));
    assert_ok(trop_options_set(options, "log_freq", "50"));
    supply_inputs(options, env);
    trop_agent *agent;
    assert_ok(trop_agent_create(options, &env, &agent));
    assert_ok(trop_agent_keep_run(agent, whole, true));
    assert_ok(trop_agent_learn(agent, STEPS, NULL));
    assert_true(trop_agent_progress(agent)->updates > 0);
    bool has_episodes = !agent->data.is_offline;
    trop_agent_free(agent);

    assert_ok(trop_agent_create(options, &env, &agent));
    assert_ok(trop_agent_keep_run(agent, pieces, true));
    trop_status status;
    for (int patience = 23; (status = learn_for(agent, patience)) == TROP_INTERRUPTED;
         patience = 2 * patience + 1) {
        stops++;
        stops_in_rounds += agent->learner->due > 0;
        trop_agent_free(agent);
        assert_ok(trop_agent_resume(pieces, NULL, NULL, &agent));
    }
    assert_ok(status);
    trop_agent_free(agent);

    const char *const *same = TROP_WORDS("policy.safetensors", "best.safetensors", "curve.svg");
    for (; *same; same++)
        if (!have_same_bytes(path_in(whole, *same), path_in(pieces, *same)))
            fail_msg("%s of %s on %s differs", *same, options->algorithm->name, env_id);
    assert_same_log(whole, pieces, "progress.csv");
    if (has_episodes)
        assert_same_log(whole, pieces, "monitor.csv");
    trop_options_free(options);
}

TEST(every_algorithm_resumes_exactly)
{
    int runs[TROP_COUNT(variants)] = {0};
    const trop_algorithm *algorithm;
    for (size_t a = 0; (algorithm = trop_algorithm_at(a)); a++) {
        for (int v = 0; v < TROP_COUNT(variants); v++) {
            trop_options *options = small_options(algorithm->name, variants[v]);
            if (!options)
                continue;
            if (algorithm->continuous)
                check_run(algorithm->name, variants[v], "Pendulum-v1");
            if (algorithm->discrete && (v == 0 || !algorithm->continuous))
                check_run(algorithm->name, variants[v], "CartPole-v1");
            runs[v]++;
            trop_options_free(options);
        }
    }
    for (int v = 0; v < TROP_COUNT(variants); v++)
        assert_true(runs[v] > 0);
    assert_true(stops_in_rounds > 0 && stops_in_rounds < stops);
}

TEST(epsilon_goes_on_from_where_it_was)
{
    const char *settings = "horizon=10000 exploration_fraction=1 eval_freq=0";
    const char *whole = scratch_path("dqn-whole"), *halves = scratch_path("dqn-halves");
    trop_agent *agent = small_agent("dqn", "CartPole-v1", settings, whole);
    assert_ok(trop_agent_learn(agent, 10000, NULL));
    trop_agent_free(agent);

    agent = small_agent("dqn", "CartPole-v1", settings, halves);
    assert_ok(trop_agent_learn(agent, 5000, NULL));
    trop_agent_free(agent);
    assert_ok(trop_agent_resume(halves, NULL, NULL, &agent));
    assert_ok(trop_agent_learn(agent, 1, NULL));
    assert_near(agent->actor.epsilon, 0.525, 1e-12);
    assert_ok(trop_agent_learn(agent, 4999, NULL));
    trop_agent_free(agent);
    assert_true(have_same_bytes(path_in(whole, "policy.safetensors"),
                                path_in(halves, "policy.safetensors")));
}

TEST(a_longer_run_keeps_its_horizon_and_says_so)
{
    const char *folder = scratch_path("longer");
    trop_agent *agent = small_agent("a2c", "CartPole-v1", "learning_rate=lin_0.01", folder);
    assert_ok(trop_agent_learn(agent, 200, NULL));
    assert_string_equal(trop_agent_notes(agent), "");
    trop_agent_free(agent);

    assert_ok(trop_agent_load(folder, NULL, TROP_WORDS("steps=400"), &agent));
    assert_string_equal(trop_options_get(trop_agent_options(agent), "horizon"), "200");
    assert_non_null(strstr(trop_agent_notes(agent), "reaches 0 at step 200"));
    trop_agent_free(agent);
    assert_ok(trop_agent_load(folder, NULL, TROP_WORDS("steps=400", "Learning-Rate=1e-4"), &agent));
    assert_string_equal(trop_agent_notes(agent), "");
    trop_agent_free(agent);

    assert_fails(trop_agent_load(folder, NULL, TROP_WORDS("steps=199"), &agent), TROP_BAD_INPUT,
                 "has taken 200");
    assert_fails(trop_agent_load(folder, NULL, TROP_WORDS("gamma=0.5"), &agent), TROP_BAD_INPUT,
                 "may change in mid-run");
    assert_null(agent);
}

TEST(another_environment_starts_new_episodes_or_is_refused)
{
    const char *folder = scratch_path("moved");
    trop_agent *agent = small_agent("sac", "Pendulum-v1", "", folder);
    assert_ok(trop_agent_learn(agent, 250, NULL));
    trop_agent_free(agent);

    const trop_env_source lighter = {"Pendulum-v1", TROP_WORDS("g=5")};
    assert_ok(trop_agent_load(folder, &lighter, NULL, &agent));
    assert_int_equal(agent->learner->replay->steps, 250);
    assert_ok(trop_agent_learn(agent, 200, NULL));
    assert_int_equal(agent->episodes.count, 2);
    assert_near(agent->episodes.recent_lengths[1], 200, 0);
    trop_agent_free(agent);

    assert_fails(trop_agent_load(folder, &(trop_env_source){"Quadrotor-v0"}, NULL, &agent),
                 TROP_BAD_INPUT, "22 numbers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_algorithm_resumes_exactly),
        cmocka_unit_test(epsilon_goes_on_from_where_it_was),
        cmocka_unit_test(a_longer_run_keeps_its_horizon_and_says_so),
        cmocka_unit_test(another_environment_starts_new_episodes_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
