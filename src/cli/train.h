/* What train and resume share. */
#ifndef TROP_CLI_TRAIN_H
#define TROP_CLI_TRAIN_H

#include "cli/command.h"

/* The environment that a policy is for, as far as that is known. */
static inline const char *trop_task_name(const trop_policy_info *info)
{
    return *info->env_id ? info->env_id : "data";
}

/* Trains an agent that keeps its run in `folder` up to its option steps, evaluates it and reports.
 */
trop_status trop_finish_run(trop_command *command, trop_agent *agent, const char *folder,
                            bool is_quiet);

#endif
