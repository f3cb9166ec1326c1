#include "cli/command.h"
#include "cli/progress.h"
#include "cli/record.h"

static void report_film(trop_command *command, const trop_film *film)
{
    trop_put_text(command, "film", film->path);
    trop_put_count(command, "filmed_episodes", film->episodes);
    trop_put_count(command, "frames", film->frames);
    if (!command->json)
        trop_print(command->out, "the film is %s, and lasts %.1f s\n", film->path, film->seconds);
}

static trop_status evaluate(trop_command *command, trop_policy **policy)
{
    trop_film film = {0};
    TROP_TRY(trop_take_output(command, "record", ".gif", &film.path));
    TROP_TRY(trop_take_switch(command, "render", &film.is_live));
    bool is_filmed = film.path || film.is_live;

    const trop_option episodes_option = {TROP_OPTION_INT, "episodes", is_filmed ? "1" : "10", 1,
                                         1e9};
    int64_t episodes;
    uint64_t seed;
    TROP_TRY(trop_take_option(command, &episodes_option, &episodes));
    TROP_TRY(trop_take_seed(command, &seed));

    trop_env_source env;
    TROP_TRY(trop_take_player(command, policy, &env));
    TROP_TRY(trop_refuse_other_flags(command));

    trop_display display;
    trop_watcher watcher = trop_display_start(&display, true);
    trop_score score;
    trop_play play = {*policy, &env, episodes, seed, &watcher, &score};
    TROP_TRY(is_filmed ? trop_film_play(&film, &play)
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
