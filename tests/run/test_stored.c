/* Stored runs that mean something else to the environment than they did when they were written. */
#include "support/saved_runs.h"
#include "tropism/task_provider.h"

enum { RAW_FRAME_SIZE = 210 * 160 * 3 };

static char asked_for[16];

static void reset(void *state, trop_task_context *context, float *observation)
{
    (void)state;
    memset(observation, 0, sizeof(float) * RAW_FRAME_SIZE);
    snprintf(asked_for, sizeof asked_for, "%s", context->args[0].text);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)action;
    reset(state, context, observation);
    return (trop_task_result){0};
}

static const trop_task_part picture[] = {{"screen", .image = {210, 160, 3}}, {0}};
static const trop_task emulator = {
    .version = TROP_TASK_VERSION,
    .observation = {RAW_FRAME_SIZE},
    .action = {1, (const float[]){0}, (const float[]){1}, true},
    .args = (const trop_task_arg[]){{TROP_ARG_TEXT, "obs_type", "unasked"},
                                    {TROP_ARG_NUMBER, "mode", "0", 0, 9},
                                    {0}},
    .state_bytes = 1,
    .reset = reset,
    .step = step};

/* What a run's environment is asked to show, once that run has been saved and opened again. */
static const char *shown_after_loading(const trop_task *task, const char *id, const char *arg)
{
    const char *folder = scratch_path("game");
    trop_env_provider provider = trop_task_provider(task);
    trop_agent *agent = agent_on((trop_env_source){id, TROP_WORDS(arg), &provider},
                                 "a2c net_arch=1 n_steps=2 cnn=none ortho_init=false eval_freq=0");
    assert_ok(trop_agent_save(agent, folder, true));
    trop_agent_free(agent);

    trop_policy *policy;
    assert_ok(trop_agent_load(folder, &(trop_env_source){.provider = &provider}, NULL, &agent));
    assert_ok(trop_policy_load(folder, &policy));
    const char *const *args = trop_policy_describe(policy)->env_args;
    assert_string_equal(args[0], arg);
    assert_int_equal(args[1] != NULL, strcmp(asked_for, "rgb") == 0);
    trop_policy_free(policy);
    trop_agent_free(agent);
    return asked_for;
}

TEST(a_game_that_was_learned_from_plain_raw_frames_asks_for_them_again)
{
    assert_string_equal(shown_after_loading(&emulator, "ALE/Pong-v5", "mode=1"), "rgb");
    assert_string_equal(shown_after_loading(&emulator, "PongNoFrameskip-v4", "mode=1"), "rgb");
}

TEST(other_runs_ask_for_what_they_did)
{
    trop_task with_picture = emulator;
    with_picture.observation.size = 0;
    with_picture.parts = picture;
    assert_string_equal(shown_after_loading(&emulator, "ALE/Pong-v5", "obs_type=own"), "own");
    assert_string_equal(shown_after_loading(&emulator, "Camera-v0", "mode=1"), "unasked");
    assert_string_equal(shown_after_loading(&with_picture, "ALE/Pong-v5", "mode=1"), "unasked");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_that_was_learned_from_plain_raw_frames_asks_for_them_again),
        cmocka_unit_test(other_runs_ask_for_what_they_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
