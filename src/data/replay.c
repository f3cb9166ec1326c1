#include "data/replay.h"

#include <unistd.h>

#define GIB 0x1p30

static trop_status check_fits(const trop_replay *replay)
{
    size_t row_bytes = replay->layout.row_bytes + replay->plan.is_prioritised * sizeof(double[2]);
    double bytes = (double)replay->ring * replay->plan.streams * (double)row_bytes;
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes <= memory)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "a replay of %lld steps takes %.1f GiB, but this machine has %.1f GiB; lower "
                     "buffer_size",
                     (long long)replay->plan.capacity, bytes / GIB, memory / GIB);
}

trop_status trop_replay_init(trop_replay *replay, trop_layout layout, const trop_replay_plan *plan,
                             uint64_t seed)
{
    int reach = TROP_MAX(layout.percept.frames - 1, layout.percept.action_size > 0) + plan->burn_in;
    int64_t held = (plan->capacity + plan->streams - 1) / plan->streams;
    /* One row more than the steps asked for holds the last observation. */
    int64_t ring = reach + held + 1;
    *replay = (trop_replay){.plan = *plan,
                            .layout = layout,
                            .ring = ring,
                            .reach = reach,
                            .stride = TROP_MAX(1, plan->length / 2),
                            .highest_priority = 1};
    if (held < plan->length)
        return trop_fail(TROP_BAD_INPUT,
                         "the replay holds %lld steps of each environment, but a window trains on "
                         "%d; raise buffer_size or lower sequence_length",
                         (long long)held, plan->length);
    TROP_TRY(check_fits(replay));
    trop_store *store = &replay->store;
    int64_t slots = ring * plan->streams, bytes = slots * (int64_t)layout.row_bytes;
    replay->written = TROP_NEW(&store->arena, int64_t, plan->streams);
    replay->rows = TROP_NEW(&store->arena, uint8_t, bytes);
    TROP_KEEP(store, "replay.written", replay->written, plan->streams);
    TROP_KEEP(store, "replay.steps", &replay->steps, 1);
    trop_store_random(store, "replay.random", seed, &replay->random);
    if (plan->is_prioritised) {
        replay->priorities = (trop_sum_tree){slots, TROP_NEW(&store->arena, double, 2 * slots)};
        TROP_KEEP(store, "replay.highest_priority", &replay->highest_priority, 1);
    }
    return store->arena.status;
}

void trop_replay_free(trop_replay *replay)
{
    trop_store_free(&replay->store);
}

trop_status trop_transitions_init(trop_transitions *transitions, trop_arena *arena,
                                  const trop_layout *layout, int count)
{
    size_t rows = count, observations = rows * trop_percept_size(layout->percept);
    trop_transitions t = {.count = count, .ids = TROP_NEW(arena, trop_row_id, count)};
    t.floats = 2 * observations + rows * (layout->action.size + 3);
    t.observation = TROP_NEW(arena, float, t.floats);
    TROP_TRY(arena->status);
    t.next_observation = t.observation + observations;
    t.action = t.next_observation + observations;
    t.reward = t.action + rows * layout->action.size;
    t.discount = t.reward + rows;
    t.weight = t.discount + rows;
    *transitions = t;
    return TROP_OK;
}

trop_transitions trop_transitions_part(const trop_transitions *all, const trop_layout *layout,
                                       int first, int count)
{
    size_t percepts = (size_t)first * trop_percept_size(layout->percept);
    return (trop_transitions){.count = count,
                              .observation = all->observation + percepts,
                              .next_observation = all->next_observation + percepts,
                              .action = all->action + (size_t)first * layout->action.size,
                              .reward = all->reward + first,
                              .discount = all->discount + first,
                              .weight = all->weight + first,
                              .ids = all->ids + first};
}

static int64_t slot_of(const trop_replay *replay, int stream, int64_t number)
{
    return stream * replay->ring + (number < replay->ring ? number : number % replay->ring);
}

static uint8_t *row_at(const trop_replay *replay, int stream, int64_t number)
{
    return replay->rows + slot_of(replay, stream, number) * replay->layout.row_bytes;
}

uint8_t *trop_replay_row(const trop_replay *replay, trop_row_id id)
{
    return row_at(replay, id.stream, id.number);
}

static void set_priority(trop_replay *replay, int stream, int64_t number, double priority)
{
    trop_sum_tree_set(&replay->priorities, slot_of(replay, stream, number), priority);
}

static void prioritise_new_row(trop_replay *replay, int stream, int64_t number, bool is_step)
{
    int64_t first = number - number % replay->stride, oldest = trop_replay_oldest(replay, stream);
    if (replay->reach && oldest > 0)
        set_priority(replay, stream, oldest - 1, 0);
    if (!is_step || first != number)
        set_priority(replay, stream, number, 0);
    if (is_step)
        set_priority(replay, stream, first, replay->highest_priority);
}

static void add_row(trop_replay *replay, int stream, const uint8_t *from, bool replaces_last)
{
    const trop_layout *layout = &replay->layout;
    replay->written[stream] += !replaces_last;
    int64_t number = replay->written[stream] - 1;
    uint8_t *row = row_at(replay, stream, number);
    bool is_step = trop_kind_of(layout, from) == TROP_ROW_STEP;
    bool was_step = number >= replay->ring && trop_kind_of(layout, row) == TROP_ROW_STEP;
    replay->steps += is_step - was_step;
    memcpy(row, from, layout->row_bytes);
    if (replay->plan.is_prioritised)
        prioritise_new_row(replay, stream, number, is_step);
}

/* Whether a chunk's first row takes the place of a stream's last. */
static bool continues(trop_replay *replay, int stream, const trop_chunk *chunk, const uint8_t *row)
{
    const trop_layout *layout = &replay->layout;
    if (!replay->written[stream])
        return false;
    uint8_t *last = row_at(replay, stream, replay->written[stream] - 1);
    if (chunk->follows_gap && trop_kind_of(layout, last) == TROP_ROW_OPEN)
        last[layout->kind.offset] = TROP_ROW_TRUNCATED;
    return trop_continues_row(layout, last, row + layout->observation.offset);
}

void trop_replay_add(trop_replay *replay, const trop_chunk *chunk)
{
    for (int i = 0; i < chunk->streams; i++) {
        int stream = chunk->first_stream + i;
        for (int time = 0; time < chunk->lengths[i]; time++) {
            const uint8_t *row = trop_chunk_row(chunk, time, i);
            add_row(replay, stream, row, time == 0 && continues(replay, stream, chunk, row));
        }
    }
}

static void recall_past(const trop_replay *replay, trop_row_id id, float *percept)
{
    const trop_layout *layout = &replay->layout;
    trop_percept_shape shape = layout->percept;
    size_t size = shape.frame_size;
    memset(percept + size, 0, sizeof(float) * (trop_percept_size(shape) - size));
    for (int age = 1; age <= id.number && age < TROP_MAX(shape.frames, 2); age++) {
        const uint8_t *row = row_at(replay, id.stream, id.number - age);
        if (trop_kind_of(layout, row) != TROP_ROW_STEP)
            return;
        if (age == 1)
            trop_percept_set_action(shape, percept, row + layout->action.offset);
        if (age < shape.frames)
            trop_column_read(&layout->observation, row, percept + age * size);
    }
}

inline void trop_replay_percept(const trop_replay *replay, trop_row_id id, float *percept)
{
    trop_column_read(&replay->layout.observation, trop_replay_row(replay, id), percept);
    if (replay->reach)
        recall_past(replay, id, percept);
}

/* A stream's newest row is never a step, so no return runs past it into the oldest. */
inline int trop_replay_follow(const trop_replay *replay, trop_row_id id, trop_transitions *out,
                              size_t i)
{
    const trop_layout *layout = &replay->layout;
    const uint8_t *row = trop_replay_row(replay, id);
    trop_column_read(&layout->action, row, out->action + i * layout->action.size);
    double reward = 0, discount = 1;
    int m = 0;
    while (m < replay->plan.n_steps && trop_kind_of(layout, row) == TROP_ROW_STEP) {
        reward += discount * trop_reward_of(layout, row);
        discount *= replay->plan.gamma;
        row = row_at(replay, id.stream, id.number + ++m);
    }
    out->reward[i] = (float)reward;
    out->discount[i] = trop_kind_of(layout, row) == TROP_ROW_TERMINATED ? 0 : (float)discount;
    return m;
}

void trop_replay_gather(const trop_replay *replay, trop_transitions *out)
{
    size_t size = trop_percept_size(replay->layout.percept);
    for (size_t i = 0; i < (size_t)out->count; i++) {
        trop_row_id id = out->ids[i];
        trop_replay_percept(replay, id, out->observation + i * size);
        id.number += trop_replay_follow(replay, id, out, i);
        trop_replay_percept(replay, id, out->next_observation + i * size);
    }
}

bool trop_replay_next_action(const trop_replay *replay, trop_row_id id, float *action)
{
    const trop_layout *layout = &replay->layout;
    for (int m = 1; m <= replay->plan.n_steps; m++)
        if (trop_kind_of(layout, row_at(replay, id.stream, id.number + m)) != TROP_ROW_STEP)
            return false;
    trop_column_read(&layout->action, row_at(replay, id.stream, id.number + replay->plan.n_steps),
                     action);
    return true;
}

static void draw_uniformly(trop_replay *replay, int count, trop_row_id *ids)
{
    int streams = replay->plan.streams;
    int64_t longest = 0;
    for (int stream = 0; stream < streams; stream++)
        longest = TROP_MAX(longest, TROP_MIN(replay->written[stream], replay->ring));
    for (int i = 0; i < count;) {
        int stream = streams > 1 ? (int)trop_random_below(&replay->random, streams) : 0;
        int64_t age = (int64_t)trop_random_below(&replay->random, longest);
        int64_t number = replay->written[stream] - 1 - age;
        if (number < 0 ||
            trop_kind_of(&replay->layout, row_at(replay, stream, number)) != TROP_ROW_STEP)
            continue;
        if (replay->stride > 1)
            number -= number % replay->stride;
        if (number >= trop_replay_oldest(replay, stream))
            ids[i++] = (trop_row_id){stream, number};
    }
}

/* Schaul et al., arXiv:1511.05952: one draw from each equal slice of the total. */
static void draw_by_priority(trop_replay *replay, int count, double beta, trop_row_id *ids,
                             float *weights)
{
    const trop_sum_tree *tree = &replay->priorities;
    double slice = trop_sum_tree_total(tree) / count, least = INFINITY;
    for (int i = 0; i < count; i++) {
        int64_t slot =
            trop_sum_tree_find(tree, slice * trop_random_uniform(&replay->random, i, i + 1));
        int stream = (int)(slot / replay->ring);
        int64_t newest = replay->written[stream] - 1;
        ids[i] = (trop_row_id){stream, newest - (newest - slot % replay->ring) % replay->ring};
        weights[i] = (float)trop_sum_tree_get(tree, slot);
        least = fmin(least, weights[i]);
    }
    /* (N P)^-beta over the batch's largest, in which N and the total cancel. */
    for (int i = 0; i < count; i++)
        weights[i] = powf((float)least / weights[i], (float)beta);
}

void trop_replay_draw(trop_replay *replay, int count, double beta, trop_row_id *ids, float *weights)
{
    if (replay->plan.is_prioritised)
        draw_by_priority(replay, count, beta, ids, weights);
    else
        draw_uniformly(replay, count, ids);
}

void trop_replay_sample(trop_replay *replay, trop_transitions *out, double beta)
{
    trop_replay_draw(replay, out->count, beta, out->ids, out->weight);
    trop_replay_gather(replay, out);
}

void trop_replay_prioritise(trop_replay *replay, trop_row_id id, double error)
{
    if (id.number < trop_replay_oldest(replay, id.stream) || !isfinite(error))
        return;
    double priority = pow(fabs(error) + replay->plan.epsilon, replay->plan.alpha);
    replay->highest_priority = fmax(replay->highest_priority, priority);
    set_priority(replay, id.stream, id.number, priority);
}

void trop_replay_rate(trop_replay *replay, const trop_chunk *chunk, const float *errors, double eta)
{
    int span = TROP_MAX(1, replay->plan.length);
    for (int i = 0; i < chunk->streams; i++) {
        int stream = chunk->first_stream + i, length = chunk->lengths[i];
        int64_t first = replay->written[stream] - length;
        for (int start = -(int)(first % replay->stride); start < length; start += replay->stride) {
            trop_pooled_error pooled = {0};
            for (int time = TROP_MAX(0, start); time < TROP_MIN(length, start + span); time++)
                if (trop_kind_of(&chunk->layout, trop_chunk_row(chunk, time, i)) == TROP_ROW_STEP)
                    trop_pool_error(&pooled, errors[time * chunk->streams + i]);
            if (pooled.count)
                trop_replay_prioritise(replay, (trop_row_id){stream, first + start},
                                       trop_error_of(&pooled, eta));
        }
    }
}
