#include "algo/turns.h"

#include "rl/decide.h"

/* An attempt as it is kept, and saved. */
typedef struct {
    float reward, is_final, is_missed, mode_below;
    float numbers[]; /* From, to, and the choice. */
} record;

static int64_t attempts_below(const trop_hierarchy *h, int level)
{
    int64_t count = 0;
    while (level--)
        count += h->attempts[level];
    return count;
}

int64_t trop_turn_log_length(const trop_hierarchy *h)
{
    return attempts_below(h, h->top + 1);
}

trop_status trop_turn_log_init(trop_turn_log *log, trop_store *store, const trop_policy *policy,
                               const trop_layout *layout, int streams)
{
    const trop_hierarchy *h = policy->hierarchy;
    size_t record_size = sizeof(record) / sizeof(float) + 2 * (size_t)h->observation_size +
                         TROP_MAX(h->goal_size, policy->spaces.action.size);
    int64_t floats = trop_turn_log_length(h) * streams * (int64_t)record_size;
    *log = (trop_turn_log){h, layout, record_size};
    log->records = TROP_NEW(&store->arena, float, floats);
    log->state = TROP_NEW(&store->arena, float, trop_state_size_of(policy));
    log->attempts = TROP_NEW(&store->arena, trop_attempt, trop_turn_log_length(h));
    TROP_KEEP(store, "turns.records", log->records, floats);
    return store->arena.status;
}

static record *record_of(const trop_turn_log *log, int stream, int level, int attempt)
{
    const trop_hierarchy *h = log->hierarchy;
    size_t number = stream * trop_turn_log_length(h) + attempts_below(h, level) + attempt;
    return (record *)(log->records + number * log->record_size);
}

static record *newest_record(const trop_turn_log *log, int stream, int level)
{
    const trop_turn *turn = trop_turn_of(log->hierarchy, log->state, level);
    return record_of(log, stream, level, (int)turn->attempts - 1);
}

static void begin_attempt(const trop_turn_log *log, record *r, int level, const uint8_t *row)
{
    const trop_hierarchy *h = log->hierarchy;
    float *choice = r->numbers + 2 * (size_t)h->observation_size;
    *r = (record){0};
    trop_column_read(&log->layout->observation, row, r->numbers);
    if (level == 0)
        trop_column_read(&log->layout->action, row, choice);
    else
        memcpy(choice, trop_turn_of(h, log->state, level - 1)->goal, sizeof(float) * h->goal_size);
}

/* The row after a step holds the turns as they were while it was taken. */
int trop_turn_log_add(trop_turn_log *log, int stream, const uint8_t *row, const uint8_t *next_row)
{
    const trop_hierarchy *h = log->hierarchy;
    const trop_layout *layout = log->layout;
    trop_row_kind kind = trop_kind_of(layout, next_row);
    trop_column_read(&layout->state, next_row, log->state);
    bool is_new = true; /* A level's attempt is new if all turns below it have just begun. */
    for (int level = 0; level <= h->top; level++) {
        record *r = newest_record(log, stream, level);
        if (is_new)
            begin_attempt(log, r, level, row);
        trop_column_read(&layout->observation, next_row, r->numbers + h->observation_size);
        r->reward += trop_reward_of(layout, row);
        r->is_final = kind == TROP_ROW_TERMINATED;
        is_new &= trop_turn_of(h, log->state, level)->attempts == 1;
    }
    const float *next_observation = newest_record(log, stream, 0)->numbers + h->observation_size;
    return kind == TROP_ROW_OPEN ? trop_turns_ended(h, log->state, next_observation) : h->top + 1;
}

static trop_played_turn recall(trop_turn_log *log, int stream, int level)
{
    const trop_turn *turn = trop_turn_of(log->hierarchy, log->state, level);
    size_t size = log->hierarchy->observation_size;
    int count = (int)turn->attempts;
    for (int i = 0; i < count; i++) {
        const record *r = record_of(log, stream, level, i);
        log->attempts[i] = (trop_attempt){.from = r->numbers,
                                          .to = r->numbers + size,
                                          .choice = r->numbers + 2 * size,
                                          .reward = r->reward,
                                          .is_final = r->is_final != 0,
                                          .is_missed = r->is_missed != 0,
                                          .mode_below = r->mode_below};
    }
    return (trop_played_turn){level, turn->goal, (int)turn->mode, log->attempts, count};
}

/* The end of a turn is the end of an attempt of the level above. */
trop_played_turn trop_turn_log_close(trop_turn_log *log, int stream, int level)
{
    const trop_hierarchy *h = log->hierarchy;
    trop_played_turn turn = recall(log, stream, level);
    turn.is_judged = trop_has_goal(h, level) && turn.mode != TROP_TAUGHT;
    turn.is_reached = turn.is_judged && trop_has_reached(h, &turn, turn.count - 1, turn.goal);
    if (level < h->top) {
        record *above = newest_record(log, stream, level + 1);
        above->is_missed = !turn.is_reached;
        above->mode_below = (float)turn.mode;
    }
    return turn;
}

static float gathered(const trop_played_turn *turn, int last)
{
    float reward = 0;
    for (int i = 0; i <= last; i++)
        reward += turn->attempts[i].reward;
    return reward;
}

bool trop_has_reached(const trop_hierarchy *h, const trop_played_turn *turn, int i,
                      const float *goal)
{
    return trop_is_within(h, turn->level, turn->attempts[i].to, goal) &&
           (!h->asks_reward || gathered(turn, i) >= goal[h->subgoals.size]);
}

/* It asks for less reward than was got, so that doing about as well will do. */
trop_goal trop_goal_met(const trop_hierarchy *h, const float *observation, float reward)
{
    trop_goal goal = {{0}};
    trop_attained(&h->subgoals, observation, goal.values);
    goal.values[h->subgoals.size] = reward - fabsf(reward) / 2;
    return goal;
}

trop_goal trop_goal_met_by(const trop_hierarchy *h, const trop_played_turn *turn, int i)
{
    return trop_goal_met(h, turn->attempts[i].to, gathered(turn, i));
}
