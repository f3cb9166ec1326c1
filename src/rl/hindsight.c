#include "rl/hindsight.h"

enum { FUTURE, FINAL, EPISODE };
enum { MOST_JUDGED_NUMBERS = 1 << 28 };

#define TROP_OPTIONS_STRUCT trop_hindsight_options
static const trop_option_group group = TROP_OPTION_GROUP(TROP_HINDSIGHT_OPTIONS);

/* A transition that gets a new goal. Its pairs are its steps under that goal; and then, if they end
 * in a terminal state, that state under the old goal. */
typedef struct {
    int transition;
    int first_pair, steps;
    bool was_terminal;
    int64_t episode_start;
} relabelling;

struct trop_hindsight {
    trop_hindsight_options options;
    trop_actor_options shaping;
    const trop_goals *goals;
    trop_replay *replay;
    trop_episode_index episodes;
    size_t goal_bytes;
    size_t achieved_at, desired_at; /* In a frame. */

    relabelling *relabellings;
    float *achieved, *desired;
    trop_goal_pairs pairs;
};

trop_hindsight_options trop_hindsight_options_of(const trop_settings *settings)
{
    trop_hindsight_options options;
    trop_settings_read(settings, &group, &options);
    return options;
}

/* A frame keeps its pictures apart, after the numbers. */
static trop_status find_in_frame(const trop_senses *senses, const char *name, size_t *at)
{
    *at = 0;
    for (int p = 0; p < senses->part_count; *at += (size_t)senses->parts[p++].size)
        if (strcmp(senses->parts[p].name, name) == 0)
            return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "her takes goals that are numbers, but %s is an image; flatten it, or set cnn "
                     "to none",
                     name);
}

trop_status trop_hindsight_create(const trop_hindsight_plan *plan, trop_arena *arena,
                                  trop_hindsight **out)
{
    int size = plan->goals->size;
    int64_t pairs = (int64_t)plan->batch_size * (plan->replay->plan.n_steps + 1);
    if (pairs * size > MOST_JUDGED_NUMBERS)
        return trop_fail(TROP_BAD_INPUT,
                         "her would judge up to %lld goals of %d entries at once, but the limit is "
                         "%d entries in all; lower batch_size or n_steps",
                         (long long)pairs, size, MOST_JUDGED_NUMBERS);
    trop_hindsight *h = *out = TROP_NEW(arena, trop_hindsight, 1);
    TROP_TRY(arena->status);
    *h = (trop_hindsight){.options = trop_hindsight_options_of(plan->settings),
                          .shaping = trop_actor_options_of(plan->settings),
                          .goals = plan->goals,
                          .replay = plan->replay,
                          .goal_bytes = sizeof(float) * size,
                          .relabellings = TROP_NEW(arena, relabelling, plan->batch_size),
                          .achieved = TROP_NEW(arena, float, pairs *size),
                          .desired = TROP_NEW(arena, float, pairs *size)};
    h->pairs = (trop_goal_pairs){0, h->achieved, h->desired, TROP_NEW(arena, float, pairs),
                                 TROP_NEW(arena, uint8_t, pairs)};
    TROP_TRY(find_in_frame(plan->senses, "achieved_goal", &h->achieved_at));
    TROP_TRY(find_in_frame(plan->senses, "desired_goal", &h->desired_at));
    plan->normalisers->relabelled =
        (trop_relabelled){h->achieved_at, h->desired_at, h->goal_bytes, h->options.n_sampled_goal};
    return trop_episode_index_init(&h->episodes, arena, plan->replay);
}

static trop_row_id later(trop_row_id id, int64_t steps)
{
    return (trop_row_id){id.stream, id.number + steps};
}

static const uint8_t *goal_in(const trop_hindsight *h, trop_row_id id, size_t at)
{
    return trop_replay_row(h->replay, id) + h->replay->layout.observation.offset +
           sizeof(float) * at;
}

static void add_pair(trop_hindsight *h, trop_row_id outcome, const uint8_t *desired)
{
    size_t at = (size_t)h->pairs.count++ * h->goals->size;
    trop_copy_bytes(h->achieved + at, goal_in(h, outcome, h->achieved_at), h->goal_bytes);
    trop_copy_bytes(h->desired + at, desired, h->goal_bytes);
}

/* The row of an observation that some step led to. */
static trop_row_id choose_goal(trop_hindsight *h, trop_row_id id, trop_episode_rows episode)
{
    int strategy = h->options.goal_selection_strategy;
    int64_t after = strategy == FUTURE ? id.number : episode.first;
    id.number = episode.last;
    if (strategy != FINAL)
        id.number -= (int64_t)trop_random_below(&h->replay->random, episode.last - after);
    return id;
}

static relabelling ask(trop_hindsight *h, int transition, trop_row_id id)
{
    const trop_replay *replay = h->replay;
    trop_episode_rows episode = trop_episode_of(&h->episodes, id);
    relabelling r = {transition, h->pairs.count,
                     (int)TROP_MIN(replay->plan.n_steps, episode.last - id.number),
                     .episode_start = episode.first};
    const uint8_t *goal = goal_in(h, choose_goal(h, id, episode), h->achieved_at);
    for (int step = 1; step <= r.steps; step++)
        add_pair(h, later(id, step), goal);
    trop_row_id end = later(id, r.steps);
    r.was_terminal =
        trop_kind_of(&replay->layout, trop_replay_row(replay, end)) == TROP_ROW_TERMINATED;
    if (r.was_terminal)
        add_pair(h, end, goal_in(h, end, h->desired_at));
    return r;
}

/* Frames from before the episode's start stay zero. */
static void set_goal(const trop_hindsight *h, const relabelling *r, trop_row_id id, float *percept)
{
    trop_percept_shape shape = h->replay->layout.percept;
    const float *goal = h->desired + (size_t)r->first_pair * h->goals->size;
    for (int age = 0; age < shape.frames && id.number - age >= r->episode_start; age++)
        trop_copy_bytes(percept + (size_t)age * shape.frame_size + h->desired_at, goal,
                        h->goal_bytes);
}

/* The return stops where the new goal would have ended the episode. An ending that the old goal
 * caused is undone, but any other, such as a crash, stands. */
static void rewrite(const trop_hindsight *h, const relabelling *r, trop_transitions *batch)
{
    const float *rewards = h->pairs.reward + r->first_pair;
    const uint8_t *outcomes = h->pairs.outcome + r->first_pair;
    bool ends_anyway = r->was_terminal && !(outcomes[r->steps] & TROP_TERMINATED);
    bool is_terminal = false;
    double reward = 0, discount = 1;
    int m = 0;
    for (; m < r->steps && !is_terminal; m++) {
        is_terminal = outcomes[m] & TROP_TERMINATED || (ends_anyway && m == r->steps - 1);
        reward += discount * trop_shaped_reward(&h->shaping, rewards[m], is_terminal);
        discount *= h->replay->plan.gamma;
    }

    size_t i = r->transition, at = i * trop_percept_size(h->replay->layout.percept);
    trop_row_id id = batch->ids[i];
    batch->reward[i] = (float)reward;
    batch->discount[i] = is_terminal ? 0 : (float)discount;
    if (m < r->steps)
        trop_replay_percept(h->replay, later(id, m), batch->next_observation + at);
    set_goal(h, r, id, batch->observation + at);
    set_goal(h, r, later(id, m), batch->next_observation + at);
}

trop_status trop_hindsight_relabel(trop_hindsight *h, trop_transitions *batch)
{
    int count = 0;
    h->pairs.count = 0;
    /* By chance, and not by place in the batch, which priorities sort by age. */
    for (int i = 0; i < batch->count; i++)
        if (trop_random_below(&h->replay->random, h->options.n_sampled_goal + 1) > 0)
            h->relabellings[count++] = ask(h, i, batch->ids[i]);
    if (count)
        TROP_TRY(trop_goals_judge(h->goals, &h->pairs));
    for (int i = 0; i < count; i++)
        rewrite(h, &h->relabellings[i], batch);
    return TROP_OK;
}
