#include "data/rollout.h"

static int64_t floats_for(const trop_layout *layout, int64_t rows)
{
    return rows * (layout->observation.size + layout->action.size + 4);
}

static trop_samples divide_block(float *block, const trop_layout *layout, size_t rows)
{
    trop_samples s;
    s.observation = block;
    s.action = block + rows * layout->observation.size;
    s.log_prob = s.action + rows * layout->action.size;
    s.value = s.log_prob + rows;
    s.advantage = s.value + rows;
    s.target = s.advantage + rows;
    return s;
}

trop_status trop_rollout_init(trop_rollout *rollout, trop_store *store,
                              const trop_rollout_plan *plan, uint64_t seed)
{
    trop_arena *arena = &store->arena;
    const trop_layout *layout = &plan->layout;
    int most_steps = plan->streams * plan->steps, state_size = layout->state.size;
    int longest = state_size ? TROP_MIN(plan->sequence_length, plan->steps) : 1;
    int64_t rows = 2 * (int64_t)most_steps;
    /* Sequences that overlap deal a step twice at most. */
    int64_t whole = state_size ? rows : most_steps;
    int batch_size =
        (int)(plan->batch_size ? TROP_MAX(longest, TROP_MIN(plan->batch_size, whole)) : whole);
    float *all = TROP_NEW(arena, float, floats_for(layout, rows));
    float *minibatch = TROP_NEW(arena, float, floats_for(layout, batch_size));
    *rollout = (trop_rollout){.layout = *layout,
                              .streams = plan->streams,
                              .most_steps = most_steps,
                              .batch_size = batch_size,
                              .reward = TROP_NEW(arena, float, rows),
                              .kind = TROP_NEW(arena, uint8_t, rows),
                              .longest = longest,
                              .length = 1,
                              .stream_steps = TROP_NEW(arena, int32_t, plan->streams),
                              .order = TROP_NEW(arena, int32_t, most_steps)};
    if (state_size) {
        rollout->states = TROP_NEW(arena, float, rows *state_size);
        rollout->first_states = TROP_NEW(arena, float, (int64_t)batch_size *state_size);
        TROP_KEEP(store, "rollout.states", rollout->states, rows * state_size);
        TROP_KEEP(store, "rollout.length", &rollout->length, 1);
        TROP_KEEP(store, "rollout.sequences", &rollout->sequences, 1);
    }
    TROP_TRY(arena->status);
    rollout->all = divide_block(all, layout, rows);
    rollout->minibatch = divide_block(minibatch, layout, batch_size);
    TROP_KEEP(store, "rollout.rows", &rollout->rows, 1);
    TROP_KEEP(store, "rollout.samples", all, floats_for(layout, rows));
    TROP_KEEP(store, "rollout.order", rollout->order, most_steps);
    TROP_KEEP(store, "rollout.dealt", &rollout->dealt, 1);
    trop_store_random(store, "rollout.random", seed, &rollout->random);
    return arena->status;
}

int trop_rollout_take(trop_rollout *rollout, const trop_chunk *chunk)
{
    const trop_layout *layout = &chunk->layout;
    const trop_samples *all = &rollout->all;
    size_t i = 0;
    int steps = 0;
    for (int stream = 0; stream < chunk->streams; stream++) {
        int earlier_steps = steps;
        for (int time = 0; time < chunk->lengths[stream]; time++, i++) {
            const uint8_t *row = trop_chunk_row(chunk, time, stream);
            trop_column_read(&layout->observation, row,
                             all->observation + i * layout->observation.size);
            trop_column_read(&layout->action, row, all->action + i * layout->action.size);
            trop_column_read(&layout->log_prob, row, all->log_prob + i);
            rollout->reward[i] = trop_reward_of(layout, row);
            rollout->kind[i] = (uint8_t)trop_kind_of(layout, row);
            steps += rollout->kind[i] == TROP_ROW_STEP;
            if (rollout->states)
                trop_column_read(&layout->state, row, rollout->states + i * layout->state.size);
        }
        rollout->stream_steps[stream] = steps - earlier_steps;
    }
    rollout->rows = (int32_t)i;
    return steps;
}

enum { COLUMNS = 6 };

typedef struct {
    float *data;
    size_t size;
} column;

typedef struct {
    column at[COLUMNS];
} column_list;

static column_list columns_of(const trop_samples *s, const trop_layout *layout)
{
    return (column_list){{{s->observation, layout->observation.size},
                          {s->action, layout->action.size},
                          {s->log_prob, 1},
                          {s->value, 1},
                          {s->advantage, 1},
                          {s->target, 1}}};
}

static void move_rows(column c, size_t to, size_t from, size_t count)
{
    memmove(c.data + to * c.size, c.data + from * c.size, sizeof(float) * count * c.size);
}

/* No sequence joins two streams. A stream's last overlaps the one before, rather than be short. */
static void cut_sequences(trop_rollout *r)
{
    r->length = r->longest;
    for (int stream = 0; stream < r->streams; stream++)
        if (r->stream_steps[stream])
            r->length = TROP_MIN(r->length, r->stream_steps[stream]);
    r->sequences = 0;
    for (int stream = 0, first = 0; stream < r->streams; first += r->stream_steps[stream++])
        for (int at = 0; at < r->stream_steps[stream]; at += r->length)
            r->order[r->sequences++] = first + TROP_MIN(at, r->stream_steps[stream] - r->length);
}

void trop_rollout_keep_steps(trop_rollout *rollout)
{
    const column_list columns = columns_of(&rollout->all, &rollout->layout);
    int kept = 0;
    for (int first = 0, end = 0; first < rollout->rows; first = ++end) {
        while (end < rollout->rows && rollout->kind[end] == TROP_ROW_STEP)
            end++;
        for (int c = 0; c < COLUMNS; c++)
            move_rows(columns.at[c], kept, first, end - first);
        if (rollout->states)
            move_rows((column){rollout->states, rollout->layout.state.size}, kept, first,
                      end - first);
        kept += end - first;
    }
    rollout->rows = kept;
    rollout->dealt = 0;
    cut_sequences(rollout);
}

/* Without memory the checkpoint has only the number of rows. */
static int sequence_count(const trop_rollout *rollout)
{
    return rollout->states ? rollout->sequences : rollout->rows;
}

bool trop_rollout_can_deal(const trop_rollout *rollout)
{
    int count = sequence_count(rollout), length = rollout->length;
    bool can = rollout->dealt < count && count <= rollout->rows &&
               rollout->rows <= rollout->most_steps && length >= 1 && length <= rollout->longest;
    for (int i = 0; can && i < count; i++)
        can = rollout->order[i] <= rollout->rows - length;
    return can;
}

int trop_rollout_minibatches(const trop_rollout *rollout)
{
    int size = rollout->batch_size / rollout->length;
    return (sequence_count(rollout) + size - 1) / size;
}

/* Fisher and Yates's shuffle, carried as far as a minibatch needs. */
static void shuffle(int32_t *order, int count, int among, trop_random *stream)
{
    trop_random random = *stream;
    for (int i = 0; i < count; i++) {
        int other = i + (int)trop_random_below(&random, among - i);
        int32_t chosen = order[other];
        order[other] = order[i];
        order[i] = chosen;
    }
    *stream = random;
}

TROP_INLINE void gather_rows(float *to, const float *from, const size_t size, const int32_t *rows,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + rows[i] * size, sizeof(float) * size);
}

/* A column at a time, as a short loop has many rows on their way from the cache at once. A copy of
 * a known size takes an instruction or two. */
static void gather(float *to, const float *from, size_t size, const int32_t *rows, size_t count)
{
    if (size == 1)
        gather_rows(to, from, 1, rows, count);
    else if (size == 2)
        gather_rows(to, from, 2, rows, count);
    else if (size == 3)
        gather_rows(to, from, 3, rows, count);
    else if (size == 4)
        gather_rows(to, from, 4, rows, count);
    else
        gather_rows(to, from, size, rows, count);
}

int trop_rollout_next_minibatch(trop_rollout *rollout)
{
    const trop_layout *layout = &rollout->layout;
    int length = rollout->length, size = rollout->batch_size / length;
    int total = sequence_count(rollout);
    int first = rollout->dealt, count = TROP_MIN(size, total - first);
    int32_t *rows = rollout->order + first;
    if (size < total)
        shuffle(rows, count, total - first, &rollout->random);
    trop_samples *minibatch = &rollout->minibatch;
    *minibatch = divide_block(minibatch->observation, layout, (size_t)count * length);
    const column_list to = columns_of(minibatch, layout), from = columns_of(&rollout->all, layout);
    for (int c = 0; c < COLUMNS; c++) {
        size_t width = to.at[c].size;
        for (size_t time = 0; time < (size_t)length; time++)
            gather(to.at[c].data + time * count * width, from.at[c].data + time * width, width,
                   rows, count);
    }
    if (rollout->states)
        gather(rollout->first_states, rollout->states, layout->state.size, rows, count);
    rollout->dealt = (first + count) % total;
    return count * length;
}
