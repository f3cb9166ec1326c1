#include "base/text.h"
#include "cli/host.h"

static const trop_option counts[] = {{TROP_OPTION_INT, "trials", "20", 1, 1e6},
                                     {TROP_OPTION_INT, "trial-seeds", "2", 1, 1000},
                                     {TROP_OPTION_INT, "final-seeds", "5", 1, 1000},
                                     {TROP_OPTION_INT, "seed", "0", 0, 4e9}};

/* Each --search, and as NAME=VALUE each flag that nothing else has taken. */
static trop_status take_rest(trop_command *command, const char **search, const char **fixed)
{
    for (const trop_flag *flag = command->flags; flag < command->flags + command->flag_count;
         flag++) {
        if (trop_same_name(flag->name, "seeds"))
            return trop_fail(
                TROP_BAD_INPUT,
                "sweep has no --seeds; --trial-seeds N says how many judge each trial");
        if (trop_same_name(flag->name, "search"))
            *search++ = flag->value ? flag->value : "";
        else if (!flag->is_taken)
            *fixed++ = trop_arena_print(&command->arena, "%s=%s", flag->name,
                                        flag->value ? flag->value : "true");
    }
    return command->arena.status;
}

static trop_status run_command(trop_command *command)
{
    static const trop_job job = {"sweep", "sweep", "sweep"};
    json_int_t count[TROP_COUNT(counts)];
    const char *folder, *config, *preset;
    const char *const *env_args;
    bool is_quiet;
    for (int i = 0; i < TROP_COUNT(counts); i++)
        TROP_TRY(trop_take_option(command, &counts[i], &count[i]));
    TROP_TRY(trop_take_text(command, "out", &folder));
    TROP_TRY(trop_take_text(command, "config", &config));
    TROP_TRY(trop_take_text(command, "preset", &preset));
    TROP_TRY(trop_take_switch(command, "quiet", &is_quiet));
    TROP_TRY(trop_take_env_args(command, NULL, &env_args));
    const char **search = TROP_NEW(&command->arena, const char *, command->flag_count + 1);
    const char **fixed = TROP_NEW(&command->arena, const char *, command->flag_count + 1);
    TROP_TRY(command->arena.status);
    TROP_TRY(take_rest(command, search, fixed));
    return trop_ask_host(
        command, &job,
        json_pack("{s:{s:s, s:s, s:o, s:s?, s:s?, s:o, s:o, s:I, s:I}, s:I, s:I, s:s?, s:b}",
                  "plan", "algorithm", command->words[0], "env", command->words[1], "env_args",
                  trop_json_texts(env_args), "config", config, "preset", preset, "fixed",
                  trop_json_texts(fixed), "search", trop_json_texts(search), "trial_seeds",
                  count[1], "seed", count[3], "trials", count[0], "final_seeds", count[2], "out",
                  folder, "quiet", is_quiet));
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
