#include <stdlib.h>
#include <string.h>

#include "env/helpers.h"
#include "env/vectoriser.h"

/* A counter that lives on the heap, so that its state is not plain. */
enum { STRIDE, CAN_END, FAILURE };
static int open_counters;

static void counter_reset(void *state, trop_task_context *context, float *observation)
{
    (void)context;
    float **count = state;
    if (!*count) {
        *count = malloc(sizeof **count);
        open_counters++;
    }
    *observation = **count = 0;
}

static trop_task_result counter_step(void *state, trop_task_context *context, const float *action,
                                     float *observation)
{
    float **count = state;
    *observation = **count += *action * (float)context->args[STRIDE].number;
    if (*context->args[FAILURE].text && *action > 0)
        context->error = context->args[FAILURE].text;
    return (trop_task_result){*action, context->args[CAN_END].flag && **count >= 2, **count < 0};
}

static void counter_close(void *state)
{
    float **count = state;
    open_counters -= *count != NULL;
    free(*count);
}

static const trop_task counter = {
    .version = TROP_TASK_VERSION,
    .observation = {.size = 1},
    .action = {.size = 1},
    .max_episode_steps = 3,
    .args = (const trop_task_arg[]){[STRIDE] = {TROP_ARG_NUMBER, "stride", "1", 0, 10},
                                    [CAN_END] = {.type = TROP_ARG_FLAG, "can_end", "true"},
                                    [FAILURE] = {.type = TROP_ARG_TEXT, "failure"},
                                    {0}},
    .state_bytes = sizeof(float *),
    .reset = counter_reset,
    .step = counter_step,
    .close = counter_close,
};

static trop_env *start_counters(int copies, const char *const *args)
{
    trop_env_provider provider = trop_task_provider(&counter);
    return start_env((trop_env_source){"counter", args, &provider}, copies, 0);
}

TEST(an_ending_shows_the_last_observation_and_the_next_first)
{
    enum { ENDED = TROP_TERMINATED | TROP_RESTARTED, CUT = TROP_TRUNCATED | TROP_RESTARTED };
    static const uint8_t outcomes[3][4] = {
        {0, 0, 0, CUT}, {ENDED, 0, 0, CUT}, {0, CUT, ENDED | CUT, CUT}};
    const float *actions = FLOATS(1, 0.5F, 0.75F, -1);
    trop_env *env = start_counters(4, NULL);
    for (int step = 0; step < 3; step++) {
        assert_ok(trop_env_step(env, actions));
        assert_memory_equal(env->results.outcome, outcomes[step], 4);
    }
    assert_memory_equal(env->results.reward, actions, sizeof(float[4]));
    assert_memory_equal(env->results.observation, FLOATS(1, 1.5F, 2.25F, -1), sizeof(float[4]));
    assert_memory_equal(env->observation, FLOATS(1, 0, 0, 0), sizeof(float[4]));
    assert_null(env->state);
    assert_int_equal(open_counters, 4);
    trop_env_close(env);
    assert_int_equal(open_counters, 0);
}

TEST(arguments_reach_the_task)
{
    trop_env *env = start_counters(1, ARGS("Stride=2.5", "can-end=False", "max_episode_steps=-1"));
    for (int step = 0; step < 10; step++)
        assert_ok(trop_env_step(env, FLOATS(1)));
    assert_near(env->observation[0], 25, 0);
    trop_env_close(env);

    env = start_counters(2, ARGS("failure=voltage=0"));
    assert_fails(trop_env_step(env, FLOATS(0, 1)), TROP_FAILED, "counter, copy 1: voltage=0");
    trop_env_close(env);
}

TEST(bad_arguments_are_refused)
{
    static const char *const cases[][2] = {
        {"g", "write KEY=VALUE"},
        {"g=heavy", "g is heavy, but must be a number"},
        {"max_episode_step=5", "did you mean \"max_episode_steps\"?"},
        {"max_episode_steps=2.5", "leave it out to get 200"},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_fails(TRY_OPEN(.id = "Pendulum-v1", .args = ARGS(cases[i][0])), TROP_BAD_INPUT,
                     cases[i][1]);
}

TEST(incomplete_tasks_are_refused)
{
    trop_task tasks[] = {counter, counter, counter, counter};
    tasks[0].step = NULL;
    tasks[1].state_bytes = 0;
    tasks[2].observation.size = -1;
    tasks[3].args = (const trop_task_arg[]){{.name = "mass", .fallback = "2"}, {0}};
    const char *words[] = {"no step function", "state_bytes 0", "has -1 entries", "a default"};
    for (int i = 0; i < TROP_COUNT(tasks); i++) {
        trop_env_provider provider = trop_task_provider(&tasks[i]);
        assert_fails(TRY_OPEN(.id = "mine", .provider = &provider), TROP_BAD_INPUT, words[i]);
    }
}

static void run(trop_env *env, int steps)
{
    for (int step = 0; step < steps; step++) {
        float actions[12];
        for (size_t copy = 0; copy < (size_t)env->copies; copy++)
            trop_spaces_draw_action(&env->spaces,
                                    env->observation + copy * env->spaces.observation_size,
                                    &(trop_random){step}, actions + copy * env->spaces.action.size);
        assert_ok(trop_env_step(env, actions));
    }
}

TEST(copy_i_is_seeded_with_seed_plus_i)
{
    trop_env_source source = {.id = "CartPole-v1"};
    trop_env *many = start_env(source, 3, 5), *one = start_env(source, 1, 7);
    run(many, 100);
    run(one, 100);
    assert_memory_equal(many->observation + 8, one->observation, sizeof(float[4]));
    assert_memory_not_equal(many->observation + 4, one->observation, sizeof(float[4]));
    trop_env_close(many);
    trop_env_close(one);
}

TEST(plain_bytes_resume_every_built_in_task)
{
    for (size_t i = 0; trop_builtin_id(i); i++) {
        trop_env_source source = {.id = trop_builtin_id(i)};
        trop_env *original = start_env(source, 3, 1), *resumed = start_env(source, 3, 99);
        run(original, 77);
        assert_non_null(original->state);
        memcpy(resumed->state, original->state, original->state_bytes);
        memcpy(resumed->observation, original->observation,
               3 * original->spaces.observation_size * sizeof(float));
        run(original, 1000);
        run(resumed, 1000);
        assert_memory_equal(resumed->observation, original->observation,
                            3 * original->spaces.observation_size * sizeof(float));
        trop_env_close(original);
        trop_env_close(resumed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ending_shows_the_last_observation_and_the_next_first),
        cmocka_unit_test(arguments_reach_the_task),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(incomplete_tasks_are_refused),
        cmocka_unit_test(copy_i_is_seeded_with_seed_plus_i),
        cmocka_unit_test(plain_bytes_resume_every_built_in_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
