#include <glob.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/record.h"

/* How the Python package starts the name of an environment that no id can open again. */
#define UNNAMED "gym:<"

static trop_status load(trop_command *command, const char *path, trop_policy **policy)
{
    trop_status status = trop_policy_load(path, policy);
    const char *pattern = status ? trop_arena_print(&command->arena, "%s/seed-*", path) : NULL;
    glob_t seeds;
    if (pattern && glob(pattern, 0, NULL, &seeds) == 0) {
        trop_format_error("%s is a group of seeds; name one of its runs, such as %s", path,
                          seeds.gl_pathv[0]);
        globfree(&seeds);
    }
    return status;
}

static void report_film(trop_command *command, const trop_film *film)
{
    trop_put_text(command, "film", film->path);
    trop_put_count(command, "filmed_episodes", film->episodes);
    trop_put_count(command, "frames", film->frames);
    if (!command->json)
        fprintf(command->out, "the film is %s, and lasts %.1f s\n", film->path, film->seconds);
}

static trop_status evaluate(trop_command *command, trop_policy **policy)
{
    trop_film film = {0};
    TROP_TRY(trop_take_output(command, "record", ".gif", &film.path));
    TROP_TRY(trop_take_switch(command, "render", &film.is_live));
    bool is_filmed = film.path || film.is_live;

    const trop_option episodes_option = {TROP_OPTION_INT, "episodes", is_filmed ? "1" : "10", 1,
                                         1e9};
    static const trop_option seed_option = {TROP_OPTION_INT, "seed", "0", 0, 9e15};
    int64_t episodes, seed;
    TROP_TRY(trop_take_option(command, &episodes_option, &episodes));
    TROP_TRY(trop_take_option(command, &seed_option, &seed));

    trop_env_source env = {command->words[1], .provider = command->provider};
    if (!trop_same_name(command->words[0], "random"))
        TROP_TRY(load(command, command->words[0], policy));
    else if (!env.id)
        return trop_fail(TROP_BAD_INPUT,
                         "say where to act at random, as in: tropism eval random Pendulum-v1");
    /* The run's own arguments hold unless another environment is named. */
    const trop_policy_info *info = *policy ? trop_policy_describe(*policy) : NULL;
    if (info && !env.id && strncmp(info->env_id, UNNAMED, strlen(UNNAMED)) == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "the run's environment was a Python object, %s, which cannot be opened "
                         "again; name one, as in: tropism eval RUN MODULE:ID, or in Python use "
                         "tropism.load(RUN).evaluate(env)",
                         strchr(info->env_id, '<'));
    if (info && (!env.id || trop_same_name(env.id, info->env_id)))
        env = (trop_env_source){info->env_id, info->env_args, command->provider};
    TROP_TRY(trop_take_env_args(command, env.args, &env.args));
    TROP_TRY(trop_refuse_other_flags(command));

    trop_display display;
    trop_watcher watcher = trop_display_start(&display, true);
    trop_score score;
    TROP_TRY(is_filmed ? trop_film_play(
                             &film, &(trop_play){*policy, &env, episodes, seed, &watcher, &score})
                       : trop_policy_evaluate(*policy, &env, episodes, seed, &watcher, &score));
    trop_put_score(command, &score);
    if (film.path)
        report_film(command, &film);
    return TROP_OK;
}

static trop_status run_command(trop_command *command)
{
    trop_policy *policy = NULL;
    trop_status status = evaluate(command, &policy);
    trop_policy_free(policy);
    return status;
}

const trop_subcommand trop_eval_command = {
    "eval",
    "RUN|random [ENV] [--episodes N] [--record FILE.gif]",
    "Score a run's policy, a policy's file or the random agent",
    "  --episodes N         How many to play; 10 by default, or 1 if they are filmed\n"
    "  --seed S             Fixes how they start\n"
    "  --record FILE.gif    Film them, or as many as start in the film's first minute\n"
    "  --render             Show them live, in Gymnasium's window or in the terminal\n"
    "  --env-arg KEY=VALUE  An argument for the environment; may be repeated",
    1,
    2,
    run_command};
