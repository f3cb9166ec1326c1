#include "data/episode_index.h"

/* The numbers of the rows that end one stream's episodes, in a ring. */
struct trop_episode_ends {
    int64_t *numbers;
    int64_t count, room;
    int64_t scanned; /* Earlier rows have been looked at. */
};

trop_status trop_episode_index_init(trop_episode_index *index, trop_arena *arena,
                                    const trop_replay *replay)
{
    int streams = replay->plan.streams;
    int64_t room = replay->ring / 2 + 1; /* A step lies between any two. */
    *index = (trop_episode_index){replay, TROP_NEW(arena, struct trop_episode_ends, streams)};
    int64_t *numbers = TROP_NEW(arena, int64_t, streams * room);
    TROP_TRY(arena->status);
    for (int stream = 0; stream < streams; stream++)
        index->streams[stream] = (struct trop_episode_ends){numbers + stream * room, .room = room};
    return TROP_OK;
}

trop_episode_rows trop_episode_of(trop_episode_index *index, trop_row_id id)
{
    const trop_replay *replay = index->replay;
    struct trop_episode_ends *ends = &index->streams[id.stream];
    int64_t newest = replay->written[id.stream] - 1;
    trop_episode_rows rows = {TROP_MAX(0, newest + 1 - replay->ring), newest};

    /* The newest row may still become a step. */
    for (ends->scanned = TROP_MAX(ends->scanned, rows.first); ends->scanned < newest;
         ends->scanned++) {
        const uint8_t *row = trop_replay_row(replay, (trop_row_id){id.stream, ends->scanned});
        if (trop_kind_of(&replay->layout, row) != TROP_ROW_STEP)
            ends->numbers[ends->count++ % ends->room] = ends->scanned;
    }

    for (int64_t low = TROP_MAX(0, ends->count - ends->room), high = ends->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        int64_t end = ends->numbers[middle < ends->room ? middle : middle % ends->room];
        if (end > id.number) {
            rows.last = end;
            high = middle;
        } else {
            rows.first = TROP_MAX(rows.first, end + 1);
            low = middle + 1;
        }
    }
    return rows;
}
