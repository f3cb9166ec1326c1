#include <string.h>

#include "base/text.h"
#include "cli/finish.h"
#include "cli/host.h"
#include "cli/seeds.h"

typedef struct {
    trop_options *options;
    trop_env_source env; /* Its id is NULL if there is only data. */
    trop_dataset *data;
    const char *entry; /* The preset or the entry of a file that was used. */
    const char *folder;
    bool overwrite, is_quiet;
    trop_agent *agent;
} training;

/* A flag without a value means true, for the options that take that. */
static trop_status set_option(trop_options *options, const trop_flag *flag)
{
    const trop_option_info *info;
    for (size_t i = 0; !flag->value && (info = trop_options_describe(options, i)); i++)
        if (trop_same_name(info->name, flag->name) && !strstr(info->accepts, "true"))
            return trop_fail(TROP_BAD_INPUT, "--%s needs a value after it: %s", flag->name,
                             info->accepts);
    return trop_options_set(options, flag->name, flag->value ? flag->value : "true");
}

/* The network takes the shape of the one that it starts from. */
static trop_status take_starting_point(trop_command *command, trop_options *options)
{
    const char *path;
    TROP_TRY(trop_take_text(command, "init-from", &path));
    if (trop_is_named(path))
        TROP_TRY(trop_options_fit_policy(options, path));
    return path ? trop_options_set(options, "init_from", path) : TROP_OK;
}

static void warn_of_data(void *user, const trop_finding *finding)
{
    (void)user;
    trop_print(stderr, "warning: %s; %s\n", finding->problem, finding->cure);
}

/* The flags' datasets, or else the one that a config names. */
static trop_status open_data(trop_command *command, training *run)
{
    trop_dataset_source source = {.env = run->env.id ? &run->env : NULL, .host = command->host};
    const char *const *configured = TROP_WORDS(trop_options_get(run->options, "data"));
    TROP_TRY(trop_take_all(command, "data", &source.paths));
    TROP_TRY(trop_take_all(command, "data-arg", &source.args));
    while (*source.paths && source.paths[1] && trop_same_name(*source.paths, "none"))
        source.paths++;
    if (*source.paths)
        TROP_TRY(trop_options_set(run->options, "data", *source.paths));
    else
        source.paths = configured;
    if (!trop_is_named(trop_options_get(run->options, "data")))
        return *source.args ? trop_fail(TROP_BAD_INPUT, "--data-arg needs --data, the log to read")
                            : TROP_OK;
    TROP_TRY(trop_dataset_open(&source, &run->data));
    const char *notes = trop_dataset_describe(run->data)->notes;
    trop_print(stderr, "%s", notes);
    /* Where something had to be guessed, as in a raw log, the guess may be wrong. */
    return *notes ? trop_dataset_inspect(run->data, (trop_finding_sink){warn_of_data}) : TROP_OK;
}

/* The algorithm's defaults, then a preset or a file, then the flags. */
static trop_status gather_options(trop_command *command, training *run)
{
    static const trop_option preset_option = {TROP_OPTION_CHOICE, "preset", "auto",
                                              .choices = "none|auto"};
    const char *config;
    int uses_preset;
    trop_config_info info = {0};
    TROP_TRY(trop_options_create(command->words[0], &run->options));
    TROP_TRY(trop_take_text(command, "config", &config));
    TROP_TRY(trop_take_option(command, &preset_option, &uses_preset));
    if (config)
        TROP_TRY(trop_options_load(run->options, config, command->words[1], &info));
    else if (uses_preset && command->words[1])
        TROP_TRY(trop_options_use_preset(run->options, command->words[1], &info));
    run->env = (trop_env_source){command->words[1] ? command->words[1] : info.env_id,
                                 .provider = command->provider};
    TROP_TRY(trop_take_env_args(command, info.env_args, &run->env.args));
    if (!run->env.id && *run->env.args)
        return trop_fail(TROP_BAD_INPUT, "--env-arg needs an environment; name one after %s",
                         command->words[0]);
    TROP_TRY(open_data(command, run));
    if (!config && uses_preset && !run->env.id) {
        const char *task = run->data ? trop_dataset_describe(run->data)->plan.env_id : NULL;
        TROP_TRY(trop_options_use_preset(run->options, task, &info));
    }
    run->entry = info.entry;
    TROP_TRY(take_starting_point(command, run->options));

    TROP_TRY(trop_take_text(command, "out", &run->folder));
    TROP_TRY(trop_take_switch(command, "overwrite", &run->overwrite));
    TROP_TRY(trop_take_switch(command, "quiet", &run->is_quiet));
    for (const trop_flag *flag = command->flags; flag < command->flags + command->flag_count;
         flag++)
        if (!flag->is_taken)
            TROP_TRY(set_option(run->options, flag));
    return TROP_OK;
}

static trop_status train(trop_command *command, training *run)
{
    TROP_TRY(gather_options(command, run));
    const trop_env_source *env = run->env.id ? &run->env : NULL;
    TROP_TRY(run->data ? trop_agent_create_for_data(run->options, run->data, env, &run->agent)
                       : trop_agent_create(run->options, env, &run->agent));
    TROP_TRY(trop_agent_check_ready(run->agent));
    const char *ray = trop_options_get(run->options, "ray");
    if (trop_belongs_on_ray(command, ray)) {
        /* Making the agent here has told of any mistake, without a wait for Ray. */
        trop_agent_free(run->agent);
        run->agent = NULL;
        return trop_place_learner(command, ray, run->folder);
    }
    const trop_policy_info *info = trop_policy_describe(trop_agent_policy(run->agent));
    if (!run->folder)
        TROP_TRY(
            trop_make_new_folder(command, info->algorithm, trop_task_name(info), &run->folder));
    TROP_TRY(trop_agent_keep_run(run->agent, run->folder, run->overwrite));
    if (!run->is_quiet)
        fprintf(stderr, "%s on %s, with %s\n", command->words[0], env ? env->id : "data alone",
                run->entry ? run->entry : "the algorithm's defaults");
    return trop_finish_run(command, run->agent, run->folder, run->is_quiet);
}

static trop_status run_command(trop_command *command)
{
    if (trop_peek_flag(command, "seeds") || trop_peek_flag(command, "jobs"))
        return trop_train_seeds(command);
    training run = {0};
    trop_status status = train(command, &run);
    trop_agent_free(run.agent);
    trop_dataset_free(run.data);
    trop_options_free(run.options);
    return status;
}

const trop_subcommand trop_train_command = {
    "train",
    "ALGO [ENV] [--OPTION VALUE]...",
    "Learn a policy, and keep the run in a folder",
    "  --steps N            Environment steps to train for; on data alone, updates\n"
    "  --seed S             Fixes every random choice\n"
    "  --seeds 1-10         A run for each seed, side by side, and their summary\n"
    "  --jobs N             How many of those run at once; by default one a CPU\n"
    "  --out RUN            The folder; by default a new one in runs/\n"
    "  --overwrite          Replace a run that is in that folder\n"
    "  --config FILE        Options from YAML (ours or RL Zoo's), not the preset\n"
    "  --preset none        Start from the algorithm's defaults, not tuned settings\n"
    "  --env-arg KEY=VALUE  An argument for the environment; may be repeated\n"
    "  --env-workers N      Step a Gymnasium task's copies (--n-envs) in N processes\n"
    "  --init-from RUN      Start from this policy's shape and weights\n"
    "  --data DATASET       Learn from logged steps, for which ENV is optional; may be repeated\n"
    "  --data-arg KEY=VALUE How to read a log; see tropism help inspect\n"
    "  --data-share P       Act in ENV too, and take only this share of a batch from the data\n"
    "  --teacher RUN        What dagger, hdagger or hac-teacher imitates\n"
    "  --actors N           Play in N threads while the learner learns; see tropism help impala\n"
    "  --quiet              Show no progress\n"
    "  --OPTION VALUE       Any option that tropism help ALGO lists",
    1,
    2,
    run_command};
