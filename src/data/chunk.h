/* What an actor hands to a learner: the latest rows of several streams, time-major. Streams differ
 * in length, as each episode that ends adds a row. Every step's next row is in the same chunk. */
#ifndef TROP_DATA_CHUNK_H
#define TROP_DATA_CHUNK_H

#include "data/layout.h"
#include "grad/store.h"

typedef struct {
    trop_layout layout;
    int streams;
    int capacity; /* Rows for each stream. */
    int32_t *lengths;
    uint8_t *rows;

    /* From one of many actors. */
    int first_stream;    /* Among the learner's. */
    bool follows_gap;    /* The actor is new, or its last chunk was lost. */
    const float *errors; /* NULL, or each step's TD error, laid out as the rows. */
} trop_chunk;

typedef struct {
    const float *observation, *action;
    float log_prob, reward;
    const float *next_observation;
    trop_row_kind next_kind;
    const float *state, *next_state; /* If the rows have them. */
} trop_step;

/* With room for this many steps in each stream. */
trop_status trop_chunk_init(trop_chunk *chunk, trop_store *store, trop_layout layout, int streams,
                            int steps);

void trop_chunk_add(trop_chunk *chunk, int stream, const trop_step *step);
void trop_chunk_clear(trop_chunk *chunk);

/* For one that came from a file or a message: whether adding at most so many steps to each stream
 * could have made it. */
bool trop_chunk_is_sound(const trop_chunk *chunk, int most_steps);

static inline uint8_t *trop_chunk_row(const trop_chunk *chunk, int time, int stream)
{
    return chunk->rows + ((size_t)time * chunk->streams + stream) * chunk->layout.row_bytes;
}

#endif
