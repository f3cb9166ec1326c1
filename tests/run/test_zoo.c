#include <string.h>

#include "run/config_helpers.h"
#include "run/zoo_literal.h"

TEST(policy_kwargs_become_options)
{
    assert_ok(load("ppo", "policy_kwargs: \"dict(log_std_init=-2, ortho_init=False,\n"
                          "  activation_fn=nn.LeakyReLU, optimizer_kwargs={'eps': 1e-7},\n"
                          "  net_arch=dict(pi=[32, 16,], vf=(8,)),\n  )\"\n"));
    assert_option("log_std_init", "-2");
    assert_option("ortho_init", "False");
    assert_option("activation", "leaky_relu");
    assert_option("optimizer_eps", "1e-7");
    assert_option("net_arch", "32,16");
    assert_option("critic_arch", "8");
    assert_ok(load("sac", "policy_kwargs:\n  net_arch: {pi: [4], qf: [5]}\n  n_critics: 3\n"));
    assert_option("critic_arch", "5");
    assert_option("n_critics", "3");
    assert_ok(load("a2c", "policy_kwargs: dict(net_arch=[dict(pi=[4], vf=[6])])\n"));
    assert_option("critic_arch", "6");
    assert_ok(load("sac", "policy_kwargs: dict(net_arch=None)\n"));
    assert_option("net_arch", "256,256");
}

TEST(other_forms_become_options)
{
    assert_ok(load("sac",
                   "n_timesteps: !!float 1e6\nent_coef: 'auto_0.1'\npolicy: 'MlpPolicy'\n"
                   "train_freq: [2, \"episode\"]\nuse_sde_at_warmup: True\nuse_sde: True\n"));
    assert_option("steps", "1e6");
    assert_option("ent_coef", "auto");
    assert_option("ent_coef_init", "0.1");
    assert_option("train_freq", "2");
    assert_option("train_freq_unit", "episode");
    assert_option("warmup_actions", "policy");
    assert_ok(load("sac", "use_sde_at_warmup: True\nenv_kwargs: dict(g=3)\n"));
    assert_option("warmup_actions", "random");
    assert_string_equal(info.env_args[0], "g=3");
    assert_ok(load("a2c", "use_rms_prop: False\nrms_prop_eps: 1e-3\n"));
    assert_option("optimizer", "adam");
    assert_option("optimizer_eps", "1e-3");
}

TEST(a_policy_class_implies_what_the_entry_leaves_open)
{
    assert_ok(load("dqn", "policy: CnnPolicy\nframe_stack: 4\n"));
    assert_option("cnn", "nature");
    assert_option("net_arch", "none");
    assert_option("frame_stack", "4");
    assert_ok(load("td3", "policy: CnnPolicy"));
    assert_option("net_arch", "256,256");
    assert_ok(load("ppo", "net_arch: [8]\npolicy: CnnLstmPolicy\n"
                          "policy_kwargs: dict(lstm_hidden_size=32, enable_critic_lstm=False,\n"
                          "  features_extractor_kwargs=dict(features_dim=16))\n"));
    assert_option("net_arch", "8");
    assert_option("recurrent", "lstm");
    assert_option("recurrent_size", "32");
    assert_option("cnn_features", "16");
    assert_ok(load("ppo", "policy: MlpLstmPolicy"));
    assert_option("cnn", "none");
    assert_option("recurrent_size", "256");
}

TEST(two_wrappers_become_options)
{
    assert_ok(load("ppo", "env_wrapper:\n  - sb3.AtariWrapper: {clip_reward: False}\n"));
    assert_option("sign_rewards", "False");
    assert_option("terminal_on_life_loss", "true");
    assert_ok(load("ppo", "env_wrapper: rl_zoo3.wrappers.MaskVelocityWrapper\nenv_kwargs: {g: 3}"));
    assert_string_equal(info.env_args[0], "hide_velocity=true");
    assert_string_equal(info.env_args[1], "g=3");
    assert_null(info.env_args[2]);
}

TEST(normalize_chooses_what_is_scaled)
{
    static const char *const cases[][2] = {
        {"normalize: True", "True"},
        {"normalize: \"{'norm_obs': True, 'norm_reward': False}\"", "observations"},
        {"normalize: {norm_obs: false}", "rewards"},
        {"normalize: dict(norm_obs=False, norm_reward=False)", "false"},
        {"normalize: {clip_obs: 5}", "true"}};
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        assert_ok(load("ppo", cases[i][0]));
        assert_option("normalize", cases[i][1]);
    }
    assert_option("clip_obs", "5");
}

TEST(what_cannot_be_honoured_is_refused)
{
    static const char *const cases[][2] = {
        {"replay_buffer_class: a.B", "it takes only HerReplayBuffer"},
        {"replay_buffer_kwargs: dict(copy_info_dict=True)", "copy_info_dict is True"},
        {"policy: MyPolicy", "line 1: policy is MyPolicy"},
        {"env_wrapper: [a.AtariWrapper, a.B]", "cannot honour env_wrapper B"},
        {"env_wrapper: [{a.AtariWrapper: {frame_skip: 2}}]", "frame_skip is 2"},
        {"callback: a.B", "cannot honour callback"},
        {"replay_buffer_kwargs: dict(handle_timeout_termination=False)", "termination is False"},
        {"policy_kwargs: dict(clip_mean=1)", "in policy_kwargs, tropism cannot honour clip_mean"},
        {"policy_kwargs: dict(use_expln=True)", "use_expln is True"},
        {"policy_kwargs: dict(activation_fn=nn.Softsign)", "activation is Softsign"},
        {"policy_kwargs: dict(optimizer_class=RMSpropTFLike)", "optimizer is RMSpropTFLike"},
        {"policy_kwargs: dict(net_arch=[8, dict(pi=[4], qf=[4])])", "list of plain values"},
        {"net_arch: dict(pi=[4], qf=[])", "give qf at least one"},
        {"net_arch: {pi: [4]}", "hold pi and one of vf and qf"},
        {"net_arch: {pi: [4], vf: [4], qf: [4]}", "hold pi and one of vf and qf"},
        {"normalize: {gamma: 0.5}", "in normalize, tropism cannot honour gamma"},
        {"normalize: {norm_obs: perhaps}", "norm_obs is perhaps"},
        {"train_freq: [1, week]", "train_freq_unit is week"},
        {"train_freq: [1]", "a pair"},
        {"ent_coef: auto_x", "ent_coef_init is x"},
        {"policy_kwargs: 64", "policy_kwargs must hold keys"}};
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_refused("sac", cases[i][0], cases[i][1]);
}

TEST(python_is_never_evaluated)
{
    static const char *const cases[][2] = {
        {"dict(net_arch=[64] * 2)", "\"* 2)\" stands where a comma or ) should be"},
        {"__import__('os').getcwd()", "never run"},
        {"dict(a=1", "ends where a comma or )"},
        {"{'a: 1}", "ends where a closing quote"},
        {"{'a' 1}", "where : should be"},
        {"[1,,2]", "where a value should be"},
        {"dict(a=1, a=2)", "a is there twice"},
        {"[[[[[[[[[1]]]]]]]]]", "deeper than 8"}};
    trop_arena arena = {0};
    const trop_yaml *tree;
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_fails(trop_parse_literal(&arena, cases[i][0], &tree), TROP_BAD_INPUT, cases[i][1]);
    assert_ok(trop_parse_literal(&arena, "[[[[[[[[1]]]]]]]]", &tree));

    char text[TROP_LITERAL_MOST_BYTES + 2] = "";
    memset(text, '1', sizeof text - 1);
    assert_fails(trop_parse_literal(&arena, text, &tree), TROP_BAD_INPUT, "the limit is 4096");

    static const char whole[] = "dict(a={'b': [1, (2, \"c\")]}, d=nn.ReLU)";
    for (size_t length = 5; length <= strlen(whole); length++) {
        const char *start = trop_arena_print(&arena, "%.*s", (int)length, whole);
        assert_int_equal(trop_parse_literal(&arena, start, &tree) == TROP_OK, !whole[length]);
    }
    trop_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(policy_kwargs_become_options),
        cmocka_unit_test(other_forms_become_options),
        cmocka_unit_test(a_policy_class_implies_what_the_entry_leaves_open),
        cmocka_unit_test(two_wrappers_become_options),
        cmocka_unit_test(normalize_chooses_what_is_scaled),
        cmocka_unit_test(what_cannot_be_honoured_is_refused),
        cmocka_unit_test(python_is_never_evaluated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
