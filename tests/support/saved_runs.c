#include "support/saved_runs.h"

/* Sets those that the algorithm has, and tells whether that was all of them. */
static bool set_known(trop_options *options, const char *settings)
{
    char name[64], value[256];
    bool has_all = true;
    for (int used; sscanf(settings, " %63[^=]=%255s%n", name, value, &used) == 2;
         settings += used) {
        if (trop_options_get(options, name))
            assert_ok(trop_options_set(options, name, value));
        else
            has_all = false;
    }
    return has_all;
}

trop_options *small_options(const char *algorithm, const char *settings)
{
    trop_options *options = options_from(algorithm);
    set_known(options, "net_arch=12,8 critic_arch=12,8 batch_size=16 buffer_size=300 "
                       "learning_starts=40 n_eval_episodes=1 threads=1");
    if (trop_options_get(options, "gae_lambda"))
        set_known(options, "n_steps=48");
    if (trop_options_get(options, "teacher"))
        set_known(options, "train_freq=20 gradient_steps=10");
    /* Actors on threads come in no fixed order. */
    if (trop_options_get(options, "actors"))
        set_known(options, "actors=0 n_envs=1 prioritized_replay=false");
    if (trop_options_get(options, "batch_unrolls"))
        set_known(options, "batch_unrolls=2 n_steps=6");
    if (set_known(options, settings))
        return options;
    trop_options_free(options);
    return NULL;
}

trop_agent *small_agent(const char *algorithm, const char *env, const char *settings,
                        const char *folder)
{
    trop_options *options = small_options(algorithm, settings);
    trop_agent *agent;
    assert_non_null(options);
    supply_inputs(options, (trop_env_source){env});
    assert_ok(trop_agent_create(options, &(trop_env_source){env}, &agent));
    trop_options_free(options);
    if (folder)
        assert_ok(trop_agent_keep_run(agent, folder, true));
    return agent;
}

const char *path_in(const char *folder, const char *name)
{
    char inner[256];
    snprintf(inner, sizeof inner, "%s/%s", folder + strlen(scratch_path("")), name);
    return scratch_path(inner);
}

bool have_same_bytes(const char *first_path, const char *second_path)
{
    trop_bytes first, second;
    assert_ok(trop_map_file(first_path, &first));
    assert_ok(trop_map_file(second_path, &second));
    bool is_same = first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
    trop_unmap_file(first);
    trop_unmap_file(second);
    return is_same;
}
