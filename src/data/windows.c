#include "data/windows.h"

trop_status trop_windows_init(trop_windows *windows, trop_arena *arena, const trop_replay *replay,
                              int count)
{
    const trop_replay_plan *plan = &replay->plan;
    trop_windows w = {.count = count,
                      .steps = plan->burn_in + plan->length + plan->n_steps,
                      .ids = TROP_NEW(arena, trop_row_id, count),
                      .importance = TROP_NEW(arena, float, count)};
    size_t percepts = (size_t)w.steps * count * trop_percept_size(replay->layout.percept);
    size_t states = (size_t)count * replay->layout.state.size;
    size_t transitions = (size_t)count * plan->length;
    w.floats = percepts + states + 2 * transitions;
    w.percepts = TROP_NEW(arena, float, w.floats);
    trop_layout unseen = {.action = replay->layout.action};
    TROP_TRY(trop_transitions_init(&w.transitions, arena, &unseen, (int)transitions));
    w.state = w.percepts + percepts;
    w.row = w.state + states;
    w.next_row = w.row + transitions;
    for (int i = 0; i < count; i++)
        w.importance[i] = 1;
    *windows = w;
    return TROP_OK;
}

static bool exists(const trop_replay *replay, trop_row_id id)
{
    return id.number >= 0 && id.number < replay->written[id.stream];
}

static bool is_step(const trop_replay *replay, trop_row_id id)
{
    return exists(replay, id) &&
           trop_kind_of(&replay->layout, trop_replay_row(replay, id)) == TROP_ROW_STEP;
}

void trop_read_sequence(const trop_replay *replay, trop_row_id id, const trop_sequences *into,
                        size_t i)
{
    const trop_column *state = &replay->layout.state;
    size_t size = trop_percept_size(replay->layout.percept);
    /* Else the stream starts within the sequence, and clears whatever state there is. */
    if (id.number >= 0)
        trop_column_read(state, trop_replay_row(replay, id), into->state + i * state->size);
    else
        memset(into->state + i * state->size, 0, state->bytes);
    for (size_t time = 0; time < (size_t)into->steps; time++, id.number++) {
        float *percept = into->percepts + (time * into->count + i) * size;
        if (exists(replay, id))
            trop_replay_percept(replay, id, percept);
        else
            memset(percept, 0, sizeof(float) * size);
    }
}

/* Returns how many are real. No two rows in a row are ends, so one of the first two is a step. */
static int read_transitions(trop_windows *w, const trop_replay *replay, int window)
{
    trop_row_id first = w->ids[window];
    int real = 0, source = is_step(replay, first) ? 0 : 1;
    for (int time = 0; time < replay->plan.length; time++) {
        bool is_real = is_step(replay, (trop_row_id){first.stream, first.number + time});
        source = is_real ? time : source;
        size_t i = (size_t)time * w->count + window;
        trop_row_id id = {first.stream, first.number + source};
        int ahead = trop_replay_follow(replay, id, &w->transitions, i);
        w->row[i] = (float)(source * w->count + window);
        w->next_row[i] = (float)((source + ahead) * w->count + window);
        w->transitions.weight[i] = is_real ? w->importance[window] : 0;
        real += is_real;
    }
    return real;
}

void trop_windows_gather(trop_windows *windows, const trop_replay *replay)
{
    trop_transitions *transitions = &windows->transitions;
    trop_sequences into = {windows->count, windows->steps, windows->percepts, windows->state};
    int real = 0;
    for (int i = 0; i < windows->count; i++) {
        trop_row_id id = windows->ids[i];
        id.number -= replay->plan.burn_in;
        trop_read_sequence(replay, id, &into, i);
        real += read_transitions(windows, replay, i);
    }
    for (int i = 0; i < transitions->count; i++)
        transitions->weight[i] *= (float)transitions->count / (float)real;
}

void trop_windows_sample(trop_windows *windows, trop_replay *replay, double beta)
{
    trop_replay_draw(replay, windows->count, beta, windows->ids, windows->importance);
    trop_windows_gather(windows, replay);
}

void trop_windows_pool_errors(const trop_windows *windows, float *errors, double eta)
{
    const trop_transitions *transitions = &windows->transitions;
    for (int window = 0; window < windows->count; window++) {
        trop_pooled_error pooled = {0};
        for (int i = window; i < transitions->count; i += windows->count)
            if (transitions->weight[i] != 0)
                trop_pool_error(&pooled, errors[i]);
        errors[window] = (float)trop_error_of(&pooled, eta);
    }
}
