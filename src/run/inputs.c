#include "run/inputs.h"

#include <limits.h>
#include <stdlib.h>

#include "base/text.h"
#include "format/yaml.h"

static const char *option(const trop_agent *agent, const char *name)
{
    const char *value = trop_options_get(agent->options, name);
    return value ? value : "none";
}

/* So that it is valid in any working folder. */
static trop_status set_path(trop_agent *agent, const char *name, const char *path)
{
    char absolute[PATH_MAX];
    TROP_TRY(agent->store.arena.status);
    return trop_options_set(agent->options, name, realpath(path, absolute) ? absolute : path);
}

/* A run's copy is in its folder, wherever that has been moved. */
static trop_status find_copy(trop_agent *agent, const char *name, const char *copy,
                             const char *folder)
{
    if (!folder || !trop_has_ending(option(agent, name), copy))
        return TROP_OK;
    return set_path(agent, name, trop_arena_print(&agent->store.arena, "%s/%s", folder, copy));
}

static trop_status inherit_data(trop_agent *agent)
{
    trop_arena *arena = &agent->store.arena;
    const char *folder = agent->run.init_from;
    const char *config = trop_arena_print(arena, "%s/config.yaml", folder);
    const trop_yaml *root;
    TROP_TRY(arena->status);
    if (trop_same_name(folder, "none") || !trop_path_exists(config))
        return TROP_OK;
    TROP_TRY(trop_yaml_load(arena, config, &root));
    const trop_yaml *data = trop_yaml_get(root, "data");
    if (!data || !data->text)
        return TROP_OK;
    TROP_TRY(trop_options_set(agent->options, "data", data->text));
    return find_copy(agent, "data", TROP_DATA_COPY_NAME, folder);
}

static trop_status name_data(trop_agent *agent, const trop_agent_plan *plan)
{
    const trop_algorithm *algorithm = agent->options->algorithm;
    trop_data_options given = trop_data_options_of(&agent->options->settings);
    if (trop_has_data(&given))
        return find_copy(agent, "data", TROP_DATA_COPY_NAME, plan->folder);
    if (plan->data)
        return trop_options_set(agent->options, "data", "<in memory>");
    if (!algorithm->needs_data && given.data_share == 1 && !given.held_out.is_set)
        return TROP_OK;
    TROP_TRY(inherit_data(agent));
    if (!trop_same_name(option(agent, "data"), "none"))
        return TROP_OK;
    if (algorithm->needs_data)
        return trop_fail(TROP_BAD_INPUT,
                         "%s learns from logged data, but has none; name it with the option data, "
                         "as in --data log.csv",
                         algorithm->name);
    return trop_fail(TROP_BAD_INPUT,
                     "%s is a share of a dataset, but there is none; name it with "
                     "the option data",
                     given.held_out.is_set ? "held_out" : "data_share");
}

static bool states(const trop_safetensors_file *file, const char *key, const char *value)
{
    const char *stated = trop_safetensors_metadata(&file->contents, key);
    return stated && value && strcmp(stated, value) == 0;
}

/* Whether resuming would read the very same dataset from this path. Without an environment its
 * description counts too, which whoever opened it may have changed. */
static bool is_own_file(trop_agent *agent, const char *path, bool has_env)
{
    const trop_dataset *data = agent->data.set;
    trop_safetensors_file file;
    if (!data->file.stated_checksum || trop_has_ending(path, TROP_DATA_COPY_NAME) ||
        trop_safetensors_peek(&file, path) != TROP_OK)
        return false;
    bool is_same =
        file.stated_checksum && !strcmp(file.stated_checksum, data->file.stated_checksum);
    if (is_same && !has_env)
        is_same = states(&file, "env", data->info.plan.env_id) &&
                  states(&file, "spaces", trop_spaces_to_text(&data->spaces, &agent->store.arena));
    trop_safetensors_close(&file);
    return is_same;
}

static trop_status open_data(trop_agent *agent, const trop_agent_plan *plan)
{
    trop_run_data *data = &agent->data;
    TROP_TRY(set_path(agent, "data", option(agent, "data")));
    const char *path = option(agent, "data");
    if (!plan->data) {
        /* A log takes the environment's spaces. A run's own data has them already. */
        trop_dataset_source source = {TROP_WORDS(path), .env = plan->folder ? NULL : plan->env};
        trop_status status = trop_dataset_open(&source, &data->opened);
        if (status != TROP_OK && plan->folder)
            return trop_fail(status, "the run learns from the dataset %s, which must be there: %s",
                             path, trop_last_error());
        TROP_TRY(status);
    }
    data->set = plan->data ? plan->data : data->opened;
    TROP_TRY(trop_dataset_check_ready(data->set));
    data->is_copied = !is_own_file(agent, path, plan->env != NULL);
    snprintf(data->checksum, sizeof data->checksum, "%08x", trop_dataset_checksum(data->set));
    if (plan->data_checksum && strcmp(plan->data_checksum, data->checksum) != 0)
        return trop_fail(TROP_BAD_INPUT,
                         "the dataset %s has changed since the run learned from it; put the old "
                         "one back, or train a new run on this one with init_from",
                         path);
    return TROP_OK;
}

static trop_status check_options(trop_agent *agent, const trop_agent_plan *plan)
{
    const trop_run_options *run = &agent->run;
    trop_data_options options = trop_data_options_of(&agent->options->settings);
    bool has_env = plan->env != NULL;
    agent->data.is_offline = trop_is_offline(&options);
    if (!agent->data.set->info.has_rewards && !agent->options->algorithm->only_imitates)
        return trop_fail(TROP_BAD_INPUT, "%s learns from rewards, but the data has none; use bc",
                         agent->options->algorithm->name);
    if (!agent->data.is_offline && !has_env && !plan->loop)
        return trop_fail(TROP_BAD_INPUT, "data_share is below 1, so the rest of each batch must "
                                         "come from an environment; name one");
    if (agent->data.is_offline && (run->max_episodes || run->target_train_return.is_set))
        return trop_fail(TROP_BAD_INPUT,
                         "%s counts episodes of training, but a run on data alone plays none; "
                         "leave it out",
                         run->max_episodes ? "max_episodes" : "target_train_return");
    if (run->n_envs > 1 && !trop_options_get(agent->options, "data_share"))
        return trop_fail(TROP_BAD_INPUT, "n_envs is %lld, but %s takes no steps; leave it out",
                         (long long)run->n_envs, agent->options->algorithm->name);
    if (!has_env && run->target_return.is_set)
        return trop_fail(TROP_BAD_INPUT, "target_return needs an environment to evaluate in; name "
                                         "one, or leave it out");
    if (options.held_out.is_set)
        return TROP_OK;
    return trop_options_set(agent->options, "held_out", has_env || plan->loop ? "0" : "0.1");
}

trop_status trop_agent_open_inputs(trop_agent *agent, const trop_agent_plan *plan)
{
    TROP_TRY(find_copy(agent, "teacher", TROP_TEACHER_COPY_NAME, plan->folder));
    TROP_TRY(trop_teaching_open(&agent->teaching, &agent->options->settings));
    TROP_TRY(name_data(agent, plan));
    if (trop_same_name(option(agent, "data"), "none"))
        return TROP_OK;
    TROP_TRY(open_data(agent, plan));
    return check_options(agent, plan);
}

trop_status trop_agent_check_data(trop_agent *agent)
{
    const trop_dataset *data = agent->data.set;
    trop_env *env = agent->env;
    if (!data || trop_agent_has_only_data(agent))
        return TROP_OK;
    /* Logs seldom hold the masks. */
    if (data->spaces.observation_size < env->spaces.observation_size)
        trop_env_hide_mask(env);
    TROP_TRY(trop_dataset_suits(data, &env->spaces, env->id));
    return trop_spaces_name_entries(&env->spaces, &env->arena, data->spaces.entry_names);
}

unsigned trop_agent_copies(const trop_agent *agent)
{
    return (agent->data.is_copied ? 1U << TROP_DATA_FILE : 0) |
           (agent->teaching.policy ? 1U << TROP_TEACHER_FILE : 0);
}

trop_status trop_agent_write_copies(trop_agent *agent, const trop_folder *folder)
{
    if (agent->data.is_copied)
        TROP_TRY(trop_dataset_save(agent->data.set, folder->files[TROP_DATA_FILE]));
    if (agent->teaching.policy)
        TROP_TRY(trop_policy_save(agent->teaching.policy, folder->files[TROP_TEACHER_FILE]));
    return trop_agent_name_copies(agent, folder);
}

trop_status trop_agent_name_copies(trop_agent *agent, const trop_folder *folder)
{
    if (agent->data.is_copied)
        TROP_TRY(set_path(agent, "data", folder->files[TROP_DATA_FILE]));
    if (agent->teaching.policy)
        TROP_TRY(set_path(agent, "teacher", folder->files[TROP_TEACHER_FILE]));
    return TROP_OK;
}
