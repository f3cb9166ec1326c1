#include "cli/train.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cli/data.h"
#include "cli/host.h"
#include "cli/progress.h"
#include "cli/seeds.h"
#include "format/file.h"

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
    if (path && !trop_same_name(path, "none"))
        TROP_TRY(trop_options_fit_policy(options, path));
    return path ? trop_options_set(options, "init_from", path) : TROP_OK;
}

static bool names_something(const trop_options *options, const char *name)
{
    const char *value = trop_options_get(options, name);
    return value && !trop_same_name(value, "none");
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
    if (!names_something(run->options, "data"))
        return *source.args ? trop_fail(TROP_BAD_INPUT, "--data-arg needs --data, the log to read")
                            : TROP_OK;
    TROP_TRY(trop_dataset_open(&source, &run->data));
    trop_print(stderr, "%s", trop_dataset_describe(run->data)->notes);
    return TROP_OK;
}

static trop_status check_is_complete(const trop_command *command, const training *run)
{
    const char *algorithm = command->words[0];
    bool needs_teacher =
        trop_options_get(run->options, "teacher") && !trop_same_name(algorithm, "hac-teacher");
    if (needs_teacher && !names_something(run->options, "teacher"))
        return trop_fail(TROP_BAD_INPUT, "%s needs a run to imitate, as in: tropism train %s %s",
                         algorithm, algorithm, "Pendulum-v1 --teacher RUN");
    /* Those that cannot act alone say themselves what they lack, and may inherit it. */
    bool needs_env = !trop_options_get(run->options, "data") ||
                     trop_options_get(run->options, "prioritized_replay");
    if (!run->env.id && !run->data && needs_env)
        return trop_fail(TROP_BAD_INPUT, "train needs an environment, as in: tropism train %s %s",
                         algorithm, "Pendulum-v1; tropism list envs shows the built-in ones");
    const char *apart = trop_options_get(run->options, "replay_service");
    bool is_apart = false;
    if (apart)
        trop_option_parse(&(trop_option){TROP_OPTION_BOOL, "replay_service"}, apart, &is_apart);
    if (is_apart && !names_something(run->options, "ray"))
        return trop_fail(TROP_BAD_INPUT, "--replay-service is for a cluster, as threads share one "
                                         "memory; give --ray too, or leave it out");
    if (!run->env.id && *run->env.args)
        return trop_fail(TROP_BAD_INPUT, "--env-arg needs an environment; name one after %s",
                         algorithm);
    return TROP_OK;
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
    return check_is_complete(command, run);
}

static bool counts_updates(const trop_options *options)
{
    const char *share = trop_options_get(options, "data_share");
    double value = 1;
    if (share)
        trop_parse_number(share, &value);
    return names_something(options, "data") && value == 1;
}

static void put_held_out(trop_command *command, const trop_held_out_score *score)
{
    trop_put_count(command, "held_out_episodes", score->episodes);
    trop_put_number(command, "held_out_error", score->action_error);
    trop_put_number(command, "held_out_baseline_error", score->baseline_error);
    trop_put_number(command, "held_out_td_error", score->td_error);
    if (command->json)
        return;
    trop_print(command->out,
               "on %lld held-out episode%s: action error %.4g (a constant action has %.4g)",
               (long long)score->episodes, score->episodes == 1 ? "" : "s", score->action_error,
               score->baseline_error);
    if (!isnan(score->td_error))
        trop_print(command->out, ", TD error %.4g", score->td_error);
    fputc('\n', command->out);
}

static void report(trop_command *command, trop_agent *agent, const char *folder,
                   const trop_score *score, const trop_held_out_score *held_out)
{
    const trop_progress *p = trop_agent_progress(agent);
    double rate = p->seconds > 0 ? (double)p->steps / p->seconds : 0;
    trop_put_count(command, "steps", p->steps);
    trop_put_count(command, "updates", p->updates);
    trop_put_number(command, "seconds", p->seconds);
    trop_put_number(command, "steps_per_second", rate);
    trop_put_text(command, "run", folder);
    if (p->updates == 0)
        fprintf(stderr, "note: the run ended before its first update; it needs more --steps\n");
    if (!command->json && counts_updates(trop_agent_options(agent)))
        trop_print(command->out, "trained for %lld updates in %.2f s (%.0f a second)\n",
                   (long long)p->updates, p->seconds, rate);
    else if (!command->json)
        trop_print(command->out,
                   "trained for %lld steps and %lld updates in %.2f s (%.0f steps/s)\n",
                   (long long)p->steps, (long long)p->updates, p->seconds, rate);
    if (command->json || score->episodes > 0)
        trop_put_score(command, score);
    trop_put_success_rate(command, trop_agent_success_rate(agent));
    if (held_out->episodes > 0)
        put_held_out(command, held_out);
    if (!command->json)
        fprintf(command->out, "the run is in %s, and its curve is %s/curve.svg\n", folder, folder);
}

/* Those that have not been shown yet. */
static void show_notes(const trop_agent *agent, size_t *shown)
{
    for (const char *line; *(line = trop_agent_notes(agent) + *shown);) {
        int length = (int)strcspn(line, "\n");
        fprintf(stderr, "note: %.*s\n", length, line);
        *shown += length + (line[length] == '\n');
    }
}

/* As a user would have to type it. */
static const char *shell_word(trop_arena *arena, const char *text)
{
    const char *word = "";
    for (const char *c = text; *c && word; c++) {
        bool is_plain = isalnum((unsigned char)*c) || *c & 0x80 || strchr("/._-+=:,@", *c);
        word = trop_arena_print(arena,
                                *c == '\n' ? "%s'%c'"
                                : is_plain ? "%s%c"
                                           : "%s\\%c",
                                word, *c);
    }
    return word ? word : "RUN";
}

static bool has_file(trop_command *command, const char *folder, const char *name)
{
    const char *path = trop_arena_print(&command->arena, "%s/%s.safetensors", folder, name);
    return path && trop_path_exists(path);
}

static trop_status say_what_is_left(trop_command *command, trop_status status, const char *folder)
{
    if (has_file(command, folder, "checkpoint"))
        return trop_fail(status, "%s\nto go on from the last checkpoint: tropism resume %s",
                         trop_last_error(), shell_word(&command->arena, folder));
    if (has_file(command, folder, "policy"))
        return trop_fail(status, "%s\nthe last good policy is in %s", trop_last_error(), folder);
    return status;
}

trop_status trop_finish_run(trop_command *command, trop_agent *agent, const char *folder,
                            bool is_quiet)
{
    double total;
    size_t shown = 0;
    trop_parse_number(trop_options_get(trop_agent_options(agent), "steps"), &total);
    int64_t steps = (int64_t)total - trop_agent_progress(agent)->steps;
    TROP_TRY(trop_lend_cluster(command, agent));
    show_notes(agent, &shown);
    trop_display display;
    trop_watcher watcher = trop_display_start(&display, is_quiet);
    display.agent = agent;
    trop_status status = trop_agent_learn(agent, steps > 0 ? steps : 0, &watcher);
    trop_display_finish(&display, trop_agent_progress(agent));
    show_notes(agent, &shown);

    trop_score score;
    trop_held_out_score held_out;
    if (status == TROP_OK)
        status = trop_agent_evaluate(agent, &watcher, &score);
    if (status == TROP_OK)
        status = trop_agent_score_held_out(agent, &held_out);
    if (status != TROP_OK)
        return status == TROP_BAD_INPUT ? status : say_what_is_left(command, status, folder);
    report(command, agent, folder, &score, &held_out);
    return TROP_OK;
}

static trop_status train(trop_command *command, training *run)
{
    TROP_TRY(gather_options(command, run));
    const trop_env_source *env = run->env.id ? &run->env : NULL;
    TROP_TRY(run->data ? trop_agent_create_for_data(run->options, run->data, env, &run->agent)
                       : trop_agent_create(run->options, env, &run->agent));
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
    "  --teacher RUN        What dagger imitates\n"
    "  --actors N           Play in N threads while the learner learns; see tropism help impala\n"
    "  --quiet              Show no progress\n"
    "  --OPTION VALUE       Any option that tropism help ALGO lists",
    1,
    2,
    run_command};
