/* Pictures, masks and mixed actions, from a task's declaration to what an environment shows. */
#include <string.h>

#include "env/helpers.h"
#include "tropism/task_provider.h"

enum { PIXELS = 9 * 8 * 2, SPEED = PIXELS, MASK, CHOICES = 5, SIZE = MASK + CHOICES };

static struct {
    float pixel, legal[CHOICES];
    trop_task_result result;
    int resets;
} script;

static void show(float *observation, float speed)
{
    for (int i = 0; i < PIXELS; i++)
        observation[i] = i == 70 ? script.pixel : (float)i;
    observation[SPEED] = speed;
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    (void)context;
    *(bool *)state = false;
    show(observation, (float)++script.resets);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)context;
    *(bool *)state = true;
    show(observation, action[0]);
    return script.result;
}

static void mask(const void *has_stepped, float *legal)
{
    if (*(const bool *)has_stepped)
        memcpy(legal, script.legal, sizeof script.legal);
}

static const trop_task robot = {
    .version = TROP_TASK_VERSION,
    .parts = (const trop_task_part[]){{"camera", .image = {9, 8, 2}}, {"speed", {1}}, {0}},
    .action = {3, FLOATS(-1, -1, 0), FLOATS(1, 1, 1)},
    .discrete_action_entries = 2,
    .state_bytes = sizeof(bool),
    .reset = reset,
    .step = step,
    .mask = mask,
};

static trop_env *start(const trop_task *task, int copies)
{
    script = (__typeof__(script)){.legal = {1, 0, 1, 0, 1}};
    trop_env_provider provider = trop_task_provider(task);
    return start_env((trop_env_source){"Robot", NULL, &provider}, copies, 0);
}

static trop_status try_task(trop_task task)
{
    trop_env_provider provider = trop_task_provider(&task);
    return TRY_OPEN("Robot", NULL, &provider);
}

TEST(a_task_declares_its_structure_and_text_keeps_it)
{
    trop_env *env = start(&robot, 1);
    trop_spaces read;
    const char *text = trop_spaces_to_text(&env->spaces, &env->arena);
    assert_ok(trop_spaces_from_text(&read, &env->arena, text, 0));
    assert_int_equal(read.observation_size, SIZE);
    assert_string_equal(read.parts[2].name, "action_mask");
    assert_int_equal(trop_mask_size(&read), CHOICES);
    assert_string_equal(trop_spaces_describe(&read, read.parts).text,
                        "an image of 9 by 8 with 2 channels");
    assert_string_equal(trop_spaces_describe(&read, &read.action).text,
                        "1 number and 2 discrete entries");
    read.structure = (trop_structure){0};
    text = trop_spaces_to_text(&read, &env->arena);
    assert_non_null(strstr(text, "{\"version\":1,"));
    assert_null(strstr(text, "structure"));
    trop_env_close(env);
}

TEST(a_task_of_version_1_is_read_no_further_than_it_goes)
{
    trop_task old = robot;
    old.version = 1;
    old.observation.size = MASK;
    trop_env *env = start(&old, 1);
    assert_int_equal(env->spaces.part_count, 1);
    assert_int_equal(trop_continuous_actions(&env->spaces), 3);
    trop_env_close(env);
}

TEST(a_bad_declaration_is_refused)
{
    trop_task task = robot;
    task.observation.size = 1;
    assert_fails(try_task(task), TROP_BAD_INPUT, "in Robot, both observation and parts");
    task = robot;
    task.parts = (const trop_task_part[]){{"camera", .image = {9, 8}}, {0}};
    assert_fails(try_task(task), TROP_BAD_INPUT, "\"camera\" has 0 entries");
    task = robot;
    task.discrete_action_entries = 0;
    assert_fails(try_task(task), TROP_BAD_INPUT, "no discrete action to mask");
    task.discrete_action_entries = 3;
    assert_fails(try_task(task), TROP_BAD_INPUT, "discrete_action_entries is 3");
}

TEST(a_policy_may_ignore_that_numbers_are_an_image_but_nothing_else)
{
    trop_env *env = start(&robot, 1);
    trop_spaces other = env->spaces;
    other.structure.image_count = 0;
    assert_ok(trop_spaces_match(&other, &env->spaces, "Robot"));
    assert_fails(trop_spaces_match(&env->spaces, &other, "Robot"), TROP_BAD_INPUT,
                 "but 144 numbers");
    other.structure = (trop_structure){&(trop_image){0, 9, 8, 2, true}, 1, true, 2};
    assert_fails(trop_spaces_match(&other, &env->spaces, "Robot"), TROP_BAD_INPUT,
                 "channels first");
    other.structure = (trop_structure){.has_mask = true, .discrete_action_entries = 1};
    assert_fails(trop_spaces_match(&other, &env->spaces, "Robot"), TROP_BAD_INPUT,
                 "2 numbers and 1 discrete entry for the policy");
    other.structure.has_mask = false;
    assert_fails(trop_spaces_match(&env->spaces, &other, "Robot"), TROP_BAD_INPUT,
                 "needs an action mask, but Robot gives none");
    trop_env_close(env);
}

TEST(random_actions_are_uniform_among_the_legal)
{
    trop_env *env = start(&robot, 1);
    trop_random random = trop_random_stream(0, "test");
    float action[3] = {0}, total = 0;
    for (int i = 0; i < 2000; i++) {
        assert_ok(trop_env_step(env, action));
        trop_spaces_draw_action(&env->spaces, env->observation, &random, action);
        assert_true(fabsf(action[0]) < 1 && fabsf(action[1]) == 1 && action[2] == 1);
        total += action[1];
    }
    assert_near(total / 2000, 0, 0.07);
    trop_env_close(env);
}

TEST(bad_pixels_masks_and_choices_are_named)
{
    trop_env *env = start(&robot, 1);
    const float *action = FLOATS(0.5F, 1, 1);
    assert_fails(trop_env_step(env, FLOATS(0.5F, 0.5F, 1)), TROP_FAILED,
                 "entry 1 of the action is 0.5, but must be a whole number from -1 to 1");
    const float pixels[] = {-1, 256, 254.5F, NAN, INFINITY};
    for (int i = 0; i < TROP_COUNT(pixels); i++) {
        script.pixel = pixels[i];
        assert_fails(trop_env_step(env, action), TROP_FAILED,
                     "entry 70 of observation part \"camera\"");
    }
    script.pixel = 255;
    script.legal[4] = 2;
    assert_fails(trop_env_step(env, action), TROP_FAILED, "entry 4 of the action mask is 2");
    script.legal[4] = 0;
    assert_fails(trop_env_step(env, action), TROP_FAILED,
                 "the action mask has no legal action for entry 2 of the action");
    for (int is_terminal = 0; is_terminal < 2; is_terminal++) {
        script.result = (trop_task_result){0, is_terminal, !is_terminal};
        assert_ok(trop_env_step(env, action));
        assert_memory_equal(env->results.observation + MASK, FLOATS(1, 0, 1, 1, 1),
                            sizeof script.legal);
    }
    trop_env_close(env);
}

TEST(a_hidden_mask_leaves_no_trace)
{
    trop_env *env = start(&robot, 3);
    trop_env_hide_mask(env);
    assert_int_equal(env->spaces.observation_size, MASK);
    assert_int_equal(env->spaces.part_count, 2);
    assert_ok(trop_env_reset(env, 0));
    assert_near(env->observation[2 * MASK + SPEED], 6, 0);
    memset(script.legal, 0, sizeof script.legal);
    for (int ends = 0; ends < 2; ends++) {
        script.result.terminated = ends;
        assert_ok(trop_env_step(env, FLOATS(0.25F, 0, 0, 0.5F, 0, 0, 0.75F, 0, 0)));
        for (int copy = 0; copy < 3; copy++) {
            assert_near(env->results.observation[copy * MASK + SPEED], 0.25 * (copy + 1), 0);
            assert_near(env->observation[copy * MASK + SPEED], ends ? 7 + copy : 0.25 * (copy + 1),
                        0);
        }
    }
    trop_env_close(env);
}

/* What follows plays the built-in tasks by their observations alone. */

typedef float player(const trop_env *env);

typedef struct {
    int wins, losses, steps; /* The first two count rewards of 1 and -1. */
    double total;
} tally;

static tally play(const char *id, const char *const *args, player *choose, int episodes)
{
    trop_env *env = start_env((trop_env_source){id, args}, 1, 0);
    tally t = {0};
    for (; episodes > 0; t.steps++) {
        assert_ok(trop_env_step(env, FLOATS(choose(env))));
        t.wins += env->results.reward[0] == 1;
        t.losses += env->results.reward[0] == -1;
        t.total += env->results.reward[0];
        episodes -= trop_ends_episode(env->results.outcome[0]);
    }
    trop_env_close(env);
    return t;
}

static float at_random(const trop_env *env)
{
    float action;
    trop_spaces_draw_action(&env->spaces, env->observation, &(trop_random){1, env->steps}, &action);
    return action;
}

static float always_0(const trop_env *env)
{
    (void)env;
    return 0;
}

TEST(hidden_velocities_are_zeros_in_the_same_physics)
{
    const struct {
        const char *full, *partial, *hidden;
    } tasks[] = {{"CartPole-v1", "CartPoleNoVel-v1", "-0-0"},
                 {"Pendulum-v1", "PendulumNoVel-v1", "--0"}};
    for (int t = 0; t < TROP_COUNT(tasks); t++) {
        trop_env *full = start_env((trop_env_source){tasks[t].full}, 1, 3);
        trop_env *partial = start_env((trop_env_source){tasks[t].partial}, 1, 3);
        for (int n = 0; n < 300; n++) {
            for (int i = 0; tasks[t].hidden[i]; i++)
                assert_near(partial->observation[i],
                            tasks[t].hidden[i] == '0' ? 0 : full->observation[i], 0);
            assert_ok(trop_env_step(full, FLOATS(at_random(full))));
            assert_ok(trop_env_step(partial, FLOATS(at_random(partial))));
            assert_near(partial->results.reward[0], full->results.reward[0], 0);
        }
        trop_env_close(full);
        trop_env_close(partial);
    }
}

enum { NORTH, EAST, SOUTH };

static float walk_by_sight(const trop_env *env)
{
    return env->observation[1] == 0 ? EAST : env->observation[0] < 0 ? SOUTH : NORTH;
}

static float walk_by_memory(const trop_env *env)
{
    static float cue;
    cue = env->observation[0] != 0 ? env->observation[0] : cue;
    return env->observation[1] == 0 ? EAST : cue < 0 ? SOUTH : NORTH;
}

TEST(the_maze_needs_memory)
{
    tally t = play("TMaze-v0", NULL, walk_by_memory, 100);
    assert_near(t.total, 100, 0);
    assert_int_equal(t.steps, 100 * 21);
    assert_near(play("TMaze-v0", ARGS("length=1"), walk_by_sight, 2000).total, 1000, 70);
    assert_near(play("TMaze-v0", NULL, always_0, 1).total, -8.4, 1e-5);
}

static bool has_four_by_search(const float *discs)
{
    static const int ways[][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
    for (int start = 0; start < 42 * 4; start++) {
        int row = start / 4 / 7, column = start / 4 % 7, length = 0;
        for (; row < 6 && column >= 0 && column < 7 && discs[row * 7 + column] == 1; length++)
            row += ways[start % 4][0], column += ways[start % 4][1];
        if (length >= 4)
            return true;
    }
    return false;
}

static float at_random_as_referee(const trop_env *env)
{
    const float *last = env->results.observation, *now = env->observation;
    assert_near(env->results.reward[0], has_four_by_search(last) - has_four_by_search(last + 42),
                0);
    assert_false(has_four_by_search(now) || has_four_by_search(now + 42));
    for (int column = 0; column < 7; column++)
        assert_near(now[84 + column], 1 - now[35 + column] - now[77 + column], 0);
    return at_random(env);
}

TEST(connect_four_keeps_the_rules)
{
    tally t = play("ConnectFour-v0", NULL, at_random_as_referee, 2000);
    assert_near(t.wins, 1000, 70); /* Whoever always started would win 56%. */
    assert_in_range(t.wins + t.losses, 1980, 2000);
    assert_in_range(play("ConnectFour-v0", ARGS("opponent=wary"), at_random, 500).losses, 450, 500);
    t = play("ConnectFour-v0", ARGS("opponent=wary", "illegal_loses=true"), always_0, 50);
    assert_int_equal(t.losses, 50);

    trop_env *env = start_env((trop_env_source){"ConnectFour-v0", ARGS("opponent=wary")}, 1, 0);
    trop_status status = TROP_OK;
    for (int n = 0; n < 100 && status == TROP_OK; n++)
        status = trop_env_step(env, FLOATS(0));
    assert_fails(status, TROP_FAILED, "an illegal move");
    trop_env_close(env);
}

static float follow_the_ball(const trop_env *env)
{
    int ball = 0, paddle = 0; /* Their last rows. */
    for (int i = 0; i < 40 * 40; i++)
        if (env->observation[i] != 0 && i % 40 >= 2)
            *(i % 40 < 38 ? &ball : &paddle) = i / 40;
    int gap = ball - (paddle - 3);
    return gap < -1 ? 1 : gap > 1 ? 2 : 0;
}

TEST(pong_beats_random_play_and_loses_to_skill)
{
    tally t = play("PixelPong-v0", NULL, at_random, 300);
    assert_int_equal(t.wins + t.losses, 3000);
    assert_in_range(t.losses, 2850, 2999);
    assert_in_range(play("PixelPong-v0", NULL, follow_the_ball, 20).wins, 180, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_declares_its_structure_and_text_keeps_it),
        cmocka_unit_test(a_task_of_version_1_is_read_no_further_than_it_goes),
        cmocka_unit_test(a_bad_declaration_is_refused),
        cmocka_unit_test(a_policy_may_ignore_that_numbers_are_an_image_but_nothing_else),
        cmocka_unit_test(random_actions_are_uniform_among_the_legal),
        cmocka_unit_test(bad_pixels_masks_and_choices_are_named),
        cmocka_unit_test(a_hidden_mask_leaves_no_trace),
        cmocka_unit_test(hidden_velocities_are_zeros_in_the_same_physics),
        cmocka_unit_test(the_maze_needs_memory),
        cmocka_unit_test(connect_four_keeps_the_rules),
        cmocka_unit_test(pong_beats_random_play_and_loses_to_skill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
