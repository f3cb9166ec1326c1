#include "cli/data.h"
#include "cli/progress.h"

typedef struct {
    trop_policy *policy;
    trop_agent *agent;
    trop_dataset *dataset;
} holdings;

static trop_status play(trop_command *command, holdings *held)
{
    static const trop_option steps = {TROP_OPTION_INT, "steps", NULL, 1, 1e15},
                             noise = {TROP_OPTION_REAL, "noise", "0", 0, 100},
                             epsilon = {TROP_OPTION_REAL, "epsilon", "0", 0, 1};
    trop_collection plan = {0};
    bool is_quiet;
    TROP_TRY(trop_take_option(command, &steps, &plan.steps));
    TROP_TRY(trop_take_seed(command, &plan.seed));
    TROP_TRY(trop_take_option(command, &noise, &plan.noise));
    TROP_TRY(trop_take_option(command, &epsilon, &plan.epsilon));
    TROP_TRY(trop_take_switch(command, "quiet", &is_quiet));
    trop_env_source env;
    TROP_TRY(trop_take_player(command, &held->policy, &env));
    TROP_TRY(trop_refuse_other_flags(command));
    if (!plan.steps)
        return trop_fail(TROP_BAD_INPUT, "collect needs --steps N, or --replay");

    trop_display display;
    trop_watcher watcher = trop_display_start(&display, is_quiet);
    trop_status status = trop_dataset_collect(held->policy, &env, &plan, &watcher, &held->dataset);
    trop_display_make_way(&display);
    return status;
}

static trop_status take_replay(trop_command *command, holdings *held)
{
    const trop_env_source env = {command->words[1], .provider = command->provider};
    if (trop_peek_flag(command, "steps"))
        return trop_fail(TROP_BAD_INPUT,
                         "--replay saves all that the replay holds; leave out --steps");
    TROP_TRY(trop_refuse_other_flags(command));
    TROP_TRY(trop_agent_load(command->words[0], &env, TROP_WORDS("device=cpu"), &held->agent));
    return trop_dataset_from_replay(held->agent, &held->dataset);
}

static trop_status collect(trop_command *command, holdings *held)
{
    const char *path;
    bool overwrite, is_replay;
    TROP_TRY(trop_take_text(command, "out", &path));
    TROP_TRY(trop_take_switch(command, "overwrite", &overwrite));
    TROP_TRY(trop_take_switch(command, "replay", &is_replay));
    if (!path)
        return trop_fail(TROP_BAD_INPUT, "collect needs --out, as in: --out steps.safetensors");
    TROP_TRY(trop_prepare_dataset_file(path, overwrite));
    trop_status status = is_replay ? take_replay(command, held) : play(command, held);
    if (!held->dataset)
        return status;
    /* What came before an interruption or a failure is kept. */
    trop_print(stderr, "%s", trop_dataset_describe(held->dataset)->notes);
    TROP_TRY(trop_write_dataset(command, held->dataset, path));
    return status;
}

static trop_status run_command(trop_command *command)
{
    holdings held = {0};
    trop_status status = collect(command, &held);
    trop_dataset_free(held.dataset);
    trop_agent_free(held.agent);
    trop_policy_free(held.policy);
    return status;
}

const trop_subcommand trop_collect_command = {
    "collect",
    "RUN|random [ENV] --steps N --out DATASET",
    "Record a policy or the random agent as a dataset",
    "  --steps N            How many to take\n"
    "  --out DATASET        The file to write, such as steps.safetensors\n"
    "  --noise STD          Gaussian noise on continuous actions; 1 is half their range\n"
    "  --epsilon P          The chance of a random action\n"
    "  --seed S             Fixes the episodes' starts and the noise\n"
    "  --replay             Save the run's replay instead of taking steps\n"
    "  --overwrite          Replace a file that is there\n"
    "  --quiet              Show no progress\n"
    "  --env-arg KEY=VALUE  An argument for the environment; may be repeated",
    1,
    2,
    run_command};
