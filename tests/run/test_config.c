#include <string.h>

#include "run/config_helpers.h"

TEST(flat_keys_are_options)
{
    assert_ok(load("sac", "Learning-Rate: !!float 1e-3\nnet_arch: [32, 16]\ncritic_arch: 8,8\n"));
    assert_option("learning_rate", "1e-3");
    assert_option("net_arch", "32,16");
    assert_option("critic_arch", "8,8");
    assert_non_null(strstr(info.entry, "options.yml"));
    assert_null(info.env_id);
}

TEST(a_fault_is_refused_by_name_and_line)
{
    assert_refused("sac", "tau: 0.1\n\ngama: 0.9\n", "line 3: sac has no option \"gama\"");
    assert_refused("ppo", "actors: 4\n", "no option \"actors\"; leave it out, or use dqn");
    assert_refused("sac", "tau: 0.1\ngamma: 0,9\n", "line 2: gamma is 0,9");
    assert_refused("sac", "gamma: [0.9, 0.8]\n", "line 1: gamma is 0.9,0.8");
    assert_refused("sac", "gamma: {a: 1}\n", "gamma holds keys");
    assert_refused("sac", "net_arch:\n", "net_arch has no value");
    assert_refused("sac", "net_arch: [8, [8]]\n", "net_arch must be a list of plain values");
    assert_refused("sac", "net_arch: [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]\n", "the limit is 16");
    assert_refused("sac", "# Nothing yet.\n", "holds no options");
    assert_refused("sac", "gamma = 0.9\n", "line 1: options must be keys");
    assert_refused("sac", "tau: 0.1\ngamma: [0.9\n", "line 2");
    assert_fails(trop_options_load(options, scratch_path("absent.yml"), NULL, NULL), TROP_BAD_INPUT,
                 "absent.yml");
}

TEST(an_option_may_be_set_only_once)
{
    assert_refused("sac", "steps: 1\nn_timesteps: 2\n", "line 2: steps is also set on line 1");
    assert_refused("sac", "batch_size: 1\nbatch-size: 2\n", "also set on line 1");
    assert_refused("sac", "net_arch: 8\npolicy_kwargs: dict(net_arch=[4])\n", "also set on line 1");
    assert_refused("sac", "env_args: {a: 1}\nenv_kwargs: {b: 1}\n", "line 2: env_kwargs gives");
}

TEST(a_failure_changes_nothing)
{
    assert_ok(load("sac", "tau: 0.5\n"));
    const char *path = scratch_file("bad.yml", "env: A-v0\ntau: 0.1\ngamma: 0.5\nseed: x\n");
    assert_fails(trop_options_load(options, path, NULL, &info), TROP_BAD_INPUT, "seed is x");
    assert_option("tau", "0.5");
    assert_option("gamma", "0.99");
    assert_null(info.env_id);
}

TEST(version_and_algorithm_are_checked_before_any_option)
{
    assert_refused("sac", "new_key: 1\nconfig_version: 2\n", "line 2: config_version is 2");
    assert_refused("sac", "n_epochs: 1\nalgorithm: ppo\n", "line 2: these options are for ppo");
    assert_refused("sac", "algorithm: ppo\ndefault: {gamma: 1}\n", "for ppo, not sac");
    assert_ok(load("sac", "config_version: 1.0\nalgorithm: SAC\n"));
}

TEST(a_file_may_name_the_environment)
{
    assert_ok(load("sac", "env: Pendulum-v1\nenv_args: {g: 9.81, words: 'a=b, c'}\n"));
    assert_string_equal(info.env_id, "Pendulum-v1");
    assert_string_equal(info.env_args[0], "g=9.81");
    assert_string_equal(info.env_args[1], "words=a=b, c");
    assert_null(info.env_args[2]);
    assert_refused("sac", "env_args: {size: [1, 2]}\n", "argument size must be a plain value");
}

TEST(the_provider_is_honoured_or_refused)
{
    assert_ok(load("sac", "env_provider: provider\nenv: Pendulum-v1\n"));
    assert_string_equal(info.env_id, "gym:Pendulum-v1");
    assert_ok(load("sac", "env: Hopper-v5\nenv_provider: provider\n"));
    assert_string_equal(info.env_id, "Hopper-v5");
    assert_ok(load("sac", "env: /tasks/mine.so\nenv_provider: library\n"));
    assert_refused("sac", "env: Hopper-v5\nenv_provider: built-in\n", "line 2: env_provider");
}

TEST(the_best_fitting_entry_is_used)
{
    static const char entries[] = "default: {seed: 1}\n"
                                  "atari: {seed: 2}\n"
                                  "Hopper-v2: {seed: 3}\n"
                                  "Hopper-v10: {seed: 4}\n"
                                  "Hopper-v4: {seed: 5}\n"
                                  "gym:Hopper-v4: {seed: 6}\n"
                                  "Ant: {seed: 7}\n";
    static const char *const cases[][2] = {
        {"Hop-v2", "1"},        {"HopperBullet-v2", "1"},    {"./Hopper.so", "1"},
        {"ALE/Pong-v5", "2"},   {"PongNoFrameskip-v4", "2"}, {"hopper-V2", "3"},
        {"gym:Hopper-v2", "3"}, {"mine:Hopper-v2", "3"},     {"Hopper-v5", "4"},
        {"Hopper", "4"},        {"Hopper-v4", "5"},          {"gym:Hopper-v4", "6"},
        {"Ant-v5", "7"}};
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        assert_ok(load_for("ppo", cases[i][0], entries));
        assert_option("seed", cases[i][1]);
    }
    assert_ok(load_for("ppo", "Hopper-v5", entries));
    assert_non_null(strstr(info.entry, "the entry Hopper-v10 of "));
}

TEST(a_file_of_entries_must_have_one_that_fits)
{
    assert_fails(load_for("ppo", "Hoper-v4", "Ant-v4: {seed: 1}\nHopper-v4: {seed: 2}\n"),
                 TROP_BAD_INPUT,
                 "no entry for Hoper-v4, and none called default; the nearest is Hop");
    assert_refused("ppo", "Ant-v4: {seed: 1}\n", "name the environment");
    assert_fails(load_for("ppo", "Ant-v4", "Ant-v4: {seed: 1}\ngamma: 0.9\n"), TROP_BAD_INPUT,
                 "line 2: gamma is outside every entry");
    assert_refused("ppo", "gamma: 0.9\nAnt-v4: {seed: 1}\n",
                   "line 2: ppo has no option \"Ant-v4\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_keys_are_options),
        cmocka_unit_test(a_fault_is_refused_by_name_and_line),
        cmocka_unit_test(an_option_may_be_set_only_once),
        cmocka_unit_test(a_failure_changes_nothing),
        cmocka_unit_test(version_and_algorithm_are_checked_before_any_option),
        cmocka_unit_test(a_file_may_name_the_environment),
        cmocka_unit_test(the_provider_is_honoured_or_refused),
        cmocka_unit_test(the_best_fitting_entry_is_used),
        cmocka_unit_test(a_file_of_entries_must_have_one_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
