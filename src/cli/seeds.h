/* train --seeds, and resume of what that left: one training for each seed, side by side, and what
 * they say together. */
#ifndef TROP_CLI_SEEDS_H
#define TROP_CLI_SEEDS_H

#include "cli/command.h"
#include "cli/progress.h"

/* Runs the command once for each seed in its --seeds, which that takes the place of. */
trop_status trop_train_seeds(trop_command *command);

typedef enum { TROP_SEED_WAITING, TROP_SEED_RUNNING, TROP_SEED_ENDED } trop_seed_stage;

/* In memory that its process shares with the command's. */
typedef struct {
    int64_t seed;
    const char *folder;
    trop_seed_stage stage;
    int process;
    trop_remote_display display;
    int64_t earlier_steps; /* Taken before this command. */

    bool has_reported; /* A process that died did not. */
    trop_status status;
    double return_mean;
    char report[4096]; /* What train --json prints, or else what went wrong. */
} trop_seed_run;

/* Trains one seed, in that seed's process, and leaves the result in the command's JSON. */
typedef trop_status trop_seed_trainer(trop_command *command, trop_seed_run *run, bool is_quiet);

/* Whether the folder holds runs named seed-N, and is not a run itself. */
bool trop_is_seed_group(trop_command *command, const char *folder);

/* Goes on with every seed of the group that the command's first word names. */
trop_status trop_resume_seeds(trop_command *command, trop_seed_trainer *resume_one);

/* The rest is shared by the files that do so. */

typedef struct {
    trop_command *command;
    trop_seed_trainer *train_one;
    bool is_resumed;
    bool resume_starts_the_rest; /* Each seed that never started has its config.yaml. */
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
