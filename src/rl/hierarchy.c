#include "rl/hierarchy.h"

#include "base/text.h"
#include "rl/decide.h"

#define TROP_OPTIONS_STRUCT trop_hierarchy_options
const trop_option_group trop_hierarchy_group = TROP_OPTION_GROUP(TROP_HIERARCHY_OPTIONS);

const char *trop_level_name(int level)
{
    static const char *const names[TROP_MOST_LEVELS] = {"level0", "level1", "level2", "level3"};
    return names[level];
}

static trop_status count_attempts(trop_hierarchy *h, const trop_ints *given)
{
    /* Each is enough for all levels together to span 400 steps. */
    static const int usual[TROP_MOST_LEVELS] = {400, 20, 8, 5};
    int with_goals = h->top + h->has_end_goal;
    if (given->count > 1 && given->count != with_goals)
        return trop_fail(TROP_BAD_INPUT,
                         "attempts has %d numbers; give one for all levels, or one for each level "
                         "that has a goal, which is %d",
                         given->count, with_goals);
    h->attempts[h->top] = 1;
    for (int level = 0; level < with_goals; level++)
        h->attempts[level] = given->count ? given->values[level % given->count] : usual[h->top];
    return TROP_OK;
}

/* Level 0 acts from -1 to 1, which are the hierarchy's own units. */
static trop_status lay_out_level(trop_policy *policy, int level, const trop_hierarchy_options *o)
{
    trop_hierarchy *h = policy->hierarchy;
    const trop_subgoals *subgoals = &h->subgoals;
    trop_arena *arena = &policy->store.arena;
    int size = level ? h->goal_size : policy->spaces.action.size;
    float *low = TROP_NEW(arena, float, size), *high = TROP_NEW(arena, float, size);
    TROP_TRY(arena->status);
    for (int i = 0; i < size; i++) {
        bool is_reward = i == subgoals->size;
        low[i] = !level ? -1 : is_reward ? (float)o->subgoal_reward_low : subgoals->low[i];
        high[i] = !level ? 1 : is_reward ? (float)o->subgoal_reward_high : subgoals->high[i];
    }
    trop_space view = {.size = h->observation_size};
    if (trop_has_goal(h, level))
        view.size += h->goal_size - subgoals->desired_size;
    trop_spaces spaces;
    TROP_TRY(trop_spaces_init(&spaces, arena, &view, 1,
                              &(trop_space){.size = size, .low = low, .high = high}));
    trop_policy_plan plan = policy->plan;
    plan.kind = h->asks_reward ? TROP_SQUASHED_GAUSSIAN : TROP_DETERMINISTIC;
    plan.spaces = &spaces;
    plan.file_bytes = policy->store.file_bytes;
    TROP_TRY(trop_policy_create_beside(&plan, policy, &h->levels[level]));
    h->levels[level]->options.normalize &= TROP_NORMALISE_OBSERVATIONS;
    trop_store_adopt(&policy->store, trop_level_name(level), &h->levels[level]->store);
    return arena->status;
}

trop_status trop_hierarchy_lay_out(trop_policy *policy)
{
    trop_hierarchy_options o;
    trop_settings_read(&policy->settings, &trop_hierarchy_group, &o);
    trop_arena *arena = &policy->store.arena;
    trop_hierarchy *h = policy->hierarchy = TROP_NEW(arena, trop_hierarchy, 1);
    TROP_TRY(arena->status);
    *h = (trop_hierarchy){.top = (int)o.levels - 1,
                          .has_end_goal = policy->plan.kind == TROP_GOAL_LEVELS,
                          .asks_reward = policy->plan.kind == TROP_REWARD_LEVELS,
                          .observation_size = policy->spaces.observation_size};
    if (policy->spaces.structure.image_count)
        return trop_fail(TROP_BAD_INPUT,
                         "%s sets subgoals in observations of numbers, but %s shows an image; use "
                         "a flat algorithm, such as sac",
                         policy->plan.algorithm, policy->plan.env_id);
    if (h->top == 0 && !h->has_end_goal)
        return trop_fail(TROP_BAD_INPUT,
                         "levels is 1, which leaves %s no subgoals; give 2 or more, or use sac",
                         policy->plan.algorithm);
    if (o.subgoal_reward_low >= o.subgoal_reward_high)
        return trop_fail(TROP_BAD_INPUT,
                         "subgoal_reward_low is %s, but must be below subgoal_reward_high, which "
                         "is %s",
                         trop_double_text(o.subgoal_reward_low).text,
                         trop_double_text(o.subgoal_reward_high).text);
    TROP_TRY(count_attempts(h, &o.attempts));
    TROP_TRY(trop_subgoals_init(&h->subgoals, &policy->settings, &policy->spaces, h->has_end_goal,
                                policy->plan.env_id));
    h->goal_size = h->subgoals.size + h->asks_reward;
    h->view = TROP_NEW(arena, float, h->observation_size + h->goal_size);
    policy->state_size = (h->top + 1) * (TROP_TURN_HEADER + h->goal_size);
    for (int level = 0; level <= h->top; level++)
        TROP_TRY(lay_out_level(policy, level, &o));
    return arena->status;
}

trop_status trop_hierarchy_randomise(trop_hierarchy *h, uint64_t seed)
{
    for (int level = 0; level <= h->top; level++)
        TROP_TRY(trop_network_randomise(&h->levels[level]->network,
                                        trop_random_stream(seed, trop_level_name(level)).key));
    return TROP_OK;
}

void trop_hierarchy_free(trop_hierarchy *h)
{
    for (int level = 0; h && level <= h->top; level++)
        trop_policy_destroy(h->levels[level]);
}

const char *trop_hierarchy_unlike(const trop_hierarchy *a, const trop_hierarchy *b)
{
    const trop_subgoals *ours = &a->subgoals, *theirs = &b->subgoals;
    if (a->top != b->top)
        return "levels";
    if (!a->levels[0]->senses.moments != !b->levels[0]->senses.moments)
        return "normalize";
    if (ours->size != theirs->size ||
        memcmp(ours->entries, theirs->entries, sizeof ours->entries) != 0)
        return "subgoal_entries";
    if (memcmp(ours->is_angle, theirs->is_angle, sizeof ours->is_angle) != 0)
        return "subgoal_angles";
    if (ours->hidden_count != theirs->hidden_count ||
        memcmp(ours->hidden, theirs->hidden, sizeof ours->hidden) != 0)
        return "hidden_entries";
    for (int i = 0; i < ours->size; i++)
        if (ours->low[i] != theirs->low[i] || ours->high[i] != theirs->high[i])
            return ours->low[i] != theirs->low[i] ? "subgoal_low" : "subgoal_high";
    return NULL;
}

void trop_level_view(const trop_hierarchy *h, int level, const float *observation,
                     const float *goal, float *view)
{
    const trop_subgoals *subgoals = &h->subgoals;
    if (!trop_has_goal(h, level)) {
        memcpy(view, observation, sizeof(float) * h->observation_size);
        return;
    }
    float *next = view;
    for (int i = 0; i < h->observation_size; i++)
        if (i < subgoals->desired_at || i >= subgoals->desired_at + subgoals->desired_size)
            *next++ = observation[i];
    for (int i = 0; i < subgoals->size; i++)
        *next++ = trop_way_to(subgoals, i, observation, goal);
    if (h->asks_reward)
        *next = goal[subgoals->size];
    for (int i = 0; level < h->top && i < subgoals->hidden_count; i++)
        view[subgoals->hidden[i]] = 0;
}

bool trop_is_within(const trop_hierarchy *h, int level, const float *observation, const float *goal)
{
    const trop_subgoals *subgoals = &h->subgoals;
    const float *thresholds = level == h->top ? subgoals->goal_thresholds : subgoals->thresholds;
    for (int i = 0; i < subgoals->size; i++)
        if (!(fabsf(trop_way_to(subgoals, i, observation, goal)) <= thresholds[i]))
            return false;
    return true;
}

static bool is_whole_from(float least, float x, float most)
{
    return x >= least && x <= most && x == floorf(x);
}

bool trop_turns_are_sound(const trop_hierarchy *h, const float *state)
{
    bool are_new = true, are_under_way = true;
    for (int level = 0; level <= h->top; level++) {
        const trop_turn *turn = trop_turn_of(h, state, level);
        are_new &= turn->limit == 0 && turn->attempts == 0;
        are_under_way &= is_whole_from(1, turn->limit, (float)h->attempts[level]) &&
                         is_whole_from(1, turn->attempts, turn->limit) &&
                         is_whole_from(TROP_EXPLORING, turn->mode, TROP_TAUGHT);
    }
    return are_new || are_under_way;
}

/* NULL if the top has none. */
static const float *end_goal(const trop_hierarchy *h, const float *observation)
{
    if (!h->has_end_goal)
        return NULL;
    return h->subgoals.has_fixed_goal ? h->subgoals.goal : observation + h->subgoals.desired_at;
}

static bool has_goal_moved(const trop_hierarchy *h, const float *state, const float *observation)
{
    const float *goal = end_goal(h, observation), *old = trop_turn_of(h, state, h->top)->goal;
    for (int i = 0; goal && i < h->goal_size; i++)
        if (goal[i] != old[i])
            return true;
    return false;
}

/* A level that reaches its goal ends the turns below it too. Its last attempt lasts as long as the
 * turn below does. */
int trop_turns_ended(const trop_hierarchy *h, const float *state, const float *observation)
{
    if (has_goal_moved(h, state, observation))
        return h->top + 1;
    int ended = 0;
    for (int level = 0; level <= h->top; level++) {
        const trop_turn *turn = trop_turn_of(h, state, level);
        if ((ended == level && turn->attempts >= turn->limit) ||
            (turn->is_timed == 0 && trop_is_within(h, level, observation, turn->goal)))
            ended = level + 1;
    }
    return ended;
}

static void open_turn(const trop_hierarchy *h, float *state, int level, const float *goal,
                      bool is_timed)
{
    trop_turn *turn = trop_turn_of(h, state, level);
    *turn = (trop_turn){.limit = (float)h->attempts[level], .is_timed = is_timed};
    if (goal)
        memcpy(turn->goal, goal, sizeof(float) * h->goal_size);
}

void trop_renew_turns(const trop_hierarchy *h, float *state, const float *observation)
{
    const float *goal = end_goal(h, observation);
    int ended = trop_turns_ended(h, state, observation);
    for (int level = 0; level < ended; level++)
        trop_turn_of(h, state, level)->limit = 0;
    if (ended > h->top)
        open_turn(h, state, h->top, goal, !goal || trop_is_within(h, h->top, observation, goal));
}

/* A top that has no goal, or is there already, is in no hurry. It could steer each step by a
 * subgoal that is met already, and have no plan. So its "stay here" lasts a whole turn. */
void trop_take_choice(const trop_hierarchy *h, float *state, int level, const float *observation,
                      const float *choice)
{
    bool is_unhurried = trop_turn_of(h, state, h->top)->is_timed != 0;
    trop_turn_of(h, state, level)->attempts++;
    if (level > 0)
        open_turn(h, state, level - 1, choice,
                  is_unhurried && trop_is_within(h, level - 1, observation, choice));
}

trop_status trop_choose_best(const trop_hierarchy *h, float *state, const float *observation,
                             float *action)
{
    float subgoal[TROP_MOST_SUBGOAL_ENTRIES + 1];
    for (int level = h->top; level >= 0; level--) {
        float *choice = level ? subgoal : action;
        if (!trop_must_choose(h, state, level))
            continue;
        trop_level_view(h, level, observation, trop_turn_of(h, state, level)->goal, h->view);
        TROP_TRY(trop_policy_decide(h->levels[level], h->view, 1, NULL, choice));
        if (level)
            trop_choice_to_subgoal(&h->subgoals, observation, choice);
        trop_take_choice(h, state, level, observation, choice);
    }
    return TROP_OK;
}
