/* One format for experience, in chunks and in replay alike.
 *
 * A stream is what one copy of an environment did, as rows. A row holds an observation, the action
 * taken on it and the reward for that; the next row holds where it led. So each observation is
 * stored once, and an episode's last one has a row of its own, whose kind says how the episode
 * ended: a time limit is never taken for a terminal state. */
#ifndef TROP_DATA_LAYOUT_H
#define TROP_DATA_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/dtype.h"
#include "nn/percept.h"

/* Only a step is a sample: the other kinds have an observation and nothing else. */
typedef enum {
    TROP_ROW_STEP = 0,
    TROP_ROW_TERMINATED = 1,
    TROP_ROW_TRUNCATED = 2,
    TROP_ROW_OPEN = 3 /* The stream's newest observation, whose action is still to come. */
} trop_row_kind;

/* A stream is episodes: one step or more, and then a row that ends them, or is open and last. */
static inline bool trop_row_may_stand(trop_row_kind kind, bool follows_step, bool is_last)
{
    if (kind == TROP_ROW_STEP)
        return !is_last;
    return follows_step && (kind < TROP_ROW_OPEN || (kind == TROP_ROW_OPEN && is_last));
}

typedef struct {
    const char *name;
    trop_dtype dtype;
    int size; /* 0 if the rows lack this column. */
    size_t offset, bytes;
} trop_column;

/* Columns are packed without padding, so rows are read and written as bytes. */
typedef struct {
    trop_column observation; /* The percept's newest frame; in a rollout, the whole percept. */
    trop_column action, reward;
    trop_column log_prob; /* Of the action, under the policy that took it. */
    trop_column state;    /* Of a recurrent policy, before it saw this observation. */
    trop_column kind;
    size_t row_bytes;
    trop_percept_shape percept;
} trop_layout;

typedef enum {
    TROP_FOR_REPLAY,
    TROP_FOR_UNROLLS, /* These rows also have log-probabilities, */
    TROP_FOR_ROLLOUT  /* and these whole percepts too, as no older rows are kept. */
} trop_row_use;

trop_layout trop_layout_for(trop_percept_shape percept, int action_size, int state_size,
                            trop_row_use use);

/* Most columns are a few floats, for which a call to memcpy costs more than the copy. */
static inline void trop_copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes == 4) {
        memcpy(to, from, 4);
    } else if (bytes >= 8 && bytes <= 16) {
        memcpy(to, from, 8);
        memcpy((char *)to + bytes - 8, (const char *)from + bytes - 8, 8);
    } else if (bytes) {
        memcpy(to, from, bytes);
    }
}

static inline void trop_column_read(const trop_column *column, const uint8_t *row, void *to)
{
    trop_copy_bytes(to, row + column->offset, column->bytes);
}

static inline void trop_column_write(const trop_column *column, uint8_t *row, const void *from)
{
    trop_copy_bytes(row + column->offset, from, column->bytes);
}

static inline trop_row_kind trop_kind_of(const trop_layout *layout, const uint8_t *row)
{
    return (trop_row_kind)row[layout->kind.offset];
}

static inline float trop_reward_of(const trop_layout *layout, const uint8_t *row)
{
    float reward;
    memcpy(&reward, row + layout->reward.offset, sizeof reward);
    return reward;
}

/* Whether a step from this observation should overwrite a stream's last row, as it does when that
 * is open and shows the same. If it shows something else the environment was restarted in between,
 * and the row becomes the end of a truncated episode. */
bool trop_continues_row(const trop_layout *layout, uint8_t *last_row, const void *observation);

#endif
