/* What train and resume share. */
#ifndef TROP_CLI_TRAIN_H
#define TROP_CLI_TRAIN_H

#include "cli/command.h"

/* Trains an agent that keeps its run in `folder` up to its option steps, evaluates it and reports.
 */
trop_status trop_finish_run(trop_command *command, trop_agent *agent, const char *folder,
                            bool is_quiet);

#endif
