#include "cli/finish.h"
#include "cli/host.h"
#include "cli/seeds.h"
#include "format/yaml.h"

/* The flag's, or else the run's, which is known without loading its replay. NULL if it has none. */
static const char *ray_of(trop_command *command, const char *folder)
{
    const char *path = trop_arena_print(&command->arena, "%s/config.yaml", folder);
    const trop_yaml *config, *own = NULL;
    if (path && trop_yaml_load(&command->arena, path, &config) == TROP_OK)
        own = trop_yaml_get(config, "ray");
    const trop_flag *flag = trop_peek_flag(command, "ray");
    return !own ? NULL : flag ? flag->value : own->text;
}

static void announce(trop_agent *agent, bool is_one_of_seeds, bool is_quiet)
{
    const trop_policy_info *info = trop_policy_describe(trop_agent_policy(agent));
    const trop_progress *progress = trop_agent_progress(agent);
    if (!is_quiet && is_one_of_seeds)
        fprintf(stderr, "%s on %s, each seed from where it stopped\n", info->algorithm,
                trop_task_name(info));
    else if (!is_quiet)
        fprintf(stderr, "%s on %s, from step %lld\n", info->algorithm, trop_task_name(info),
                (long long)progress->steps);
    if (!is_one_of_seeds && progress->steps > 0 && progress->steps >= progress->total_steps)
        fprintf(stderr, "note: the run has taken all its steps; a larger --steps extends it\n");
}

/* Each flag that has not been taken is a change to an option. */
static trop_status resume_run(trop_command *command, trop_seed_run *run, bool is_quiet)
{
    const char *ray = ray_of(command, run->folder);
    if (trop_belongs_on_ray(command, ray))
        return trop_place_learner(command, ray, run->folder);
    const trop_env_source env = {.provider = command->provider};
    const char *const *changes;
    trop_agent *agent;
    TROP_TRY(trop_take_rest(command, "", &changes));
    TROP_TRY(trop_agent_resume(run->folder, &env, changes, &agent));
    run->earlier_steps = trop_agent_progress(agent)->steps;
    announce(agent, command->is_one_of_seeds, is_quiet);
    trop_status status = trop_finish_run(command, agent, run->folder, is_quiet);
    trop_agent_free(agent);
    return status;
}

static trop_status run_command(trop_command *command)
{
    const char *folder = command->words[0];
    if (trop_is_seed_group(command, folder))
        return trop_resume_seeds(command, resume_run);
    bool is_quiet;
    TROP_TRY(trop_take_switch(command, "quiet", &is_quiet));
    return resume_run(command, &(trop_seed_run){.folder = folder}, is_quiet);
}

const trop_subcommand trop_resume_command = {
    "resume",
    "RUN [--steps N]",
    "Go on with a run, or a group of seeds, from its checkpoint",
    "  --steps N            The new total; by default the run's own\n"
    "  --jobs N             How many of a group's seeds run at once\n"
    "  --ray ADDRESS        Move the actors to another cluster; or local, or none for threads\n"
    "  --quiet              Show no progress\n"
    "  --OPTION VALUE       Change the device, threads or learning rate, or when the run\n"
    "                       evaluates, logs, saves or stops",
    1,
    1,
    run_command};
