/* Which column of a table holds each entry of a policy's observation. */
#ifndef TROP_CLI_ACT_COLUMNS_H
#define TROP_CLI_ACT_COLUMNS_H

#include "format/table.h"
#include "tropism/policy.h"

#define TROP_START_COLUMN "episode_start"

/* *out has a column for each entry. Where the header's names do not settle that, the file's order
 * does, and a note on standard error says so. */
trop_status trop_match_columns(const trop_table *table, const trop_policy_info *info,
                               trop_arena *arena, int **out);

#endif
