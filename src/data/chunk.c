#include "data/chunk.h"

trop_status trop_chunk_init(trop_chunk *chunk, trop_store *store, trop_layout layout, int streams,
                            int steps)
{
    /* At worst every step ends an episode. */
    *chunk = (trop_chunk){.layout = layout, .streams = streams, .capacity = 2 * steps};
    int64_t bytes = (int64_t)chunk->capacity * streams * (int64_t)layout.row_bytes;
    chunk->lengths = TROP_NEW(&store->arena, int32_t, streams);
    chunk->rows = TROP_NEW(&store->arena, uint8_t, bytes);
    TROP_KEEP(store, "chunk.lengths", chunk->lengths, streams);
    TROP_KEEP(store, "chunk.rows", chunk->rows, bytes);
    return store->arena.status;
}

void trop_chunk_add(trop_chunk *chunk, int stream, const trop_step *step)
{
    const trop_layout *layout = &chunk->layout;
    int time = chunk->lengths[stream];
    if (time &&
        trop_continues_row(layout, trop_chunk_row(chunk, time - 1, stream), step->observation))
        time--;
    uint8_t *row = trop_chunk_row(chunk, time, stream);
    trop_column_write(&layout->observation, row, step->observation);
    trop_column_write(&layout->action, row, step->action);
    memcpy(row + layout->reward.offset, &step->reward, sizeof(float));
    if (layout->log_prob.size)
        memcpy(row + layout->log_prob.offset, &step->log_prob, sizeof(float));
    row[layout->kind.offset] = TROP_ROW_STEP;

    uint8_t *next = trop_chunk_row(chunk, time + 1, stream);
    trop_column_write(&layout->observation, next, step->next_observation);
    next[layout->kind.offset] = (uint8_t)step->next_kind;
    if (layout->state.size) {
        trop_column_write(&layout->state, row, step->state);
        trop_column_write(&layout->state, next, step->next_state);
    }
    chunk->lengths[stream] = time + 2;
}

void trop_chunk_clear(trop_chunk *chunk)
{
    memset(chunk->lengths, 0, sizeof(int32_t) * chunk->streams);
}

bool trop_chunk_is_sound(const trop_chunk *chunk, int most_steps)
{
    for (int stream = 0; stream < chunk->streams; stream++) {
        int length = chunk->lengths[stream], steps = 0;
        bool follows_step = false;
        if (length > chunk->capacity)
            return false;
        for (int time = 0; time < length; time++) {
            trop_row_kind kind = trop_kind_of(&chunk->layout, trop_chunk_row(chunk, time, stream));
            if (!trop_row_may_stand(kind, follows_step, time + 1 == length))
                return false;
            follows_step = kind == TROP_ROW_STEP;
            steps += follows_step;
        }
        if (steps > most_steps)
            return false;
    }
    return true;
}
