/* A replay on disk. Rows never change once a later one follows them, so each is written once, to a
 * numbered file in the run's folder "replay". The newest few, and the priorities, go in the
 * checkpoint itself, which also says which files are its own. A file is written before the first
 * checkpoint that needs it and removed after the first that does not: so a kill at any moment
 * leaves a checkpoint with all its files. The replays of a hierarchy's inner learners are in
 * "replay-1" and on. */
#ifndef TROP_RUN_REPLAY_FILES_H
#define TROP_RUN_REPLAY_FILES_H

#include "algo/learner.h"

typedef struct {
    int replay;            /* 0 is the learner's own, and its inner learners' follow. */
    int64_t first, end;    /* The numbers of the files in use; end is one past the last. */
    int64_t before, after; /* A checksum that runs on from file to file, at those two places. */
    int64_t *filed;        /* For each stream, the first row that no file holds. */
} trop_filed_replay;

typedef struct {
    trop_filed_replay each[1 + TROP_MOST_INNER_LEARNERS];
} trop_replay_files;

/* Starts with no file in use, and with numbers that none in the run's folder has. */
trop_status trop_replay_files_init(trop_replay_files *files, trop_arena *arena, int streams,
                                   const char *run);

/* Writes the files that are due, and names all else that they lack in `checkpoint`. */
trop_status trop_replay_files_write(trop_replay_files *files, const trop_learner *learner,
                                    const char *run, trop_store *checkpoint);

/* Once that checkpoint is in place, removes the files that are not in use. */
void trop_replay_files_sweep(const trop_replay_files *files, const char *run);

/* Fills the rows and priorities of replays whose stores have been loaded from this checkpoint. */
trop_status trop_replay_files_read(trop_replay_files *files, trop_learner *learner, const char *run,
                                   const trop_safetensors *checkpoint);

#endif
