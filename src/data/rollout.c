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

/* No sequence joins two streams. A stream's last one overlaps the one before, rather than be short.
 */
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

static void copy_state(const trop_rollout *r, float *to, size_t i, size_t j)
{
    const trop_column *state = &r->layout.state;
    memcpy(to + i * state->size, r->states + j * state->size, state->bytes);
}

void trop_rollout_keep_steps(trop_rollout *rollout)
{
    int kept = 0;
    for (int i = 0; i < rollout->rows; i++) {
        if (rollout->kind[i] != TROP_ROW_STEP)
            continue;
        if (kept < i)
            copy_sample(&rollout->layout, &rollout->all, kept, &rollout->all, i);
        if (kept < i && rollout->states)
            copy_state(rollout, rollout->states, kept, i);
        kept++;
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

int trop_rollout_minibatches(const trop_rollout *rollout)
{
    int size = rollout->batch_size / rollout->length;
    return (sequence_count(rollout) + size - 1) / size;
}

/* Fisher and Yates's shuffle, carried as far as each minibatch needs. */
int trop_rollout_next_minibatch(trop_rollout *rollout)
{
    const trop_layout layout = rollout->layout;
    int length = rollout->length, size = rollout->batch_size / length;
    int total = sequence_count(rollout);
    int first = rollout->dealt, count = TROP_MIN(size, total - first);
    int32_t *order = rollout->order;
    for (int i = first; i < first + count && size < total; i++) {
        int other = i + (int)trop_random_below(&rollout->random, total - i);
        int32_t chosen = order[other];
        order[other] = order[i];
        order[i] = chosen;
    }
    const trop_samples all = rollout->all;
    const trop_samples minibatch =
        divide_block(rollout->minibatch.observation, &layout, (size_t)count * length);
    for (int time = 0; time < length; time++)
        for (int i = 0; i < count; i++)
            copy_sample(&layout, &minibatch, time * count + i, &all, order[first + i] + time);
    for (int i = 0; rollout->states && i < count; i++)
        copy_state(rollout, rollout->first_states, i, order[first + i]);
    rollout->minibatch = minibatch;
    rollout->dealt = (first + count) % total;
    return count * length;
}
