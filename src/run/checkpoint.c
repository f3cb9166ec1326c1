#include "run/checkpoint.h"

#include <math.h>

#include "env/faults.h"
#include "run/stored.h"

static const trop_format format = {"tropism checkpoint", "1"};

enum { MOST_STORES = 6 };

typedef struct {
    trop_store *each[MOST_STORES + 1];
} store_list;

static store_list stores_of(trop_agent *agent, trop_store *extras)
{
    trop_replay *replay = agent->learner->replay;
    return (store_list){{extras, &agent->store, &agent->policy->store, &agent->learner->store,
                         &agent->actor.store, replay ? &replay->store : NULL}};
}

static void name_mark(trop_store *store, trop_log_mark *mark)
{
    TROP_KEEP(store, "logs.progress_lines", &mark->progress_lines, 1);
    TROP_KEEP(store, "logs.monitor_lines", &mark->monitor_lines, 1);
    TROP_KEEP(store, "logs.event_bytes", &mark->event_bytes, 1);
    TROP_KEEP(store, "logs.seconds", &mark->seconds, 1);
}

static void name_env(trop_store *store, trop_env *env)
{
    TROP_KEEP(store, "env.observation", env->observation,
              (int64_t)env->copies * env->spaces.observation_size);
    TROP_KEEP(store, "env.steps", &env->steps, 1);
    if (env->state)
        TROP_KEEP(store, "env.state", (uint8_t *)env->state, (int64_t)env->state_bytes);
}

static trop_status write_stores(trop_agent *agent, const trop_folder *folder, trop_store *extras,
                                trop_log_mark mark)
{
    name_mark(extras, &mark);
    name_env(extras, agent->env);
    TROP_TRY(extras->arena.status);
    trop_policy_plan plan = agent->policy->plan;
    plan.settings = &agent->options->settings;
    const trop_metadata others[] = {{"env_provider", agent->env->origin},
                                    {"events_file", mark.events_name ? mark.events_name : ""},
                                    {"data_checksum", agent->data.checksum}};
    int count = TROP_COUNT(others) - !agent->data.set;
    return trop_stored_save(stores_of(agent, extras).each, folder->files[TROP_CHECKPOINT_FILE],
                            &(trop_label){format, &plan, others, count});
}

trop_status trop_checkpoint_write(trop_agent *agent, const trop_folder *folder,
                                  trop_replay_files *files, const trop_log_mark *mark)
{
    TROP_TRY(trop_learner_check(agent->learner));
    trop_store extras = {0};
    trop_status status = trop_replay_files_write(files, agent->learner, folder->path, &extras);
    if (status == TROP_OK)
        status = write_stores(agent, folder, &extras, *mark);
    if (status == TROP_OK)
        trop_replay_files_sweep(files, folder->path);
    trop_store_free(&extras);
    return status;
}

/* Fills a store that only names arrays, and frees it. */
static trop_status load_named(trop_store *names, const trop_checkpoint *checkpoint)
{
    trop_status status = names->arena.status;
    if (status == TROP_OK)
        status = trop_store_load(names, &checkpoint->file.contents);
    trop_store_free(names);
    return status;
}

static trop_status read_description(trop_checkpoint *checkpoint)
{
    const trop_safetensors *contents = &checkpoint->file.contents;
    const char *provider = trop_safetensors_metadata(contents, "env_provider");
    checkpoint->has_own_loop = provider && strcmp(provider, TROP_OWN_LOOP) == 0;
    checkpoint->has_only_data = provider && strcmp(provider, TROP_ONLY_DATA) == 0;
    checkpoint->data_checksum = trop_safetensors_metadata(contents, "data_checksum");
    checkpoint->mark.events_name = trop_safetensors_metadata(contents, "events_file");
    TROP_TRY(trop_stored_plan(contents, &checkpoint->arena, &checkpoint->plan));
    trop_store names = {0};
    name_mark(&names, &checkpoint->mark);
    TROP_TRY(load_named(&names, checkpoint));
    if (!isfinite(checkpoint->mark.seconds))
        return trop_fail(TROP_BAD_INPUT, "its \"logs.seconds\" holds an impossible time");
    return TROP_OK;
}

static trop_status blame(const trop_checkpoint *checkpoint, trop_status status)
{
    return status ? trop_fail(status, "cannot use %s: %s", checkpoint->path, trop_last_error())
                  : TROP_OK;
}

trop_status trop_checkpoint_open(trop_checkpoint *checkpoint, const char *folder)
{
    *checkpoint = (trop_checkpoint){.folder = folder};
    checkpoint->path = trop_arena_print(&checkpoint->arena, "%s/" TROP_CHECKPOINT_NAME, folder);
    TROP_TRY(checkpoint->arena.status);
    TROP_TRY(trop_stored_open(&checkpoint->file, checkpoint->path, format));
    return blame(checkpoint, read_description(checkpoint));
}

void trop_checkpoint_close(trop_checkpoint *checkpoint)
{
    trop_safetensors_close(&checkpoint->file);
    trop_arena_free(&checkpoint->arena);
}

static bool is_same_env(const trop_policy_plan *a, const trop_policy_plan *b)
{
    int i = 0;
    while (a->env_args[i] && b->env_args[i] && strcmp(a->env_args[i], b->env_args[i]) == 0)
        i++;
    return !a->env_args[i] && !b->env_args[i] && strcmp(a->env_id, b->env_id) == 0;
}

static trop_status check_observations(const trop_env *env)
{
    for (size_t copy = 0; copy < (size_t)env->copies; copy++) {
        const float *observation = env->observation + copy * env->spaces.observation_size;
        if (trop_observation_fault(&env->spaces, observation).space ||
            trop_check_mask(&env->spaces, observation) != TROP_OK)
            return trop_fail(TROP_BAD_INPUT, "its \"env.observation\" is not one of %s", env->id);
    }
    return TROP_OK;
}

/* The checksum shows that the file is as it was written, but not that tropism wrote it. */
static trop_status check_state(const trop_agent *agent)
{
    const char *part = NULL;
    if (!trop_learner_is_sound(agent->learner))
        part = "learner";
    else if (!trop_actor_is_sound(&agent->actor))
        part = "actor";
    else if (!trop_curve_is_sound(&agent->training_curve) ||
             !trop_curve_is_sound(&agent->evaluation_curve))
        part = "curves";
    return part ? trop_fail(TROP_BAD_INPUT,
                            "no run could have left its %s in this state; to go on from its "
                            "policy, train a new run with init_from",
                            part)
                : TROP_OK;
}

static trop_status restore_env(const trop_checkpoint *checkpoint, trop_agent *agent)
{
    trop_env *env = agent->env;
    bool can_go_on = env->state && trop_safetensors_find(&checkpoint->file.contents, "env.state") &&
                     is_same_env(&checkpoint->plan, &agent->policy->plan);
    if (can_go_on || trop_agent_has_own_loop(agent)) {
        trop_store names = {0};
        name_env(&names, env);
        TROP_TRY(load_named(&names, checkpoint));
        return can_go_on ? check_observations(env) : TROP_OK;
    }
    return trop_agent_restart_episodes(agent);
}

static trop_status restore(const trop_checkpoint *checkpoint, trop_agent *agent)
{
    const trop_safetensors *contents = &checkpoint->file.contents;
    store_list stores = stores_of(agent, &(trop_store){0});
    for (int i = 0; stores.each[i]; i++)
        TROP_TRY(trop_store_load(stores.each[i], contents));
    TROP_TRY(trop_agent_publish_policy(agent));
    TROP_TRY(trop_replay_files_init(&agent->replay_files, &agent->store.arena,
                                    agent->learner->wants.streams, checkpoint->folder));
    TROP_TRY(
        trop_replay_files_read(&agent->replay_files, agent->learner, checkpoint->folder, contents));
    TROP_TRY(check_state(agent));
    return restore_env(checkpoint, agent);
}

trop_status trop_checkpoint_restore(const trop_checkpoint *checkpoint, trop_agent *agent)
{
    return blame(checkpoint, restore(checkpoint, agent));
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *within_level(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot && starts_with(name, "level") ? dot + 1 : name;
}

/* A critic's values are in units that the scale of rewards sets. */
static bool belongs_to_critics(const char *name)
{
    name = within_level(name);
    return starts_with(name, "critic.") || starts_with(name, "target_critic.") ||
           starts_with(name, "value.") ||
           (starts_with(name, "returns.") && strcmp(name, "returns.running") != 0);
}

/* Fills the store's arrays whose names pass a test, if the checkpoint has the very same ones. */
static bool take_arrays(const trop_checkpoint *checkpoint, const trop_store *store,
                        bool (*is_wanted)(const char *name))
{
    const trop_safetensors *contents = &checkpoint->file.contents;
    trop_store chosen = {.device = store->device};
    int missing = 0;
    for (int i = 0; i < contents->array_count; i++)
        missing += is_wanted(contents->arrays[i].name);
    for (const trop_entry *entry = store->first; entry; entry = entry->next) {
        if (is_wanted(entry->array.name)) {
            trop_store_add(&chosen, entry->array, entry->is_on_device);
            missing--;
        }
    }
    if (missing)
        chosen.arena.status = TROP_BAD_INPUT;
    return load_named(&chosen, checkpoint) == TROP_OK;
}

static bool is_temperature(const char *name)
{
    return starts_with(within_level(name), "temperature.");
}

bool trop_values_steps(const char *name)
{
    return belongs_to_critics(name) || is_temperature(name) || starts_with(name, "target_");
}

bool trop_checkpoint_lend_critics(const trop_checkpoint *checkpoint, trop_learner *learner)
{
    if (!take_arrays(checkpoint, &learner->store, belongs_to_critics))
        return false;
    take_arrays(checkpoint, &learner->store, is_temperature);
    return true;
}
