#include "data/unrolls.h"

#include "data/windows.h"

trop_status trop_unrolls_init(trop_unrolls *unrolls, trop_store *store, trop_replay *replay,
                              int count)
{
    const trop_layout *layout = &replay->layout;
    trop_unrolls u = {.replay = replay,
                      .count = count,
                      .rows = replay->plan.length + 1,
                      .dealt = TROP_NEW(&store->arena, int64_t, replay->plan.streams)};
    size_t rows = (size_t)u.rows * count, percepts = rows * trop_percept_size(layout->percept);
    size_t states = (size_t)count * layout->state.size;
    u.floats = percepts + states + rows * (layout->action.size + 5);
    u.percepts = TROP_NEW(&store->arena, float, u.floats);
    TROP_TRY(store->arena.status);
    u.state = u.percepts + percepts;
    u.action = u.state + states;
    u.log_prob = u.action + rows * layout->action.size;
    u.reward = u.log_prob + rows;
    u.discount = u.reward + rows;
    u.is_step = u.discount + rows;
    u.weight = u.is_step + rows;
    *unrolls = u;
    TROP_KEEP(store, "unrolls.dealt", unrolls->dealt, replay->plan.streams);
    TROP_KEEP(store, "unrolls.turn", &unrolls->turn, 1);
    return store->arena.status;
}

static int64_t first_queued(const trop_unrolls *u, int stream)
{
    return TROP_MAX(u->dealt[stream], trop_replay_oldest(u->replay, stream));
}

static int64_t queued_in(const trop_unrolls *u, int stream)
{
    return TROP_MAX(0, u->replay->written[stream] - 1 - first_queued(u, stream)) / (u->rows - 1);
}

int64_t trop_unrolls_queued(const trop_unrolls *unrolls)
{
    int64_t total = 0;
    for (int stream = 0; stream < unrolls->replay->plan.streams; stream++)
        total += queued_in(unrolls, stream);
    return total;
}

static trop_row_id take_queued(trop_unrolls *u)
{
    for (;;) {
        int stream = u->turn;
        u->turn = (stream + 1) % u->replay->plan.streams;
        if (!queued_in(u, stream))
            continue;
        trop_row_id id = {stream, first_queued(u, stream)};
        u->dealt[stream] = id.number + u->rows - 1;
        return id;
    }
}

static trop_row_id draw_older(const trop_unrolls *u)
{
    trop_replay *replay = u->replay;
    for (;;) {
        int stream = (int)trop_random_below(&replay->random, replay->plan.streams);
        int64_t oldest = trop_replay_oldest(replay, stream);
        int64_t starts = replay->written[stream] - u->rows + 1 - oldest;
        if (starts > 0)
            return (trop_row_id){stream,
                                 oldest + (int64_t)trop_random_below(&replay->random, starts)};
    }
}

/* Returns how many there are. */
static int read_steps(trop_unrolls *u, trop_row_id id, size_t unroll)
{
    const trop_layout *layout = &u->replay->layout;
    const uint8_t *row = trop_replay_row(u->replay, id), *next;
    int steps = 0;
    for (size_t time = 0; time + 1 < (size_t)u->rows; time++, row = next) {
        size_t i = time * u->count + unroll;
        id.number++;
        next = trop_replay_row(u->replay, id);
        if (trop_kind_of(layout, row) != TROP_ROW_STEP)
            continue;
        steps++;
        u->is_step[i] = 1;
        trop_column_read(&layout->action, row, u->action + i * layout->action.size);
        trop_column_read(&layout->log_prob, row, u->log_prob + i);
        u->reward[i] = trop_reward_of(layout, row);
        u->discount[i] =
            trop_kind_of(layout, next) == TROP_ROW_TERMINATED ? 0 : (float)u->replay->plan.gamma;
    }
    return steps;
}

void trop_unrolls_deal(trop_unrolls *unrolls, int fresh)
{
    trop_unrolls *u = unrolls;
    trop_sequences into = {u->count, u->rows, u->percepts, u->state};
    int rows = u->rows * u->count, steps = 0;
    memset(u->action, 0, sizeof(float) * (u->weight - u->action));
    for (int i = 0; i < u->count; i++) {
        trop_row_id id = i < fresh ? take_queued(u) : draw_older(u);
        trop_read_sequence(u->replay, id, &into, i);
        steps += read_steps(u, id, i);
    }
    for (int i = 0; i < rows; i++)
        u->weight[i] = u->is_step[i] * (float)rows / (float)steps;
}
