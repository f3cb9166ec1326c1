/* Which seeds a group has: those that --seeds names, or those in its folder. */
#ifndef TROP_CLI_SEED_LIST_H
#define TROP_CLI_SEED_LIST_H

#include "cli/command.h"

enum { TROP_MOST_SEEDS = 1000 };

/* Zero-initialise it. */
typedef struct {
    int64_t values[TROP_MOST_SEEDS];
    int count;
} trop_seed_list;

/* Such as "1,3,5-7". */
trop_status trop_parse_seeds(const char *text, trop_seed_list *seeds);

/* The folder's runs that are named seed-N, in rising order. There may be none. */
trop_status trop_find_seeds(trop_command *command, const char *folder, trop_seed_list *seeds);

bool trop_holds_a_run(trop_command *command, const char *folder);

#endif
