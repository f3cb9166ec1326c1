/* A checkpoint is all of an agent's stores in one file, with its options and environment as
 * metadata. docs/formats.md describes it. */
#ifndef TROP_RUN_CHECKPOINT_H
#define TROP_RUN_CHECKPOINT_H

#include "run/agent.h"

/* Replaces the folder's checkpoint, unless training has met a NaN. `files` are that folder's. */
trop_status trop_checkpoint_write(trop_agent *agent, const trop_folder *folder,
                                  trop_replay_files *files, const trop_log_mark *mark);

typedef struct {
    trop_arena arena;
    trop_safetensors_file file;
    const char *folder, *path;
    trop_policy_plan plan; /* Without settings. */
    bool has_own_loop, has_only_data;
    const char *data_checksum; /* NULL if the run has no dataset. */
    trop_log_mark mark;
} trop_checkpoint;

/* Opens and verifies the checkpoint in a run's folder. Close it even after a failure. */
trop_status trop_checkpoint_open(trop_checkpoint *checkpoint, const char *folder);
void trop_checkpoint_close(trop_checkpoint *checkpoint);

/* Fills an agent that was built from its options. */
trop_status trop_checkpoint_restore(const trop_checkpoint *checkpoint, trop_agent *agent);

/* Gives a new learner the critics, and their temperature; false if they are not built alike. */
bool trop_checkpoint_lend_critics(const trop_checkpoint *checkpoint, trop_learner *learner);

/* Whether a learner's array of this name goes into its TD errors. */
bool trop_values_steps(const char *name);

#endif
