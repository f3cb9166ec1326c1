#include <string.h>

#include "env/env.h"
#include "format/yaml.h"
#include "run/config_helpers.h"
#include "run/presets.h"
#include "tropism/agent.h"

static void use_preset(const char *algorithm, const char *env_id)
{
    start_from_defaults(algorithm);
    assert_ok(trop_options_use_preset(options, env_id, &info));
}

/* Otherwise --steps or --net-arch over a preset would do only part of what it says. */
static void assert_leaves_flags_their_meaning(void)
{
    assert_option("horizon", "auto");
    assert_option("max_episodes", "0");
    assert_option("target_return", "none");
    assert_option("target_train_return", "none");
    if (trop_options_get(options, "critic_arch"))
        assert_option("critic_arch", "auto");
}

TEST(every_entry_loads)
{
    trop_arena arena = {0};
    assert_non_null(trop_preset_files[0].algorithm);
    for (const trop_preset_file *file = trop_preset_files; file->algorithm; file++) {
        const trop_yaml *root;
        assert_ok(trop_yaml_parse(&arena, file->algorithm, file->yaml, &root));
        assert_non_null(trop_yaml_get(root, "default"));
        for (const trop_yaml *entry = root->first; entry; entry = entry->next) {
            use_preset(file->algorithm, entry->key);
            assert_non_null(trop_yaml_get(entry, "steps"));
            assert_option("steps", trop_yaml_get(entry, "steps")->text);
            assert_leaves_flags_their_meaning();
        }
    }
    trop_arena_free(&arena);
}

TEST(every_plain_task_that_an_algorithm_takes_has_an_entry)
{
    static const char *const algorithms[] = {"dqn", "a2c", "ppo", "ddpg", "td3", "sac", "crossq"};
    for (int a = 0; a < TROP_COUNT(algorithms); a++) {
        /* The tasks from CartPoleNoVel-v1 on each prove one feature, with some algorithms. */
        for (size_t i = 0; strcmp(trop_builtin_id(i), "CartPoleNoVel-v1") != 0; i++) {
            trop_agent *agent;
            use_preset(algorithms[a], trop_builtin_id(i));
            if (trop_agent_create(options, &(trop_env_source){trop_builtin_id(i)}, &agent) ==
                TROP_OK)
                assert_non_null(strstr(info.entry, "the preset for"));
            else
                assert_non_null(strstr(trop_last_error(), " actions, but "));
            trop_agent_free(agent);
        }
    }
}

TEST(other_names_of_a_task_match_and_the_rest_get_the_general_preset)
{
    use_preset("sac", "gym:Pendulum-v1");
    assert_string_equal(info.entry, "the preset for Pendulum-v1");
    use_preset("sac", "HalfCheetah-v4");
    assert_string_equal(info.entry, "the preset for HalfCheetah-v5");
    use_preset("ppo", "./mine.so");
    assert_string_equal(info.entry, "the general preset");
    use_preset("ppo", NULL);
    assert_string_equal(info.entry, "the general preset");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_entry_loads),
        cmocka_unit_test(every_plain_task_that_an_algorithm_takes_has_an_entry),
        cmocka_unit_test(other_names_of_a_task_match_and_the_rest_get_the_general_preset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
