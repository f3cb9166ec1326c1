/* Tasks with goals: how a step is judged, and that the built-in ones are as hard as they say. */
#include "env/helpers.h"
#include "env/vectoriser.h"
#include "tropism/task_provider.h"

static uint8_t judge_one(const trop_env *env, const float *achieved, const float *desired,
                         float expected_reward)
{
    float reward;
    uint8_t outcome;
    assert_ok(
        trop_goals_judge(&env->goals, &(trop_goal_pairs){1, achieved, desired, &reward, &outcome}));
    assert_near(reward, expected_reward, 0);
    return outcome;
}

TEST(angles_are_compared_the_short_way_round)
{
    trop_env *env = start_env((trop_env_source){"GoalPendulum-v0"}, 1, 0);
    assert_int_equal(judge_one(env, FLOATS(3.1F, 0), FLOATS(-3.1F, 0.5F), 0),
                     TROP_SUCCEEDED | TROP_TERMINATED);
    assert_int_equal(judge_one(env, FLOATS(3, 0), FLOATS(-3.1F, 0), -1), 0);
    assert_int_equal(judge_one(env, FLOATS(0, 3.1F), FLOATS(0, -3.1F), -1), 0);
    trop_env_close(env);
}

TEST(flipping_the_wrong_bits_right_succeeds)
{
    trop_env *env = start_env((trop_env_source){"BitFlip-v0", ARGS("bits=40")}, 1, 0);
    assert_int_equal(env->spaces.observation_size, 120);
    assert_int_equal(trop_space_choices(&env->spaces.action, 0), 40);
    const float *now = env->observation, *wanted = now + env->goals.desired_at;
    for (int bit = 0; bit < 40 && !env->results.outcome[0]; bit++) {
        if (now[bit] == wanted[bit])
            continue;
        assert_ok(trop_env_step(env, FLOATS((float)bit)));
        assert_near(env->results.reward[0], env->results.outcome[0] ? 0 : -1, 0);
    }
    assert_int_equal(env->results.outcome[0], TROP_SUCCEEDED | TROP_TERMINATED | TROP_RESTARTED);
    trop_env_close(env);
    assert_fails(TRY_OPEN("BitFlip-v0", ARGS("bits=2.5")), TROP_BAD_INPUT, "whole number");
}

TEST(random_play_seldom_solves_four_rooms)
{
    enum { COPIES = 300 };
    trop_env *env = start_env((trop_env_source){"FourRooms-v0"}, COPIES, 0);
    trop_random random = trop_random_stream(0, "play");
    int episodes = 0, successes = 0;
    while (episodes < COPIES) {
        float actions[2 * COPIES];
        for (int i = 0; i < 2 * COPIES; i++)
            actions[i] = trop_space_draw(&env->spaces.action, i % 2, &random);
        assert_ok(trop_env_step(env, actions));
        for (int i = 0; i < COPIES; i++) {
            episodes += trop_ends_episode(env->results.outcome[i]);
            successes += (env->results.outcome[i] & TROP_SUCCEEDED) != 0;
        }
    }
    assert_true(successes < episodes / 100);
    trop_env_close(env);
}

/* A search over the points that full strides reach, by the task's own steps, from the start and
 * to the goal that are nearest of all. */
TEST(the_goal_of_four_rooms_is_100_steps_away_or_more)
{
    enum { SIDE = 161, MIDDLE = 80, NEAREST = 48 };
    const double stride = 1.0 / MIDDLE;
    trop_env *env =
        start_env((trop_env_source){"FourRooms-v0", ARGS("max_episode_steps=-1")}, 1, 0);
    for (int seed = 0; seed < 200; seed++) {
        assert_ok(trop_env_reset(env, seed));
        for (int axis = 0; axis < 2; axis++) {
            float at = env->observation[axis], goal = env->observation[4 + axis];
            assert_true(fminf(fabsf(at), fabsf(goal)) >= NEAREST * stride && at * goal < 0);
        }
    }
    static int steps_to[SIDE * SIDE], queue[SIDE * SIDE];
    int found = 0, end = 0;
    queue[end++] = (MIDDLE - NEAREST) * (SIDE + 1);
    for (int next = 0; next < end && !found; next++) {
        int from = queue[next], column = from % SIDE, row = from / SIDE;
        for (int move = 0; move < 9 && !found; move++) {
            const double maze[] = {(column - MIDDLE) * stride, (row - MIDDLE) * stride,
                                   NEAREST * stride, NEAREST * stride};
            memcpy(trop_vectoriser_state(&env->vector, 0), maze, sizeof maze);
            int dx = move % 3 - 1, dy = move / 3 - 1;
            assert_ok(trop_env_step(env, FLOATS((float)dx, (float)dy)));
            const float *at = env->results.observation;
            long to = MIDDLE + lround(at[0] / stride) + SIDE * (MIDDLE + lround(at[1] / stride));
            found = env->results.outcome[0] & TROP_SUCCEEDED ? steps_to[from] + 1 : 0;
            if (!steps_to[to] && to != queue[0]) {
                steps_to[to] = steps_to[from] + 1;
                queue[end++] = (int)to;
            }
        }
    }
    assert_in_range(found, 100, 150);
    trop_env_close(env);
}

static void reset_walker(void *state, trop_task_context *context, float *observation)
{
    (void)context;
    observation[0] = *(float *)state = 0;
    observation[1] = 2;
}

static trop_task_result walk(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)context;
    observation[0] = *(float *)state += action[0];
    observation[1] = 2;
    return (trop_task_result){0};
}

static bool judge_by_distance(const trop_task_value *args, const float *achieved,
                              const float *desired, float *reward)
{
    (void)args;
    *reward = -fabsf(*achieved - *desired);
    return *reward == 0;
}

static const trop_task walker = {
    .version = TROP_TASK_VERSION,
    .parts = (const trop_task_part[]){{"achieved_goal", {1}}, {"desired_goal", {1}}, {0}},
    .goal = &(const trop_task_goal){.judge = judge_by_distance},
    .action = {1},
    .max_episode_steps = 3,
    .state_bytes = sizeof(float),
    .reset = reset_walker,
    .step = walk,
};

TEST(a_task_that_goes_on_succeeds_if_it_ends_at_its_goal)
{
    trop_env_provider provider = trop_task_provider(&walker);
    trop_env *env = start_env((trop_env_source){"walker", NULL, &provider}, 2, 0);
    const float actions[][2] = {{2, 0}, {0, 1}, {1, 1}}, rewards[][2] = {{0, -2}, {0, -1}, {-1, 0}};
    for (int step = 0; step < 3; step++) {
        assert_int_equal(env->results.outcome[0], 0);
        assert_ok(trop_env_step(env, actions[step]));
        for (int copy = 0; copy < 2; copy++)
            assert_near(env->results.reward[copy], rewards[step][copy], 0);
    }
    assert_int_equal(env->results.outcome[0], TROP_TRUNCATED | TROP_RESTARTED);
    assert_int_equal(env->results.outcome[1], TROP_TRUNCATED | TROP_RESTARTED | TROP_SUCCEEDED);
    trop_env_close(env);
}

TEST(goals_that_make_no_sense_are_refused)
{
    trop_task task = walker;
    trop_env_provider provider = trop_task_provider(&task);
    task.goal = &(trop_task_goal){0};
    assert_fails(TRY_OPEN("walker", NULL, &provider), TROP_BAD_INPUT, "set thresholds or judge");
    task.goal = &(trop_task_goal){.thresholds = FLOATS(-1)};
    assert_fails(TRY_OPEN("walker", NULL, &provider), TROP_BAD_INPUT, "threshold -1");
    task.goal = &(trop_task_goal){.thresholds = FLOATS(1), .low = FLOATS(1), .high = FLOATS(0)};
    assert_fails(TRY_OPEN("walker", NULL, &provider), TROP_BAD_INPUT, "low must not exceed high");
    task.parts = (trop_task_part[]){{"achieved_goal", {1}}, {"desired_goal", {2}}, {0}};
    assert_fails(TRY_OPEN("walker", NULL, &provider), TROP_BAD_INPUT, "both the same space");
    task.parts = (trop_task_part[]){{"achieved_goal", {1}}, {"goal", {1}}, {0}};
    assert_fails(TRY_OPEN("walker", NULL, &provider), TROP_BAD_INPUT, "named \"desired_goal\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(angles_are_compared_the_short_way_round),
        cmocka_unit_test(flipping_the_wrong_bits_right_succeeds),
        cmocka_unit_test(random_play_seldom_solves_four_rooms),
        cmocka_unit_test(the_goal_of_four_rooms_is_100_steps_away_or_more),
        cmocka_unit_test(a_task_that_goes_on_succeeds_if_it_ends_at_its_goal),
        cmocka_unit_test(goals_that_make_no_sense_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
