#include "cli/host.h"

static trop_status run_command(trop_command *command)
{
    static const trop_job job = {"import_sb3", "import"};
    const char *folder, *statistics;
    bool overwrite;
    TROP_TRY(trop_take_text(command, "out", &folder));
    TROP_TRY(trop_take_text(command, "vecnormalize", &statistics));
    TROP_TRY(trop_take_switch(command, "overwrite", &overwrite));
    TROP_TRY(trop_refuse_other_flags(command));
    if (!folder)
        return trop_fail(TROP_BAD_INPUT, "import needs --out RUN, the folder to write");
    return trop_ask_host(command, &job,
                         json_pack("{s:s, s:s?, s:s?, s:s, s:b}", "agent", command->words[0], "env",
                                   command->words[1], "vecnormalize", statistics, "out", folder,
                                   "overwrite", overwrite));
}

const trop_subcommand trop_import_command = {
    "import",
    "SB3.zip [ENV] --out RUN",
    "Turn a Stable-Baselines3 agent into a run, without running any code from its file",
    "  ENV                  Where it was trained, which its file does not say\n"
    "  --out RUN            The folder to write\n"
    "  --vecnormalize FILE  The statistics that VecNormalize saved, if it was trained with them\n"
    "  --overwrite          Replace a run that is in that folder",
    1,
    2,
    run_command};
