/* train --seeds: one training for each seed, side by side, and what they say together. */
#ifndef TROP_CLI_SEEDS_H
#define TROP_CLI_SEEDS_H

#include "cli/command.h"
#include "cli/progress.h"

/* Runs the command once for each seed in its --seeds, which that takes the place of. */
trop_status trop_train_seeds(trop_command *command);

/* The rest is shared by the files that do so. */

typedef enum { TROP_SEED_WAITING, TROP_SEED_RUNNING, TROP_SEED_ENDED } trop_seed_stage;

/* In memory that its process shares with the command's. */
typedef struct {
    int64_t seed;
    const char *folder;
    trop_seed_stage stage;
    int process;
    trop_remote_display display;

    bool has_reported; /* A process that died did not. */
    trop_status status;
    double return_mean;
    char report[4096]; /* What train --json prints, or else what went wrong. */
} trop_seed_run;

typedef struct {
    trop_command *command;
    const char *folder;
    trop_seed_run *runs;
    int count;
    int jobs; /* How many run at once. */
    bool is_quiet;
    double seconds; /* That all of them took. */
} trop_seed_group;

/* Returns when no process is left. It fails only if the first seed's input is refused, as then
 * every seed's would be. A signal stops those that run, and leaves the others waiting. */
trop_status trop_run_seeds(trop_seed_group *group);

/* Gives the results and draws the curve; then fails unless every seed finished. */
trop_status trop_report_seeds(const trop_seed_group *group);

#endif
