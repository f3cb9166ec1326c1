/* Finding an environment by its id, and checking what a provider's environment gives. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "env/helpers.h"
#include "env/vectoriser.h"

/* A provider of two copies whose step gives whatever the test put here. */
static struct {
    char id[64];
    float observation[2][3], first_observation[2][3], reward[2];
    uint8_t outcome[2];
    int closes;
} script;

static trop_status scripted_reset(void *self, uint64_t seed, float *observations)
{
    (void)self, (void)seed;
    memcpy(observations, script.first_observation, sizeof script.first_observation);
    return TROP_OK;
}

static trop_status scripted_step(void *self, const float *actions, const trop_env_results *results)
{
    (void)self, (void)actions;
    memcpy(results->observation, script.observation, sizeof script.observation);
    memcpy(results->reward, script.reward, sizeof script.reward);
    memcpy(results->outcome, script.outcome, sizeof script.outcome);
    return scripted_reset(self, 0, results->first_observation);
}

static void scripted_close(void *self)
{
    (void)self;
    script.closes++;
}

static const trop_space parts[] = {{.name = "arm", .size = 2},
                                   {"gear", TROP_DISCRETE, 1, FLOATS(-1), FLOATS(1)}};

static trop_status scripted_open(void *self, const char *id, const char *const *args,
                                 int32_t copies, trop_vector_env *out)
{
    (void)copies;
    assert_non_null(args);
    memset(&script, 0, sizeof script);
    snprintf(script.id, sizeof script.id, "%s", id);
    if (strcmp(id, "Pendulum-v1") != 0 && strncmp(id, "Arm", 3) != 0)
        return trop_fail(TROP_BAD_INPUT, "there is no %s", id);
    int part_count = strcmp(id, "Armless") == 0 ? 0 : 2;
    *out = (trop_vector_env){self,           parts,         part_count,    parts[1],
                             scripted_reset, scripted_step, scripted_close};
    return TROP_OK;
}

static const trop_env_provider provider = {TROP_PROVIDER_VERSION, NULL, scripted_open};

TEST(built_in_ids_come_first_in_any_case)
{
    trop_env *env = start_env((trop_env_source){"pendulum-V1", NULL, &provider}, 2, 0);
    assert_string_equal(env->id, "Pendulum-v1");
    assert_string_equal(env->origin, "built-in");
    trop_env_close(env);

    env = start_env((trop_env_source){"gym:Pendulum-v1", NULL, &provider}, 2, 0);
    assert_string_equal(script.id, "Pendulum-v1");
    assert_string_equal(env->id, "gym:Pendulum-v1");
    assert_string_equal(env->origin, "provider");
    assert_null(env->state);
    trop_env_close(env);
    assert_int_equal(script.closes, 1);
}

TEST(unknown_ids_get_help)
{
    assert_fails(TRY_OPEN(.id = "Pendulm-v1"), TROP_BAD_INPUT, "did you mean \"Pendulum-v1\"?");
    assert_fails(TRY_OPEN(.id = "cartpole"), TROP_BAD_INPUT, "did you mean \"CartPole-v1\"?");
    assert_fails(TRY_OPEN(.id = "HalfCheetah-v5"), TROP_BAD_INPUT, "the nearest is");
    assert_fails(TRY_OPEN(.id = "gym:Pendulum-v1"), TROP_BAD_INPUT, "`make venv`");
    assert_fails(TRY_OPEN(.id = ""), TROP_BAD_INPUT, "no environment was named");
    assert_fails(TRY_OPEN(.id = "Quadrotr-v0", .provider = &provider), TROP_BAD_INPUT,
                 "there is no Quadrotr-v0; did you mean the built-in \"Quadrotor-v0\"?");
    assert_fails(TRY_OPEN(.id = "Hopper-v9", .provider = &provider), TROP_BAD_INPUT, "Hopper");
    assert_string_equal(trop_last_error(), "there is no Hopper-v9");
}

TEST(bad_requests_and_providers_are_refused)
{
    trop_env *env;
    assert_fails(trop_env_open(&(trop_env_source){.id = "Pendulum-v1"}, 0, &env), TROP_BAD_INPUT,
                 "from 1 to 65536");
    assert_fails(TRY_OPEN(.id = "Arm", .provider = &(trop_env_provider){9, NULL, scripted_open}),
                 TROP_BAD_INPUT, "has version 9");
    assert_fails(TRY_OPEN(.id = "Armless", .provider = &provider), TROP_BAD_INPUT,
                 "in Armless, the observation has 0 parts");
    assert_int_equal(script.closes, 1);
}

TEST(a_restart_may_take_a_step_of_its_own)
{
    trop_env *env = start_env((trop_env_source){"Arm", NULL, &provider}, 2, 0);
    script.observation[1][0] = 5;
    script.first_observation[1][0] = 7;
    script.outcome[1] = TROP_TERMINATED;
    assert_ok(trop_env_step(env, FLOATS(0, 0)));
    assert_near(env->observation[3], 5, 0);

    script.observation[1][0] = script.reward[1] = NAN; /* Such a step fills neither. */
    script.outcome[1] = TROP_RESTARTED;
    assert_ok(trop_env_step(env, FLOATS(0, 0)));
    assert_near(env->observation[3], 7, 0);
    trop_env_close(env);
}

TEST(a_bad_number_is_named)
{
    const struct {
        float *place, value;
        const char *words;
    } cases[] = {
        {&script.observation[1][1], NAN,
         "in copy 1 of Arm, at step 2, entry 1 of observation part \"arm\" is NaN"},
        {&script.reward[0], -INFINITY, "in copy 0 of Arm, at step 2, the reward is -inf"},
        {&script.observation[0][2], 2, "\"gear\" is 2, but must be a whole number from -1 to 1"},
        {&script.observation[0][2], 0.5F, "\"gear\" is 0.5"},
        {&script.first_observation[1][0], INFINITY, "it began a new episode"},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        trop_env *env = start_env((trop_env_source){"Arm", NULL, &provider}, 2, 0);
        script.outcome[1] = TROP_TRUNCATED | TROP_RESTARTED;
        assert_ok(trop_env_step(env, FLOATS(-1, 1)));
        *cases[i].place = cases[i].value;
        assert_fails(trop_env_step(env, FLOATS(-1, 1)), TROP_FAILED, cases[i].words);
        assert_fails(trop_env_step(env, FLOATS(0, NAN)), TROP_FAILED, "of the action is NaN");
        script.first_observation[0][0] = NAN;
        assert_fails(trop_env_reset(env, 0), TROP_FAILED, "in copy 0 of Arm, at its reset");
        trop_env_close(env);
    }
}

/* As a forged checkpoint would give it. A step may fail, but not hang or go out of bounds. */
TEST(built_in_tasks_survive_any_state)
{
    static const uint32_t words[] = {INT32_MAX,  1U << 31,   UINT32_MAX, 1U << 30, 0x7FE00000,
                                     0x7FF00000, 0x42000000, 0xC2000000, 200,      0};
    for (size_t task = 0; trop_builtin_id(task); task++) {
        trop_env *env = start_env((trop_env_source){trop_builtin_id(task)}, 1, 0);
        trop_random random = trop_random_stream(task, "forgery");
        uint32_t *held = trop_vectoriser_state(&env->vector, 0);
        size_t count = trop_vectoriser_task(&env->vector)->state_bytes / sizeof *held;
        for (size_t i = 0; i < count * TROP_COUNT(words); i++) {
            float action[4];
            assert_ok(trop_env_reset(env, i));
            held[i % count] = words[i / count];
            trop_status status = TROP_OK;
            for (int n = 0; n < 5 && status == TROP_OK; n++) {
                trop_spaces_draw_action(&env->spaces, env->observation, &random, action);
                status = trop_env_step(env, action);
            }
            assert_in_range(status, TROP_OK, TROP_FAILED);
        }
        trop_env_close(env);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_ids_come_first_in_any_case),
        cmocka_unit_test(unknown_ids_get_help),
        cmocka_unit_test(bad_requests_and_providers_are_refused),
        cmocka_unit_test(a_restart_may_take_a_step_of_its_own),
        cmocka_unit_test(a_bad_number_is_named),
        cmocka_unit_test(built_in_tasks_survive_any_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
