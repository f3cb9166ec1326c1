#include "cli/host.h"

/* What fixes a search, so that its folder refuses another. */
static trop_status take_plan(trop_command *command, json_t **out)
{
    static const trop_option trial_seeds_option = {TROP_OPTION_INT, "trial-seeds", "2", 1, 1000},
                             seed_option = {TROP_OPTION_INT, "seed", "0", 0, 4e9};
    json_int_t trial_seeds, seed;
    const char *config, *preset;
    const char *const *env_args, *const *search, *const *fixed;
    TROP_TRY(trop_take_option(command, &trial_seeds_option, &trial_seeds));
    TROP_TRY(trop_take_option(command, &seed_option, &seed));
    TROP_TRY(trop_take_text(command, "config", &config));
    TROP_TRY(trop_take_text(command, "preset", &preset));
    TROP_TRY(trop_take_env_args(command, NULL, &env_args));
    TROP_TRY(trop_take_all(command, "search", &search));
    TROP_TRY(trop_take_rest(command, "true", &fixed));
    *out =
        json_pack("{s:s, s:s, s:o, s:s?, s:s?, s:o, s:o, s:I, s:I}", "algorithm", command->words[0],
                  "env", command->words[1], "env_args", trop_json_texts(env_args), "config", config,
                  "preset", preset, "fixed", trop_json_texts(fixed), "search",
                  trop_json_texts(search), "trial_seeds", trial_seeds, "seed", seed);
    return TROP_OK;
}

static trop_status run_command(trop_command *command)
{
    static const trop_job job = {"sweep", "sweep", "sweep"};
    static const trop_option trials_option = {TROP_OPTION_INT, "trials", "20", 1, 1e6},
                             final_seeds_option = {TROP_OPTION_INT, "final-seeds", "5", 1, 1000};
    json_int_t trials, final_seeds;
    const char *folder;
    bool is_quiet;
    json_t *plan;
    if (trop_peek_flag(command, "seeds"))
        return trop_fail(TROP_BAD_INPUT,
                         "sweep has no --seeds; --trial-seeds N says how many judge each trial");
    TROP_TRY(trop_take_option(command, &trials_option, &trials));
    TROP_TRY(trop_take_option(command, &final_seeds_option, &final_seeds));
    TROP_TRY(trop_take_text(command, "out", &folder));
    TROP_TRY(trop_take_switch(command, "quiet", &is_quiet));
    TROP_TRY(take_plan(command, &plan));
    return trop_ask_host(command, &job,
                         json_pack("{s:o, s:I, s:I, s:s?, s:b}", "plan", plan, "trials", trials,
                                   "final_seeds", final_seeds, "out", folder, "quiet", is_quiet));
}

const trop_subcommand trop_sweep_command = {
    "sweep",
    "ALGO ENV --trials N [--OPTION VALUE]...",
    "Search for the best options, and write them as a config for train",
    "  --trials N           In all, counting those that the folder holds already; 20 by default\n"
    "  --out FOLDER         Where the search is kept and resumed; by default runs/sweep-ALGO-ENV\n"
    "  --search NAME=RANGE  An option to vary, over LOW..HIGH or A/B/C; may be repeated\n"
    "  --trial-seeds N      Runs that judge each trial; 2 by default\n"
    "  --final-seeds N      Fresh runs that judge the best few again; 5 by default\n"
    "  --seed S             Fixes the search\n"
    "  --steps N            Steps of each run. Any other --OPTION VALUE is held fixed too\n"
    "  --config, --preset, --env-arg, --quiet    As for train",
    2,
    2,
    run_command};
