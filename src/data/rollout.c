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

trop_status trop_rollout_init(trop_rollout *rollout, trop_store *store, const trop_layout *layout,
                              int most_steps, int batch_size, uint64_t seed)
{
    trop_arena *arena = &store->arena;
    int64_t rows = 2 * (int64_t)most_steps;
    float *all = TROP_NEW(arena, float, floats_for(layout, rows));
    float *minibatch = TROP_NEW(arena, float, floats_for(layout, batch_size));
    *rollout = (trop_rollout){.layout = *layout,
                              .reward = TROP_NEW(arena, float, rows),
                              .kind = TROP_NEW(arena, uint8_t, rows),
                              .order = TROP_NEW(arena, int32_t, most_steps)};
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
        for (int time = 0; time < chunk->lengths[stream]; time++, i++) {
            const uint8_t *row = trop_chunk_row(chunk, time, stream);
            trop_column_read(&layout->observation, row,
                             all->observation + i * layout->observation.size);
            trop_column_read(&layout->action, row, all->action + i * layout->action.size);
            trop_column_read(&layout->log_prob, row, all->log_prob + i);
            rollout->reward[i] = trop_reward_of(layout, row);
            rollout->kind[i] = (uint8_t)trop_kind_of(layout, row);
            steps += rollout->kind[i] == TROP_ROW_STEP;
        }
    }
    rollout->rows = (int32_t)i;
    return steps;
}

TROP_INLINE void copy_sample(const trop_layout *layout, const trop_samples *to, size_t i,
                             const trop_samples *from, size_t j)
{
    size_t size = layout->observation.size, actions = layout->action.size;
    trop_copy_bytes(to->observation + i * size, from->observation + j * size, sizeof(float) * size);
    trop_copy_bytes(to->action + i * actions, from->action + j * actions, sizeof(float) * actions);
    to->log_prob[i] = from->log_prob[j];
    to->value[i] = from->value[j];
    to->advantage[i] = from->advantage[j];
    to->target[i] = from->target[j];
}

void trop_rollout_keep_steps(trop_rollout *rollout)
{
    int kept = 0;
    for (int i = 0; i < rollout->rows; i++) {
        if (rollout->kind[i] != TROP_ROW_STEP)
            continue;
        if (kept < i)
            copy_sample(&rollout->layout, &rollout->all, kept, &rollout->all, i);
        rollout->order[kept] = kept;
        kept++;
    }
    rollout->rows = kept;
    rollout->dealt = 0;
}

/* Fisher and Yates's shuffle, carried as far as each minibatch needs. */
int trop_rollout_next_minibatch(trop_rollout *rollout, int size)
{
    const trop_layout layout = rollout->layout;
    int first = rollout->dealt, count = TROP_MIN(size, rollout->rows - first);
    int32_t *order = rollout->order;
    for (int i = first; i < first + count && size < rollout->rows; i++) {
        int other = i + (int)trop_random_below(&rollout->random, rollout->rows - i);
        int32_t chosen = order[other];
        order[other] = order[i];
        order[i] = chosen;
    }
    const trop_samples all = rollout->all;
    const trop_samples minibatch = divide_block(rollout->minibatch.observation, &layout, count);
    for (int i = 0; i < count; i++)
        copy_sample(&layout, &minibatch, i, &all, order[first + i]);
    rollout->minibatch = minibatch;
    rollout->dealt = (first + count) % rollout->rows;
    return count;
}
