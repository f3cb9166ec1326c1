/* From a run's folder back to its agent. Nothing there is changed until the agent is whole. */
#include "base/text.h"
#include "format/yaml.h"
#include "run/checkpoint.h"
#include "run/inputs.h"
#include "run/stored.h"

typedef struct {
    const char *path;
    trop_env_source env; /* Its id is NULL unless the caller names one. */
    const char *const *changes;

    trop_arena arena;
    trop_folder folder;
    trop_checkpoint checkpoint;
    trop_options *options;
    int64_t planned_steps; /* Before the changes. */
    trop_agent *agent;
} reopening;

/* The rest say what the saved arrays are or mean. */
static const char *const changeable[] = {"steps",         "device",
                                         "actor_device",  "threads",
                                         "learning_rate", "max_episodes",
                                         "target_return", "target_train_return",
                                         "eval_freq",     "n_eval_episodes",
                                         "log_freq",      "checkpoint_seconds",
                                         "cosine_decay",  "ray"};

static bool has_value(const trop_options *options, const char *name, const char *value)
{
    const char *own = trop_options_get(options, name);
    double a, b;
    return own && (strcmp(own, value) == 0 ||
                   (trop_parse_number(own, &a) && trop_parse_number(value, &b) && a == b));
}

static trop_status make_change(reopening *r, const char *change)
{
    int length = (int)strcspn(change, "=");
    const char *name = trop_arena_print(&r->arena, "%.*s", length, change);
    const char *value = change + length + (change[length] == '=');
    TROP_TRY(r->arena.status);
    if (has_value(r->options, name, *value ? value : "true"))
        return TROP_OK;
    char list[512] = "";
    for (int i = 0; i < TROP_COUNT(changeable); i++) {
        if (trop_same_name(name, changeable[i]))
            return trop_options_set(r->options, name, value);
        trop_append(list, sizeof list, "%s%s", i ? ", " : "", changeable[i]);
    }
    return trop_fail(TROP_BAD_INPUT,
                     "\"%s\" is not an option that may change in mid-run (%s); for others, train "
                     "a new run with init_from",
                     name, list);
}

static trop_status build(reopening *r, trop_agent_plan *plan)
{
    trop_run_options before;
    trop_settings_read(&r->options->settings, &trop_run_group, &before);
    r->planned_steps = before.steps;
    for (const char *const *change = r->changes; change && *change; change++)
        TROP_TRY(make_change(r, *change));
    plan->options = r->options;
    plan->folder = r->path;
    return trop_agent_build(plan, &r->agent);
}

static trop_status build_for_checkpoint(reopening *r)
{
    const trop_policy_plan *saved = &r->checkpoint.plan;
    const trop_spaces *spaces = saved->spaces;
    const trop_loop loop = {saved->env_id, spaces->parts, spaces->part_count, spaces->action,
                            spaces->structure};
    const trop_env_source own = {saved->env_id, saved->env_args, r->env.provider};
    trop_agent_plan plan = {.env = r->env.id ? &r->env : &own, .is_blank = true};
    if (r->checkpoint.has_own_loop && !r->env.id)
        plan = (trop_agent_plan){.loop = &loop, .is_blank = true};
    plan.saved_spaces = spaces;
    /* If another environment's spaces differ, that is the better thing to say. */
    plan.saved_bytes = r->env.id ? 0 : saved->file_bytes;
    plan.lacks_successes =
        !trop_safetensors_find(&r->checkpoint.file.contents, TROP_SUCCESSES_NAME);
    if (r->checkpoint.has_only_data && r->env.id)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has learned without an environment, and cannot take one in mid-run; "
                         "train a new run in %s with init_from",
                         r->path, r->env.id);
    if (r->checkpoint.has_only_data)
        plan.env = NULL;
    plan.data_checksum = r->checkpoint.data_checksum;
    TROP_TRY(build(r, &plan));
    return trop_spaces_match(spaces, &r->agent->env->spaces, r->agent->env->id);
}

static trop_status from_checkpoint(reopening *r)
{
    const trop_checkpoint *checkpoint = &r->checkpoint;
    TROP_TRY(trop_checkpoint_open(&r->checkpoint, r->path));
    trop_status status = trop_options_create(checkpoint->plan.algorithm, &r->options);
    if (status == TROP_OK)
        status = trop_stored_options(&checkpoint->file.contents, &r->options->settings);
    if (status == TROP_BAD_INPUT)
        return trop_fail(status, "%s seems to be a newer tropism's: %s", checkpoint->path,
                         trop_last_error());
    TROP_TRY(status);
    TROP_TRY(build_for_checkpoint(r));
    TROP_TRY(trop_checkpoint_restore(checkpoint, r->agent));

    int64_t total = r->agent->run.steps, taken = r->agent->actor.now.steps;
    if (total < taken && total != r->planned_steps)
        return trop_fail(TROP_BAD_INPUT,
                         "steps is %lld, but the run has taken %lld; give the new total",
                         (long long)total, (long long)taken);
    return r->agent->horizon ? trop_agent_aim(r->agent, total) : TROP_OK;
}

/* For a run that was killed before its first checkpoint, and so has saved no policy either. */
static trop_status from_config(reopening *r)
{
    const char *path = r->folder.files[TROP_CONFIG_FILE];
    const trop_yaml *root;
    TROP_TRY(trop_yaml_load(&r->arena, path, &root));
    const trop_yaml *algorithm = trop_yaml_get(root, "algorithm");
    if (!algorithm || !algorithm->text)
        return trop_fail(TROP_BAD_INPUT, "%s names no algorithm, so it is not a run's", path);
    trop_config_info info = {0};
    TROP_TRY(trop_options_create(algorithm->text, &r->options));
    TROP_TRY(trop_options_load(r->options, path, NULL, &info));
    const trop_env_source own = {info.env_id, info.env_args, r->env.provider};
    TROP_TRY(build(r, &(trop_agent_plan){.env = r->env.id ? &r->env : &own}));
    /* The horizon is what it would have been with a checkpoint. */
    if (!r->agent->run.horizon.is_set)
        r->agent->horizon = r->planned_steps;
    TROP_TRY(trop_agent_aim(r->agent, r->agent->run.steps));
    trop_agent_note(r->agent, "%s was cut off before its first checkpoint, so it starts at step 0",
                    r->path);
    TROP_TRY(trop_folder_clear(&r->folder, 1 << TROP_CONFIG_FILE | 1 << TROP_BEST_FILE |
                                               trop_agent_copies(r->agent)));
    return trop_replay_files_init(&r->agent->replay_files, &r->agent->store.arena,
                                  r->agent->learner->wants.streams, r->path);
}

static trop_status take_over_folder(reopening *r)
{
    trop_agent *agent = r->agent;
    agent->folder = r->folder;
    r->folder = (trop_folder){0};
    TROP_TRY(trop_best_start(&agent->best, agent->folder.files[TROP_BEST_FILE]));
    TROP_TRY(trop_agent_open_logs(agent, &r->checkpoint.mark));
    if (!r->env.id && !(r->changes && *r->changes))
        return TROP_OK;
    TROP_TRY(trop_agent_write_config(agent, &agent->folder));
    return trop_agent_write_down(agent, true);
}

static trop_status resume(reopening *r)
{
    TROP_TRY(trop_folder_lock(&r->folder, r->path));
    const char *const *files = r->folder.files;
    if (trop_path_exists(files[TROP_CHECKPOINT_FILE]))
        TROP_TRY(from_checkpoint(r));
    else if (trop_path_exists(files[TROP_POLICY_FILE]))
        return trop_fail(TROP_BAD_INPUT,
                         "%s has a policy but no " TROP_CHECKPOINT_NAME "; to go on from that "
                         "policy, train a new run with --init-from %s",
                         r->path, r->path);
    else if (trop_path_exists(files[TROP_CONFIG_FILE]))
        TROP_TRY(from_config(r));
    else
        return trop_fail(TROP_BAD_INPUT,
                         "%s holds no run: it has neither a checkpoint nor a config.yaml", r->path);
    return take_over_folder(r);
}

static trop_status reopen(reopening *r, trop_status (*way)(reopening *r),
                          const trop_env_source *env, trop_agent **out)
{
    if (env)
        r->env = *env;
    trop_status status = way(r);
    *out = status == TROP_OK ? r->agent : NULL;
    if (!*out)
        trop_agent_free(r->agent);
    trop_options_free(r->options);
    trop_checkpoint_close(&r->checkpoint);
    trop_folder_close(&r->folder);
    trop_arena_free(&r->arena);
    return status;
}

trop_status trop_agent_load(const char *folder, const trop_env_source *env,
                            const char *const *changes, trop_agent **out)
{
    return reopen(&(reopening){folder, .changes = changes}, from_checkpoint, env, out);
}

trop_status trop_agent_resume(const char *folder, const trop_env_source *env,
                              const char *const *changes, trop_agent **out)
{
    return reopen(&(reopening){folder, .changes = changes}, resume, env, out);
}
