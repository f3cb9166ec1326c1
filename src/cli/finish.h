/* Takes a new or resumed run to its end, and reports. */
#ifndef TROP_CLI_FINISH_H
#define TROP_CLI_FINISH_H

#include "cli/command.h"

/* The environment that a policy is for, as far as that is known. */
static inline const char *trop_task_name(const trop_policy_info *info)
{
    return *info->env_id ? info->env_id : "data";
}

/* The agent keeps its run in `folder` already. */
trop_status trop_finish_run(trop_command *command, trop_agent *agent, const char *folder,
                            bool is_quiet);

#endif
