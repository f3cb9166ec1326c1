#include "algo/priorities.h"

#include "algo/batches.h"

trop_status trop_read_errors(trop_off_policy *self, trop_td td)
{
    if (!td.q || !td.y)
        return trop_fail(TROP_BAD_INPUT, "priorities need an algorithm that has TD errors");
    int count = td.y->shape.rows;
    float *y = self->errors;
    TROP_TRY(trop_read(self->learner.tape, td.q, self->q));
    TROP_TRY(trop_read(self->learner.tape, td.y, y));
    for (int i = 0; i < count; i++) {
        double error = 0;
        for (int member = 0; member < td.q->shape.members; member++)
            error += fabsf(self->q[member * count + i] - y[i]);
        self->errors[i] = (float)error;
    }
    return TROP_OK;
}

trop_drawn trop_drawn_by(const trop_off_policy *self)
{
    return self->windows.count ? (trop_drawn){self->windows.count, self->windows.ids, self->errors}
                               : (trop_drawn){self->sampled.count, self->sampled.ids, self->errors};
}

void trop_prioritise_drawn(trop_off_policy *self)
{
    trop_drawn drawn = trop_drawn_by(self);
    for (int i = 0; i < drawn.count; i++)
        trop_replay_prioritise(&self->replay, drawn.ids[i], drawn.errors[i]);
}

trop_status trop_find_errors(trop_off_policy *self, trop_transitions *transitions,
                             trop_windows *windows)
{
    trop_tape *t = self->learner.tape;
    trop_tape_begin(t);
    trop_batch batch = trop_upload_batch(self, t, transitions, windows);
    batch.is_for_update = false;
    trop_td td = trop_evaluate_batch(self, t, &batch);
    TROP_TRY(trop_tape_end(t));
    return trop_read_errors(self, td);
}

/* Rows that wait to be judged together: transitions, or the starts of windows. */
typedef struct {
    trop_off_policy *self;
    const trop_chunk *chunk;
    float *errors;
    trop_row_id *ids;
    int count, most;
    int span; /* How many rows each stands for. */
} waiting;

static int64_t first_new_row(const waiting *w, int stream)
{
    return w->self->replay.written[stream] - w->chunk->lengths[stream];
}

static trop_status judge(waiting *w)
{
    trop_off_policy *self = w->self;
    trop_transitions transitions = self->newest;
    trop_windows windows = self->windows;
    transitions.count = w->count;
    if (windows.count) {
        windows.count = w->count;
        windows.transitions.count = w->count * w->span;
        trop_windows_gather(&windows, &self->replay);
    } else {
        trop_replay_gather(&self->replay, &transitions);
    }
    TROP_TRY(trop_find_errors(self, &transitions, &windows));

    for (int i = 0; i < w->count * w->span; i++) {
        trop_row_id id = w->ids[i % w->count];
        int64_t time = id.number - first_new_row(w, id.stream) + i / w->count;
        if (time < w->chunk->lengths[id.stream])
            w->errors[time * w->chunk->streams + id.stream] = self->errors[i];
    }
    w->count = 0;
    return TROP_OK;
}

trop_status trop_judge_newest(trop_off_policy *self, const trop_chunk *chunk, float *errors)
{
    const trop_windows *windows = &self->windows;
    waiting w = {self, chunk, .ids = self->newest.ids, .most = self->newest.count, .span = 1};
    if (windows->count)
        w = (waiting){self, chunk, .ids = windows->ids, .most = windows->count,
                      .span = self->replay.plan.length};
    w.errors = errors;
    for (int stream = 0; stream < chunk->streams; stream++) {
        for (int time = 0; time < chunk->lengths[stream]; time++) {
            if (trop_kind_of(&chunk->layout, trop_chunk_row(chunk, time, stream)) != TROP_ROW_STEP)
                continue;
            w.ids[w.count++] = (trop_row_id){stream, first_new_row(&w, stream) + time};
            time += w.span - 1;
            if (w.count == w.most)
                TROP_TRY(judge(&w));
        }
    }
    return w.count ? judge(&w) : TROP_OK;
}

trop_status trop_judge_for_another(trop_learner *learner, const trop_chunk *chunk, float *errors)
{
    trop_replay_add(learner->replay, chunk);
    return trop_judge_newest((trop_off_policy *)learner, chunk, errors);
}
