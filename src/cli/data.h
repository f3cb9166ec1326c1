/* What the commands that read or write datasets share. */
#ifndef TROP_CLI_DATA_H
#define TROP_CLI_DATA_H

#include "cli/command.h"

#define TROP_DATA_FLAGS \
    "  --data-arg KEY=VALUE  How to read a log; may be repeated. Columns, which are otherwise\n" \
    "                        found by name: observations, actions, reward, next_observations,\n" \
    "                        terminated, truncated, episode, step. Others: time_limit,\n" \
    "                        action_kind, action_low, action_high, clip_actions\n" \
    "  --env ENV             The environment that the data is of, whose spaces it must suit\n" \
    "  --env-arg KEY=VALUE   An argument for that; may be repeated"

/* Takes the flags above, refuses any others, and opens the command's words as one dataset. */
trop_status trop_open_named_data(trop_command *command, trop_dataset **out);

/* Refuses to replace a file, unless that is to be overwritten, and makes its folder. */
trop_status trop_prepare_dataset_file(const char *path, bool overwrite);

/* Saves it, and says what it holds. */
trop_status trop_write_dataset(trop_command *command, const trop_dataset *dataset,
                               const char *path);

#endif
