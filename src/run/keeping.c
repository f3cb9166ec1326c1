/* Keeping a run in a folder, and saving copies of it. */
#include "run/checkpoint.h"
#include "run/config.h"
#include "run/inputs.h"

/* What each save replaces, so that an old run's are never removed before the new ones are whole. */
enum {
    SAVED_FILES = 1 << TROP_CHECKPOINT_FILE | 1 << TROP_CONFIG_FILE | 1 << TROP_POLICY_FILE |
                  1 << TROP_CURVE_FILE
};

trop_status trop_agent_write_config(trop_agent *agent, const trop_folder *folder)
{
    if (!folder->path)
        return TROP_OK;
    if (trop_agent_has_only_data(agent))
        return trop_options_save(agent->options, NULL, NULL, folder->files[TROP_CONFIG_FILE]);
    return trop_config_save(agent->options, agent->env, agent->source.args,
                            folder->files[TROP_CONFIG_FILE]);
}

static trop_status write_policy_and_curve(trop_agent *agent, const trop_folder *folder)
{
    TROP_TRY(trop_policy_save(agent->policy, folder->files[TROP_POLICY_FILE]));
    return trop_agent_draw_curve(agent, folder);
}

/* A checkpoint goes after all that a resumed run will not make again. */
static trop_status write_history(trop_agent *agent, bool with_checkpoint)
{
    trop_folder *folder = &agent->folder;
    trop_log_mark mark;
    TROP_TRY(trop_best_save(&agent->best, folder->files[TROP_BEST_FILE]));
    TROP_TRY(trop_folder_mark(folder, &mark));
    return with_checkpoint ? trop_checkpoint_write(agent, folder, &agent->replay_files, &mark)
                           : TROP_OK;
}

trop_status trop_agent_write_down(trop_agent *agent, bool with_checkpoint)
{
    if (!agent->folder.path)
        return TROP_OK;
    bool was_running = trop_agent_stop_clock(agent);
    trop_status first = write_history(agent, with_checkpoint);
    trop_status second = write_policy_and_curve(agent, &agent->folder);
    trop_agent_run_clock(agent, was_running);
    return second != TROP_OK ? second : first;
}

static trop_status open_folder(trop_agent *agent, const char *path, bool overwrite)
{
    trop_folder *folder = &agent->folder;
    /* Until its first checkpoint a run is resumed from its config, if that says all there is. */
    bool needs_checkpoint = agent->actor.now.steps > 0 || trop_agent_has_own_loop(agent);
    TROP_TRY(trop_folder_claim(folder, path, overwrite));
    TROP_TRY(
        trop_folder_clear(folder, (needs_checkpoint ? SAVED_FILES : 0) | trop_agent_copies(agent)));
    TROP_TRY(trop_agent_write_copies(agent, folder));
    if (!needs_checkpoint)
        trop_replay_files_sweep(&(trop_replay_files){0}, path);
    TROP_TRY(trop_replay_files_init(&agent->replay_files, &agent->store.arena,
                                    agent->learner->wants.streams, path));
    TROP_TRY(trop_agent_write_config(agent, folder));
    TROP_TRY(trop_agent_open_logs(agent, &(trop_log_mark){0}));
    TROP_TRY(trop_best_start(&agent->best, folder->files[TROP_BEST_FILE]));
    return needs_checkpoint ? trop_agent_write_down(agent, true) : TROP_OK;
}

trop_status trop_agent_keep_run(trop_agent *agent, const char *folder, bool overwrite)
{
    trop_folder_close(&agent->folder);
    trop_status status = open_folder(agent, folder, overwrite);
    if (status != TROP_OK)
        trop_folder_close(&agent->folder);
    return status;
}

static trop_status save_copy(trop_agent *agent, trop_folder *copy, const char *path, bool overwrite)
{
    trop_replay_files files;
    TROP_TRY(trop_folder_claim(copy, path, overwrite));
    TROP_TRY(trop_replay_files_init(&files, &copy->arena, agent->learner->wants.streams, path));
    TROP_TRY(trop_agent_write_copies(agent, copy));
    TROP_TRY(trop_checkpoint_write(agent, copy, &files, &(trop_log_mark){0}));
    TROP_TRY(write_policy_and_curve(agent, copy));
    TROP_TRY(trop_agent_write_config(agent, copy));
    return trop_folder_clear(copy, SAVED_FILES | trop_agent_copies(agent));
}

trop_status trop_agent_save(trop_agent *agent, const char *folder, bool overwrite)
{
    if (!folder && !agent->folder.path)
        return trop_fail(TROP_BAD_INPUT,
                         "the agent keeps no run, so say in which folder to save it");
    if (!folder || trop_folder_is_at(&agent->folder, folder))
        return trop_agent_write_down(agent, true);
    trop_folder copy = {0};
    trop_agent_progress(agent);
    trop_status status = save_copy(agent, &copy, folder, overwrite);
    trop_folder_close(&copy);
    if (agent->folder.path)
        TROP_TRY(trop_agent_name_copies(agent, &agent->folder));
    return status;
}
