/* Whether a replay that came from files is one that adding chunks could have made. */
#include "data/replay.h"

/* A window may start at any row, but a transition only at a step. */
static bool is_sound_priority(const trop_replay *replay, trop_row_id id, trop_row_kind kind)
{
    int64_t slot = id.stream * replay->ring + id.number % replay->ring;
    double priority = trop_sum_tree_get(&replay->priorities, slot);
    return priority == 0 || (priority > 0 && priority <= replay->highest_priority &&
                             (replay->plan.length || kind == TROP_ROW_STEP));
}

/* -1 if the stream is malformed. */
static int64_t count_steps(const trop_replay *replay, int stream)
{
    int64_t last = replay->written[stream] - 1, steps = 0;
    trop_row_id id = {stream, TROP_MAX(0, last + 1 - replay->ring)};
    for (bool follows_step = id.number > 0; id.number <= last; id.number++) {
        trop_row_kind kind = trop_kind_of(&replay->layout, trop_replay_row(replay, id));
        if (!trop_row_may_stand(kind, follows_step, id.number == last) ||
            (replay->plan.is_prioritised && !is_sound_priority(replay, id, kind)))
            return -1;
        follows_step = kind == TROP_ROW_STEP;
        steps += follows_step;
    }
    return steps;
}

bool trop_replay_is_sound(const trop_replay *replay)
{
    int64_t steps = 0;
    for (int stream = 0; stream < replay->plan.streams; stream++) {
        int64_t its_steps = count_steps(replay, stream);
        if (its_steps < 0)
            return false;
        steps += its_steps;
    }
    bool can_draw =
        !replay->plan.is_prioritised || !steps || trop_sum_tree_total(&replay->priorities) > 0;
    return steps == replay->steps && can_draw && replay->highest_priority >= 1 &&
           replay->highest_priority < 1e100;
}
