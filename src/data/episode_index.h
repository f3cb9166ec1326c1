/* Finds the episode of a replay's row without walking through it. All that it holds follows from
 * the rows, so it is not saved. */
#ifndef TROP_DATA_EPISODE_INDEX_H
#define TROP_DATA_EPISODE_INDEX_H

#include "data/replay.h"

typedef struct {
    const trop_replay *replay;
    struct trop_episode_ends *streams;
} trop_episode_index;

/* The rows of an episode that the replay still holds. `last` has its last observation so far. */
typedef struct {
    int64_t first, last;
} trop_episode_rows;

trop_status trop_episode_index_init(trop_episode_index *index, trop_arena *arena,
                                    const trop_replay *replay);

/* The row must be a step that the replay holds. */
trop_episode_rows trop_episode_of(trop_episode_index *index, trop_row_id id);

#endif
