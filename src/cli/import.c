#include "cli/host.h"

static trop_status run_command(trop_command *command)
{
    static const trop_job job = {"import_sb3", "import"};
    static const trop_option stack_option = {TROP_OPTION_INT, "frame_stack", .least = 1,
                                             .most = 256};
    const char *folder, *statistics;
    bool overwrite, channels_first;
    int64_t frames = 0;
    TROP_TRY(trop_take_text(command, "out", &folder));
    TROP_TRY(trop_take_text(command, "vecnormalize", &statistics));
    TROP_TRY(trop_take_option(command, &stack_option, &frames));
    TROP_TRY(trop_take_switch(command, "channels_first", &channels_first));
    TROP_TRY(trop_take_switch(command, "overwrite", &overwrite));
    TROP_TRY(trop_refuse_other_flags(command));
    if (!folder)
        return trop_fail(TROP_BAD_INPUT, "import needs --out RUN, the folder to write");
    return trop_ask_host(command, &job,
                         json_pack("{s:s, s:s?, s:s?, s:s, s:b, s:I, s:b}", "agent",
                                   command->words[0], "env", command->words[1], "vecnormalize",
                                   statistics, "out", folder, "overwrite", overwrite, "frame_stack",
                                   (json_int_t)frames, "channels_first", channels_first));
}

const trop_subcommand trop_import_command = {
    "import",
    "SB3.zip [ENV] --out RUN",
    "Turn a Stable-Baselines3 agent into a run, without running any code from its file",
    "  ENV                  Where it was trained, which its file does not say\n"
    "  --out RUN            The folder to write\n"
    "  --vecnormalize FILE  The statistics that VecNormalize saved, if it was trained with them\n"
    "  --frame-stack N      VecFrameStack's n_stack; by default 4 for Atari's 4x84x84, else 1\n"
    "  --channels-first     The environment's pictures have their channels first, not last\n"
    "  --overwrite          Replace a run that is in that folder",
    1,
    2,
    run_command};
