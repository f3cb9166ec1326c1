/* Plays a hierarchy and notes its subgoals, plays it with those shuffled, and unrolls its plan. */
#include "tropism/explain.h"

#include <stdlib.h>

#include "env/faults.h"
#include "rl/hierarchy.h"
#include "run/evaluate.h"

enum { LONGEST_EPISODE = 100000, LONGEST_PLAN = 100 };

typedef struct {
    char *items;
    size_t count, room;
} list;

typedef struct {
    trop_explanation shown;
    trop_arena arena;
    list observations, subgoals; /* Of the first episode. */
    list top_subgoals;           /* Of all. */

    trop_policy *policy;
    const trop_hierarchy *h;
    trop_env *env;
    trop_watch watch;
    float *state, *action;
    trop_subgoal pursued[TROP_MOST_LEVELS]; /* By the level that set it. */
    size_t places[TROP_MOST_LEVELS];        /* Of those in `subgoals`. */
    trop_subgoal_tally tallies[TROP_MOST_LEVELS];
    trop_random random;
} explainer;

typedef enum { RECORDED, TALLIED, SHUFFLED } manner;

static trop_status append(list *l, const void *item, size_t bytes)
{
    if (l->count == l->room) {
        char *items = realloc(l->items, (2 * l->room + 16) * bytes);
        if (!items)
            return trop_fail(TROP_FAILED, "out of memory for the episodes; play fewer");
        *l = (list){items, l->count, 2 * l->room + 16};
    }
    memcpy(l->items + l->count++ * bytes, item, bytes);
    return TROP_OK;
}

static const float *subgoal_of(const explainer *e, int level)
{
    return trop_turn_of(e->h, e->state, level - 1)->goal;
}

static trop_status note_subgoal(explainer *e, manner how, int level, int64_t step)
{
    const float *goal = subgoal_of(e, level);
    size_t bytes = sizeof(float) * e->h->goal_size;
    trop_subgoal *subgoal = &e->pursued[level];
    *subgoal = (trop_subgoal){
        level, step, .is_far = !trop_is_within(e->h, level - 1, e->env->observation, goal)};
    if (level == e->h->top)
        TROP_TRY(append(&e->top_subgoals, goal, bytes));
    if (how != RECORDED)
        return TROP_OK;
    float *values = trop_arena_take(&e->arena, 1, bytes);
    TROP_TRY(e->arena.status);
    subgoal->values = memcpy(values, goal, bytes);
    e->places[level] = e->subgoals.count;
    return append(&e->subgoals, subgoal, sizeof *subgoal);
}

static void judge_subgoal(explainer *e, manner how, int level, int64_t step)
{
    trop_subgoal *subgoal = &e->pursued[level];
    trop_subgoal_tally *tally = &e->tallies[level];
    subgoal->steps = step - subgoal->step;
    subgoal->is_reached =
        trop_is_within(e->h, level - 1, e->env->results.observation, subgoal_of(e, level));
    tally->set++;
    tally->far += subgoal->is_far;
    tally->reached += subgoal->is_reached;
    tally->far_and_reached += subgoal->is_far && subgoal->is_reached;
    if (how == RECORDED)
        ((trop_subgoal *)e->subgoals.items)[e->places[level]] = *subgoal;
}

static trop_status decide(explainer *e, manner how, int64_t step)
{
    const trop_hierarchy *h = e->h;
    const float *observation = e->env->observation;
    int chooser = h->top;
    trop_renew_turns(h, e->state, observation);
    while (!trop_must_choose(h, e->state, chooser))
        chooser--;
    if (how == SHUFFLED && chooser == h->top) {
        size_t drawn = trop_random_below(&e->random, e->top_subgoals.count);
        trop_take_choice(h, e->state, h->top, observation,
                         (float *)e->top_subgoals.items + drawn * h->goal_size);
    }
    TROP_TRY(trop_choose_best(h, e->state, observation, e->action));
    for (int level = chooser; how != SHUFFLED && level > 0; level--)
        TROP_TRY(note_subgoal(e, how, level, step));
    return trop_policy_to_env(e->policy, e->action, 1, e->action);
}

typedef struct {
    double total;
    bool has_ended, has_succeeded;
} episode;

static trop_status play(explainer *e, manner how, episode *out)
{
    static const trop_progress unknown = {.recent_return = NAN, .eval_return = NAN};
    const trop_hierarchy *h = e->h;
    const trop_env_results *results = &e->env->results;
    size_t bytes = sizeof(float) * h->observation_size;
    memset(e->state, 0, sizeof(float) * trop_state_size_of(e->policy));
    if (how == RECORDED)
        TROP_TRY(append(&e->observations, e->env->observation, bytes));
    *out = (episode){0};
    for (int64_t step = 0; step < LONGEST_EPISODE && !out->has_ended; step++) {
        if (trop_watch_is_due(&e->watch))
            TROP_TRY(trop_watch_report(&e->watch, &unknown));
        TROP_TRY(decide(e, how, step));
        TROP_TRY(trop_env_step(e->env, e->action));
        out->total += results->reward[0];
        out->has_succeeded = trop_has_succeeded(e->policy, e->env, out->has_succeeded);
        out->has_ended = trop_ends_episode(results->outcome[0]);
        if (how == RECORDED)
            TROP_TRY(append(&e->observations, results->observation, bytes));
        bool is_last = out->has_ended || step + 1 == LONGEST_EPISODE;
        int ended = is_last ? h->top : trop_turns_ended(h, e->state, results->observation);
        for (int level = 1; how != SHUFFLED && level <= TROP_MIN(ended, h->top); level++)
            judge_subgoal(e, how, level, step + 1);
    }
    /* Some environments spend a step on restarting. */
    bool is_owed = out->has_ended && !(results->outcome[0] & TROP_RESTARTED);
    return is_owed ? trop_env_step(e->env, e->action) : TROP_OK;
}

static trop_status play_all(explainer *e, const trop_explain_request *request, bool is_shuffled,
                            double *return_mean, double *success_rate)
{
    double total = 0, successes = 0;
    int64_t played = 0;
    TROP_TRY(trop_env_reset(e->env, request->seed));
    for (episode last = {.has_ended = true}; last.has_ended && played < request->episodes;
         played++) {
        TROP_TRY(play(e, is_shuffled ? SHUFFLED : played ? TALLIED : RECORDED, &last));
        total += last.total;
        successes += last.has_succeeded;
    }
    *return_mean = total / (double)played;
    *success_rate = trop_has_success(e->policy, e->env) ? successes / (double)played : NAN;
    return TROP_OK;
}

static const float *seen(const explainer *e, size_t step)
{
    return (float *)e->observations.items + step * e->h->observation_size;
}

static const float *nearest_seen(const explainer *e, const float *subgoal)
{
    const trop_subgoals *subgoals = &e->h->subgoals;
    const float *nearest = seen(e, 0);
    float least = INFINITY;
    for (size_t step = 0; step < e->observations.count; step++) {
        float distance = 0;
        for (int i = 0; i < subgoals->size; i++)
            distance +=
                fabsf(trop_way_to(subgoals, i, seen(e, step), subgoal)) / subgoals->thresholds[i];
        nearest = distance < least ? seen(e, step) : nearest;
        least = fminf(least, distance);
    }
    return nearest;
}

static bool were_always_equal(const explainer *e, int entry, int other)
{
    for (size_t step = 0; step < e->observations.count; step++)
        if (seen(e, step)[entry] != seen(e, step)[other])
            return false;
    return true;
}

/* Moves an observation to a subgoal. An entry that repeats one of the subgoal's follows that, and
 * the others are as they were where the episode came nearest. The goal stays. */
static void imagine(const explainer *e, const float *subgoal, float *observation)
{
    const trop_subgoals *s = &e->h->subgoals;
    const float *nearest = nearest_seen(e, subgoal);
    for (int entry = 0; entry < e->h->observation_size; entry++) {
        if (entry >= s->desired_at && entry < s->desired_at + s->desired_size)
            continue;
        observation[entry] = nearest[entry];
        for (int i = 0; i < s->size; i++)
            if (were_always_equal(e, entry, s->entries[i]))
                observation[entry] = subgoal[i];
    }
    for (int i = 0; i < s->size; i++)
        observation[s->entries[i]] = subgoal[i];
}

/* It ends at the goal, or at a subgoal that says to stay; else it is as long as the episode's. */
static trop_status unroll_plan(explainer *e, const float *start)
{
    const trop_hierarchy *h = e->h;
    size_t size = h->subgoals.size, most = 0, rows = 1;
    for (size_t i = 0; i < e->subgoals.count; i++)
        most += ((trop_subgoal *)e->subgoals.items)[i].level == h->top;
    most = start ? LONGEST_PLAN : TROP_MIN(most, LONGEST_PLAN);
    float *plan = TROP_NEW(&e->arena, float, (most + 1) * size);
    float *observation = TROP_NEW(&e->arena, float, h->observation_size);
    TROP_TRY(e->arena.status);
    memcpy(observation, start ? start : seen(e, 0), sizeof(float) * h->observation_size);
    trop_attained(&h->subgoals, observation, plan);
    for (bool is_over = false; !is_over && rows <= most; rows++) {
        memset(e->state, 0, sizeof(float) * trop_state_size_of(e->policy));
        trop_renew_turns(h, e->state, observation);
        TROP_TRY(trop_choose_best(h, e->state, observation, e->action));
        const float *subgoal =
            memcpy(plan + rows * size, subgoal_of(e, h->top), sizeof(float) * size);
        is_over = trop_is_within(h, h->top - 1, observation, subgoal);
        imagine(e, subgoal, observation);
        is_over |= h->has_end_goal &&
                   trop_is_within(h, h->top, observation, trop_turn_of(h, e->state, h->top)->goal);
    }
    e->shown.plan = plan;
    e->shown.plan_rows = (int64_t)rows;
    return TROP_OK;
}

/* The explanation outlasts the policy. */
static trop_status publish(explainer *e)
{
    const trop_subgoals *s = &e->h->subgoals;
    trop_explanation *shown = &e->shown;
    trop_subgoals *copy = TROP_NEW(&e->arena, trop_subgoals, 1);
    float *path = TROP_NEW(&e->arena, float, e->observations.count * s->size);
    TROP_TRY(e->arena.status);
    *copy = *s;
    for (size_t step = 0; step < e->observations.count; step++)
        trop_attained(s, seen(e, step), path + step * s->size);
    shown->levels = e->h->top + 1;
    shown->size = s->size;
    shown->entries = copy->entries;
    shown->thresholds = copy->thresholds;
    shown->asks_reward = e->h->asks_reward;
    shown->path = path;
    shown->path_rows = (int64_t)e->observations.count;
    shown->subgoals = (trop_subgoal *)e->subgoals.items;
    shown->subgoal_count = (int64_t)e->subgoals.count;
    shown->tallies = e->tallies;
    return TROP_OK;
}

static trop_status explain(explainer *e, const trop_env_source *env,
                           const trop_explain_request *request)
{
    const trop_spaces *spaces = &e->policy->spaces;
    if (!e->h || e->h->top == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "this policy of %s has one level, and so no subgoals to show; train hac "
                         "with 2 or more levels, or distil it with hdagger --teacher",
                         e->policy->plan.algorithm);
    if (request->episodes < 1)
        return trop_fail(TROP_BAD_INPUT, "episodes is %lld, but must be 1 or more",
                         (long long)request->episodes);
    if (request->observation && trop_observation_fault(spaces, request->observation).space)
        return trop_fail(TROP_BAD_INPUT, "the observation to plan from must be finite numbers");
    TROP_TRY(trop_env_open(env, 1, &e->env));
    TROP_TRY(trop_policy_suits(e->policy, &e->env->spaces, e->env->id));
    e->state = TROP_NEW(&e->arena, float, trop_state_size_of(e->policy));
    e->action = TROP_NEW(&e->arena, float, spaces->action.size);
    e->random = trop_random_stream(request->seed, "shuffled subgoals");
    TROP_TRY(e->arena.status);
    TROP_TRY(play_all(e, request, false, &e->shown.return_mean, &e->shown.success_rate));
    TROP_TRY(play_all(e, request, true, &e->shown.shuffled_return_mean,
                      &e->shown.shuffled_success_rate));
    TROP_TRY(unroll_plan(e, request->observation));
    return publish(e);
}

trop_status trop_policy_explain(trop_policy *policy, const trop_env_source *env,
                                const trop_explain_request *request, const trop_watcher *watcher,
                                trop_explanation **out)
{
    trop_arena arena = {0};
    explainer *e = TROP_NEW(&arena, explainer, 1);
    *out = NULL;
    if (!e)
        return TROP_FAILED;
    *e = (explainer){
        .arena = arena, .policy = policy, .h = policy->hierarchy, .watch.watcher = watcher};
    trop_status status = explain(e, env, request);
    trop_env_close(e->env);
    if (status == TROP_OK)
        *out = &e->shown;
    else
        trop_explanation_free(&e->shown);
    return status;
}

void trop_explanation_free(trop_explanation *explanation)
{
    explainer *e = (explainer *)explanation;
    if (!e)
        return;
    free(e->observations.items);
    free(e->subgoals.items);
    free(e->top_subgoals.items);
    trop_arena_free(&e->arena);
}
