/* Learning from data and from teachers, on tasks so small that every answer is known. */
#include <unistd.h>

#include "algo/actor_critic.h"
#include "support/saved_runs.h"

enum { ROWS = 400, LENGTH = 10 };
#define SMALL " net_arch=16 batch_size=32 learning_rate=0.01 threads=1 eval_freq=0 "

static struct {
    float observations[ROWS], actions[ROWS], rewards[ROWS];
    bool terminated[ROWS], truncated[ROWS];
} rows;

static const trop_space number = {.size = 1};
static const trop_space ten_to_twenty = {NULL, TROP_CONTINUOUS, 1, (float[]){10}, (float[]){20}};

static trop_dataset *dataset_of(int count, trop_space action, bool has_rewards)
{
    trop_dataset *data;
    trop_logged_steps steps = {count,
                               rows.observations,
                               rows.actions,
                               has_rewards ? rows.rewards : NULL,
                               .terminated = rows.terminated,
                               rows.truncated};
    assert_ok(trop_dataset_create(&(trop_dataset_plan){NULL, NULL, &number, 1, action}, &data));
    assert_ok(trop_dataset_add(data, &steps));
    assert_ok(trop_dataset_finish(data));
    return data;
}

/* Episodes that terminate, in which the action is 15 + 2 observation + noise and pays itself. */
static trop_dataset *noisy_line(float noise, int length)
{
    trop_random random = trop_random_stream(1, "rows");
    memset(&rows, 0, sizeof rows);
    for (int i = 0; i < ROWS; i++) {
        rows.observations[i] = (float)trop_random_uniform(&random, -1, 1);
        rows.actions[i] = 15 + 2 * rows.observations[i] + noise * trop_random_normal(&random);
        rows.rewards[i] = rows.actions[i] - 15;
        rows.terminated[i] = (i + 1) % length == 0;
    }
    return dataset_of(ROWS, ten_to_twenty, true);
}

static trop_status try_on(const trop_dataset *data, const trop_env_source *env, const char *words,
                          trop_agent **out)
{
    trop_options *options = options_from(words);
    trop_status status = trop_agent_create_for_data(options, data, env, out);
    trop_options_free(options);
    return status;
}

static trop_agent *on(const trop_dataset *data, const char *words)
{
    trop_agent *agent;
    assert_ok(try_on(data, NULL, words, &agent));
    return agent;
}

static float action_at(trop_agent *agent, float observation)
{
    float action;
    assert_ok(trop_policy_act(agent->policy, &observation, 1, &action));
    return action;
}

static trop_off_policy *off_policy_of(trop_agent *agent)
{
    return (trop_off_policy *)agent->learner;
}

static void free_both(trop_agent *agent, trop_dataset *data)
{
    trop_agent_free(agent);
    trop_dataset_free(data);
}

TEST(bc_finds_the_mean_action_in_the_logs_units)
{
    trop_dataset *data = noisy_line(0.3F, LENGTH);
    for (const char *const *words = TROP_WORDS("bc" SMALL "learning_rate=lin_0.01",
                                               "bc" SMALL "learning_rate=lin_0.02 loss=likelihood");
         *words; words++) {
        trop_agent *agent = learn(on(data, *words), 600);
        assert_int_equal(trop_agent_progress(agent)->updates, 600);
        assert_near(action_at(agent, -0.5F), 14, 0.15);
        assert_near(action_at(agent, 0.5F), 16, 0.15);
        trop_agent_free(agent);
    }
    trop_dataset_free(data);
}

TEST(every_tenth_episode_is_held_out_and_scored_exactly)
{
    trop_dataset *data = noisy_line(0.3F, LENGTH);
    trop_agent *agent = learn(on(data, "bc" SMALL "batch_size=7"), 50);
    double mean = 0, error = 0, baseline = 0;
    for (int i = 0; i < ROWS; i++)
        mean += i / LENGTH % 10 == 9 ? 0 : rows.actions[i] / 360.0;
    for (int i = 0; i < ROWS; i++) {
        if (i / LENGTH % 10 != 9)
            continue;
        error += pow(action_at(agent, rows.observations[i]) - rows.actions[i], 2) / 40;
        baseline += pow(mean - rows.actions[i], 2) / 40;
    }
    trop_held_out_score score;
    assert_ok(trop_agent_score_held_out(agent, &score));
    assert_int_equal(score.episodes, 4);
    assert_int_equal(score.steps, 40);
    assert_near(score.action_error, error, 1e-4);
    assert_near(score.baseline_error, baseline, 1e-4);
    assert_true(isnan(score.td_error));

    /* What is held out reaches neither the weights nor the normaliser. */
    rows.observations[95] = 1000;
    rows.actions[395] = 10;
    trop_dataset *changed = dataset_of(ROWS, ten_to_twenty, true);
    trop_agent *twin = learn(on(changed, "bc" SMALL "batch_size=7"), 50);
    assert_true(policy_digest(twin->policy) == policy_digest(agent->policy));
    free_both(twin, changed);
    free_both(agent, data);
}

TEST(a_single_episode_gives_up_its_end_and_td_errors_are_exact)
{
    trop_dataset *data = noisy_line(0, ROWS);
    trop_agent *agent = on(data, "td3" SMALL "gamma=0 held_out=0.25");
    const trop_array *weights = stored(agent, "critic.output.weight");
    memset((void *)weights->data, 0, trop_array_bytes(weights));
    memset((void *)stored(agent, "critic.output.bias")->data, 0, sizeof(float[2]));
    double squares = 0;
    for (int i = 300; i < ROWS; i++)
        squares += pow(rows.rewards[i], 2) / 100;
    trop_held_out_score score;
    assert_ok(trop_agent_score_held_out(agent, &score));
    assert_int_equal(score.steps, 100);
    assert_int_equal(agent->learner->logged->training.steps, 300);
    assert_near(score.td_error, squares, 1e-4);
    free_both(agent, data);
}

/* Observations 0, 1, 2 and a time limit; then 10, 11, 12 and a terminal state. */
TEST(no_transition_and_no_next_action_crosses_the_end_of_an_episode)
{
    memset(&rows, 0, sizeof rows);
    memcpy(rows.observations, (float[]){0, 1, 2, 10, 11, 12}, sizeof(float[6]));
    memcpy(rows.actions, (float[]){10, 11, 12, 17, 18, 19}, sizeof(float[6]));
    rows.truncated[2] = rows.terminated[5] = true;
    trop_dataset *data = dataset_of(6, ten_to_twenty, true);
    trop_agent *agent = learn(on(data, "iql" SMALL "held_out=0 gamma=0.5 batch_size=200"), 1);
    const trop_transitions *batch = &off_policy_of(agent)->sampled;
    int seen[13] = {0};
    for (int i = 0; i < batch->count; i++) {
        float from = batch->observation[i], next_action = NAN;
        seen[(int)from] = 1;
        assert_near(batch->discount[i], from == 12 ? 0 : 0.5, 0);
        if (from != 12)
            assert_near(batch->next_observation[i], from + 1, 0);
        bool has_next =
            trop_replay_next_action(&agent->learner->logged->training, batch->ids[i], &next_action);
        assert_int_equal(has_next, from != 1 && from != 12);
        if (has_next)
            assert_near(next_action, batch->action[i] + 0.2, 1e-6);
    }
    assert_memory_equal(seen, ((int[13]){[0] = 1, 1, [10] = 1, 1, 1}), sizeof seen);
    free_both(agent, data);
}

TEST(batches_differ_and_between_them_reach_every_step)
{
    trop_dataset *data = noisy_line(0, LENGTH);
    trop_agent *agent = on(data, "support" SMALL "held_out=0 horizon=200");
    bool is_drawn[2 * ROWS] = {0};
    int drawn = 0;
    for (int update = 0; update < 200; update++) {
        const trop_transitions *batch = &off_policy_of(learn(agent, 1))->sampled;
        for (int i = 0; i < batch->count; i++) {
            drawn += !is_drawn[batch->ids[i].number];
            is_drawn[batch->ids[i].number] = true;
        }
    }
    assert_int_equal(drawn, ROWS);
    free_both(agent, data);
}

/* More always pays more. The behaviour's deviation is 0.25, so its support ends 0.5 above 15. */
TEST(support_acts_at_the_edge_of_the_behaviour_unless_it_is_let_go)
{
    trop_dataset *data = noisy_line(0.25F, 1);
#define SUPPORT "support" SMALL "learning_rate=lin_0.005 behaviour_fraction=0.8 "
    trop_agent *agent = learn(on(data, SUPPORT), 2500);
    assert_near(action_at(agent, 0), 15.5, 0.2);
    trop_agent_free(agent);
    agent = learn(on(data, SUPPORT "clip_to_support=false"), 2500);
    assert_true(action_at(agent, 0) > 18);
    free_both(agent, data);
}

TEST(actions_on_the_bounds_are_cloned_without_infinities)
{
    trop_dataset_free(noisy_line(0, LENGTH));
    for (int i = 0; i < ROWS; i++)
        rows.actions[i] = rows.observations[i] > 0 ? 20 : 10;
    trop_dataset *data = dataset_of(ROWS, ten_to_twenty, true);
    trop_agent *agent = learn(on(data, "support" SMALL "behaviour_fraction=0.9"), 800);
    assert_near(action_at(agent, 0.8F), 20, 0.1);
    assert_near(action_at(agent, -0.8F), 10, 0.1);
    free_both(agent, data);
}

TEST(iql_lets_only_its_actor_slow_down_along_a_cosine)
{
    trop_dataset *data = noisy_line(0.3F, LENGTH);
    trop_agent *agent = learn(on(data, "iql" SMALL "horizon=30"), 10);
    const trop_actor_critic *ac = (trop_actor_critic *)agent->learner;
    assert_near(ac->actor_adam.learning_rate, 0.0075, 1e-8);
    assert_near(ac->critic_adam.learning_rate, 0.01, 1e-8);
    assert_non_null(strstr(trop_agent_notes(learn(agent, 21)), "--cosine-decay false"));
    free_both(agent, data);
}

TEST(on_data_dqn_moves_its_target_by_updates)
{
    trop_agent *agent = agent_on((trop_env_source){"CartPole-v1"},
                                 "dqn" SMALL "data=random target_update_interval=5");
    const float *target = stored(agent, "target_policy.output.bias")->data, first = *target;
    float online = *(const float *)stored(learn(agent, 4), "policy.output.bias")->data;
    assert_near(*target, first, 0);
    learn(agent, 1);
    assert_near(*target, online, 1e-7);
    assert_true(online != first);
    trop_agent_free(agent);
}

static const toy_plan dial = {.first = 100, .length = 5, .truncates = true, .low = 10, .high = 20};

TEST(going_online_keeps_what_was_learned_and_mixes_the_data_in)
{
    trop_dataset *data = noisy_line(0.3F, LENGTH);
    trop_env_source env = toy_env(dial);
    trop_agent *offline;
    assert_ok(try_on(data, &env, "iql" SMALL, &offline));
    assert_ok(trop_agent_save(learn(offline, 20), scratch_path("offline"), true));
    assert_int_equal(toy_saw.count, 0);

    trop_options *options = options_from("iql" SMALL "data_share=0.25");
    trop_agent *online;
    assert_ok(trop_options_set(options, "init_from", scratch_path("offline")));
    assert_ok(trop_agent_create(options, &env, &online));
    trop_options_free(options);
    assert_true(policy_digest(online->policy) == policy_digest(offline->policy));
    for (const char *const *name = TROP_WORDS("critic.output.weight", "value.output.weight"); *name;
         name++)
        assert_memory_equal(stored(online, *name)->data, stored(offline, *name)->data, 64);

    const trop_transitions *batch = &off_policy_of(learn(online, 30))->sampled;
    assert_int_equal(toy_saw.count, 30);
    for (int i = 0; i < batch->count; i++)
        assert_int_equal(batch->observation[i] == 100, i >= 8);
    trop_agent_free(online);
    free_both(offline, data);
}

TEST(a_dataset_that_has_changed_or_gone_is_named)
{
    const char *path = scratch_path("line.safetensors"), *folder = scratch_path("referring");
    trop_dataset *data = noisy_line(0.3F, LENGTH), *other = noisy_line(0.4F, LENGTH);
    assert_ok(trop_dataset_save(data, path));
    trop_options *options = options_from("bc" SMALL);
    trop_agent *agent;
    assert_ok(trop_options_set(options, "data", path));
    assert_ok(trop_agent_create(options, NULL, &agent));
    trop_options_free(options);
    assert_ok(trop_agent_save(learn(agent, 5), folder, true));
    free_both(agent, data);
    assert_false(trop_path_exists(path_in(folder, TROP_DATA_COPY_NAME)));

    assert_ok(trop_agent_load(folder, NULL, NULL, &agent));
    assert_ok(trop_dataset_save(other, path));
    free_both(agent, other);
    assert_fails(trop_agent_load(folder, NULL, NULL, &agent), TROP_BAD_INPUT,
                 "line.safetensors has changed");
    unlink(path);
    assert_fails(trop_agent_load(folder, NULL, NULL, &agent), TROP_BAD_INPUT,
                 "line.safetensors, which must be there");
}

TEST(a_run_on_arrays_resumes_exactly_wherever_it_is_moved)
{
    trop_dataset *data = noisy_line(0.3F, LENGTH);
    const char *words = "td3bc" SMALL "horizon=40 eval_freq=7";
    trop_agent *whole = learn(on(data, words), 40), *half = on(data, words);
    assert_ok(trop_agent_keep_run(half, scratch_path("here"), true));
    free_both(learn(half, 20), data);
    assert_int_equal(rename(scratch_path("here"), scratch_path("there")), 0);
    assert_fails(
        trop_agent_resume(scratch_path("there"), &(trop_env_source){"Pendulum-v1"}, NULL, &half),
        TROP_BAD_INPUT, "cannot take one in mid-run");
    assert_ok(trop_agent_resume(scratch_path("there"), NULL, NULL, &half));
    assert_true(policy_digest(learn(half, 20)->policy) == policy_digest(whole->policy));
    assert_near(half->progress.held_out_error, whole->progress.held_out_error, 0);
    trop_agent_free(half);
    trop_agent_free(whole);
}

TEST(what_cannot_work_on_data_is_refused_by_name)
{
    trop_dataset *data = noisy_line(0.3F, LENGTH), *unpaid = dataset_of(ROWS, ten_to_twenty, false);
    trop_env_source env = toy_env(dial);
    trop_agent *agent;
    static const char *const cases[][2] = {
        {"ppo", "ppo has no option \"data\"; leave it out, or use dqn"},
        {"dqn", "needs discrete actions"},
        {"sac prioritized_replay=true", "prioritized_replay does not work with data"},
        {"sac recurrent=gru data_share=0.5", "a recurrent policy cannot mix"},
        {"sac her=true", "her does not work with data"},
        {"bc max_episodes=3", "max_episodes counts episodes of training"},
        {"bc n_envs=2", "bc takes no steps"},
        {"bc normalize=rewards", "learns nothing from those"},
        {"support sarsa_fraction=0.95", "leaves none for the actor"},
        {"support support_width=0", "support_width is 0"}};
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_fails(try_on(data, &env, cases[i][0], &agent), TROP_BAD_INPUT, cases[i][1]);
    assert_fails(try_on(data, NULL, "iql data_share=0.5", &agent), TROP_BAD_INPUT, "environment");
    assert_fails(try_on(data, NULL, "bc target_return=1", &agent), TROP_BAD_INPUT, "environment");
    assert_fails(try_on(unpaid, NULL, "iql", &agent), TROP_BAD_INPUT, "the data has none; use bc");
    assert_fails(try_agent(env, "sac data_share=0.5", &agent), TROP_BAD_INPUT, "there is none");
    env = toy_env((toy_plan){.low = 10, .high = 15});
    assert_fails(try_on(data, &env, "bc", &agent), TROP_BAD_INPUT, "outside the bounds 10 to 15");
    trop_dataset_free(unpaid);
    trop_dataset_free(data);
}

TEST(a_logged_action_that_the_mask_forbids_is_refused)
{
    const trop_space parts[] = {{"number", .size = 1}, {"mask", .size = 2}};
    trop_dataset_plan plan = {NULL,
                              NULL,
                              parts,
                              2,
                              {NULL, TROP_DISCRETE, 1, (float[]){0}, (float[]){1}},
                              {.has_mask = true}};
    trop_logged_steps steps = {2, (float[]){0, 1, 1, 0, 1, 0}, (float[]){1, 1},
                               .terminated = (bool[]){false, true}};
    trop_dataset *data;
    trop_agent *agent;
    assert_ok(trop_dataset_create(&plan, &data));
    assert_ok(trop_dataset_add(data, &steps));
    assert_ok(trop_dataset_finish(data));
    assert_fails(try_on(data, NULL, "bc", &agent), TROP_BAD_INPUT,
                 "step 1 of the data's episode 0");
    free_both(on(data, "bc action_masks=false"), data);
}

TEST(a_policy_from_a_log_plays_wherever_its_actions_fit)
{
    trop_dataset_free(noisy_line(0.3F, LENGTH));
    trop_dataset *data = dataset_of(ROWS, number, true);
    trop_agent *agent = on(data, "bc" SMALL);
    trop_score score;
    trop_env_source env = toy_env(dial);
    assert_ok(trop_policy_evaluate(agent->policy, &env, 1, 0, NULL, &score));
    env = toy_env((toy_plan){.low = 10, .high = 15});
    assert_fails(trop_policy_evaluate(agent->policy, &env, 1, 0, NULL, &score), TROP_BAD_INPUT,
                 "from 10 to 15");
    free_both(agent, data);
}

/* DAgger */

static trop_status answer(void *self, const float *observations, size_t count, float *actions)
{
    (void)observations;
    for (size_t i = 0; i < count; i++)
        actions[i] = *(const float *)self;
    return TROP_OK;
}

static trop_agent *student_of(float *label, toy_plan task, const char *words)
{
    trop_options *options = options_from(words);
    trop_env_source env = toy_env(task);
    trop_agent *agent;
    assert_ok(trop_agent_create(options, &env, &agent));
    trop_options_free(options);
    assert_fails(trop_agent_learn(agent, 1, NULL), TROP_BAD_INPUT, "dagger has no teacher");
    assert_ok(trop_agent_set_teacher(agent, &(trop_teacher){label, answer}));
    return agent;
}

static float label_of(trop_agent *agent, int64_t row)
{
    const trop_replay *replay = agent->learner->replay;
    float action;
    const uint8_t *bytes = trop_replay_row(replay, (trop_row_id){0, row});
    memcpy(&action, bytes + replay->layout.action.offset, sizeof action);
    return action;
}

TEST(the_teacher_acts_first_and_then_the_latest_student_and_every_state_gets_its_label)
{
    float label = 18;
    toy_plan endless = {.low = 10, .high = 20};
    trop_agent *agent =
        student_of(&label, endless, "dagger" SMALL "teacher_decay=0 train_freq=5 gradient_steps=3");
    learn(agent, 200);
    assert_near(toy_saw.action[4][0], 18, 0);
    assert_true(fabsf(toy_saw.action[5][0] - 18) > 0.5);
    assert_near(toy_saw.action[199][0], 18, 0.02);
    for (int row = 0; row < 200; row++)
        assert_near(label_of(agent, row), 0.6, 1e-6);
    trop_agent_free(agent);

    agent = student_of(&label, endless, "dagger" SMALL "train_freq=1000 gradient_steps=0");
    learn(agent, 3000);
    int taught[3] = {0};
    for (int step = 0; step < 3000; step++)
        taught[step / 1000] += toy_saw.action[step][0] == 18;
    assert_int_equal(taught[0], 1000);
    assert_near(taught[1], 500, 50);
    assert_near(taught[2], 250, 45);
    trop_agent_free(agent);
}

TEST(a_teachers_impossible_action_stops_the_run_which_can_go_on)
{
    float label = 25;
    trop_agent *agent = learn(student_of(&label, dial, "dagger" SMALL), 1);
    assert_near(toy_saw.action[0][0], 20, 0);
    label = NAN;
    assert_fails(trop_agent_learn(agent, 1, NULL), TROP_FAILED, "teacher's action is nan");
    label = 12;
    assert_int_equal(trop_agent_progress(learn(agent, 1))->steps, 2);
    trop_agent_free(agent);

    label = 0.5F;
    agent = student_of(&label, (toy_plan){.is_discrete = true}, "dagger" SMALL);
    assert_fails(trop_agent_learn(agent, 1, NULL), TROP_FAILED, "whole number from -1 to 1");
    trop_agent_free(agent);
}

/* The teacher is a Gaussian with a wide deviation, whose observations are far from 0. */
TEST(labels_are_the_teachers_mean_under_its_own_normaliser_and_memory)
{
    const char *path = scratch_path("teacher.safetensors");
    trop_env_source env = toy_env((toy_plan){1000, 1, .length = 4, .truncates = true});
    trop_agent *teacher =
        agent_on(env, "a2c net_arch=8 ortho_init=false normalize=observations frame_stack=2");
    assert_ok(trop_policy_save(learn(teacher, 40)->policy, path));
    toy_saw.count = 0;
    trop_score score;
    assert_ok(trop_policy_evaluate(teacher->policy, &env, 1, 0, NULL, &score));
    const float best[] = {toy_saw.action[0][0], toy_saw.action[1][0], toy_saw.action[2][0]};
    assert_true(best[0] != best[1] && best[1] != best[2]);
    trop_agent_free(teacher);

    trop_agent *agent = learn(agent_on(env, "dagger" SMALL "normalize=false teacher=%s", path), 8);
    for (int step = 0; step < 3; step++) {
        assert_near(label_of(agent, step), best[step], 1e-6);
        assert_near(label_of(agent, 5 + step), best[step], 1e-6);
    }
    assert_fails(trop_agent_set_teacher(agent, &(trop_teacher){NULL, answer}), TROP_BAD_INPUT,
                 "has a teacher already");
    trop_agent_free(agent);

    char words[300];
    snprintf(words, sizeof words, "dagger teacher=%s", path);
    assert_fails(try_agent((trop_env_source){"Pendulum-v1"}, words, &agent), TROP_BAD_INPUT,
                 "teacher.safetensors: the observation is 1 number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bc_finds_the_mean_action_in_the_logs_units),
        cmocka_unit_test(every_tenth_episode_is_held_out_and_scored_exactly),
        cmocka_unit_test(a_single_episode_gives_up_its_end_and_td_errors_are_exact),
        cmocka_unit_test(no_transition_and_no_next_action_crosses_the_end_of_an_episode),
        cmocka_unit_test(batches_differ_and_between_them_reach_every_step),
        cmocka_unit_test(support_acts_at_the_edge_of_the_behaviour_unless_it_is_let_go),
        cmocka_unit_test(actions_on_the_bounds_are_cloned_without_infinities),
        cmocka_unit_test(iql_lets_only_its_actor_slow_down_along_a_cosine),
        cmocka_unit_test(on_data_dqn_moves_its_target_by_updates),
        cmocka_unit_test(going_online_keeps_what_was_learned_and_mixes_the_data_in),
        cmocka_unit_test(a_dataset_that_has_changed_or_gone_is_named),
        cmocka_unit_test(a_run_on_arrays_resumes_exactly_wherever_it_is_moved),
        cmocka_unit_test(what_cannot_work_on_data_is_refused_by_name),
        cmocka_unit_test(a_logged_action_that_the_mask_forbids_is_refused),
        cmocka_unit_test(a_policy_from_a_log_plays_wherever_its_actions_fit),
        cmocka_unit_test(
            the_teacher_acts_first_and_then_the_latest_student_and_every_state_gets_its_label),
        cmocka_unit_test(a_teachers_impossible_action_stops_the_run_which_can_go_on),
        cmocka_unit_test(labels_are_the_teachers_mean_under_its_own_normaliser_and_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
