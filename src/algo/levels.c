#include "algo/levels.h"

#include "algo/actor_critic.h"
#include "base/text.h"

enum { RECENT_TURNS = 100, ROWS_PER_LESSON = 2 };

#define TROP_OPTIONS_STRUCT trop_critics_options
static const trop_option_group tau_group = TROP_OPTION_GROUP(TROP_TAU_OPTION);

/* What the logs show of each level's learners. */
static const struct {
    trop_level_role role;
    const char *theirs, *ours;
} shown[] = {{TROP_REINFORCER, "train/critic_loss", "critic_loss"},
             {TROP_REINFORCER, "train/actor_loss", "actor_loss"},
             {TROP_REINFORCER, "train/q_mean", "q_mean"},
             {TROP_REINFORCER, "train/ent_coef", "ent_coef"},
             {TROP_IMITATOR, "train/loss", "imitation_loss"}};
enum { SUCCESS_TAG = TROP_COUNT(shown) };

trop_status trop_teach(trop_levels *self, trop_level_role role, int level,
                       const trop_lesson *lesson)
{
    trop_learner *learner = trop_learner_of(self, role, level);
    if (!learner)
        return TROP_OK;
    const trop_spaces *spaces = &learner->policy->spaces;
    float *view = self->views, *next_view = view + spaces->observation_size;
    trop_level_view(self->hierarchy, level, lesson->attempt->from, lesson->goal, view);
    trop_level_view(self->hierarchy, level, lesson->attempt->to, lesson->goal, next_view);
    memcpy(self->choice, lesson->choice, sizeof(float) * spaces->action.size);
    if (level)
        trop_subgoal_to_choice(&self->hierarchy->subgoals, lesson->attempt->from, self->choice);
    trop_policy_from_env(learner->policy, self->choice, 1, self->choice);
    /* As an episode of one step, whose end gives the discount. */
    trop_step step = {.observation = view,
                      .action = self->choice,
                      .reward = lesson->reward,
                      .next_observation = next_view,
                      .next_kind = lesson->is_last ? TROP_ROW_TERMINATED : TROP_ROW_TRUNCATED};
    trop_chunk *chunk = &self->chunks[level];
    trop_chunk_clear(chunk);
    trop_chunk_add(chunk, 0, &step);
    return trop_learner_observe(learner, chunk);
}

static void count_success(trop_levels *self, const trop_played_turn *turn)
{
    int64_t turns = ++self->turns[turn->level];
    double *success = &self->success[turn->level];
    *success += (turn->is_reached - *success) / (double)TROP_MIN(turns, RECENT_TURNS);
}

static trop_status follow_step(trop_levels *self, int stream, const uint8_t *row,
                               const uint8_t *next_row)
{
    int ended = trop_turn_log_add(&self->log, stream, row, next_row);
    for (int level = 0; level < ended; level++) {
        trop_played_turn turn = trop_turn_log_close(&self->log, stream, level);
        if (turn.is_judged)
            count_success(self, &turn);
        TROP_TRY(self->plan.learn_from(self, &turn));
    }
    return TROP_OK;
}

/* A chunk has at most one step in each stream. */
static trop_status observe(trop_learner *learner, const trop_chunk *chunk)
{
    trop_levels *self = (trop_levels *)learner;
    for (int stream = 0; stream < chunk->streams; stream++)
        if (chunk->lengths[stream])
            TROP_TRY(follow_step(self, stream, trop_chunk_row(chunk, 0, stream),
                                 trop_chunk_row(chunk, 1, stream)));
    if (trop_pace_count(&self->pace, trop_inserts_in(chunk), true))
        for (int level = 0; level <= self->hierarchy->top; level++)
            trop_senses_adapt(&self->hierarchy->levels[level]->senses);
    return TROP_OK;
}

static trop_status update(trop_learner *learner)
{
    for (int i = 0; i < TROP_MOST_INNER_LEARNERS; i++) {
        trop_learner *inner = learner->inner[i];
        if (!inner || !inner->replay->steps)
            continue;
        inner->training.progress = learner->training.progress;
        inner->due = 1;
        TROP_TRY(trop_learner_update(inner));
    }
    return TROP_OK;
}

/* NULL if there is no such learner, or it has no such metric. */
static const double *metric_of(const trop_learner *learner, const char *name)
{
    const trop_metrics *metrics = learner ? &learner->training.metrics : NULL;
    for (int i = 0; metrics && i < metrics->count; i++)
        if (strcmp(metrics->names[i], name) == 0)
            return &metrics->values[i];
    return NULL;
}

static void gather_metrics(trop_learner *learner)
{
    const trop_levels *self = (trop_levels *)learner;
    trop_metrics *metrics = &learner->training.metrics;
    for (int level = 0; level <= self->hierarchy->top; level++) {
        for (int i = 0; i < TROP_COUNT(shown); i++)
            if (self->tags[level][i])
                trop_metrics_set(
                    metrics, self->tags[level][i],
                    *metric_of(trop_learner_of(self, shown[i].role, level), shown[i].theirs));
        if (self->turns[level])
            trop_metrics_set(metrics, self->tags[level][SUCCESS_TAG], self->success[level]);
    }
    trop_level_role first =
        self->plan.algorithms[TROP_REINFORCER] ? TROP_REINFORCER : TROP_IMITATOR;
    trop_metrics_set(metrics, "train/learning_rate",
                     *metric_of(trop_learner_of(self, first, 0), "train/learning_rate"));
}

static void declare_metrics(trop_levels *self, int level)
{
    trop_arena *arena = &self->learner.store.arena;
    const char *name = trop_level_name(level), **tags = self->tags[level];
    for (int i = 0; i < TROP_COUNT(shown); i++)
        if (metric_of(trop_learner_of(self, shown[i].role, level), shown[i].theirs))
            tags[i] = trop_arena_print(arena, "%s/%s", name, shown[i].ours);
    if (trop_has_goal(self->hierarchy, level))
        tags[SUCCESS_TAG] = trop_arena_print(arena, "%s/success_rate", name);
    for (int i = 0; i <= SUCCESS_TAG; i++)
        trop_metrics_declare(&self->learner.training.metrics, tags[i]);
}

static trop_status set_number(trop_settings *settings, const char *name, double value)
{
    return trop_settings_set(settings, name, trop_double_text(value).text);
}

static const trop_option_group *const inner_options = TROP_OPTION_LIST(TROP_INNER_LEARNER_OPTIONS);

/* An inner learner has its algorithm's options, with the hierarchy's values where that has them. */
static trop_status settle_options(trop_levels *self, trop_level_role role, int level,
                                  trop_settings *settings)
{
    const trop_algorithm *algorithm = self->plan.algorithms[role];
    const trop_settings *ours = self->learner.settings;
    const trop_option_group *const groups[] = {algorithm->options, inner_options, NULL};
    TROP_TRY(trop_settings_init(settings, &self->learner.store.arena, algorithm->name, groups,
                                algorithm->defaults));
    for (int i = 0; i < ours->count; i++)
        if (trop_settings_find(settings, ours->list[i].option->name))
            TROP_TRY(trop_settings_set(settings, ours->list[i].option->name, ours->list[i].text));
    TROP_TRY(set_number(settings, "train_freq", 1e9)); /* The rounds are the hierarchy's. */
    double lessons = (double)trop_off_policy_options_of(ours).buffer_size;
    TROP_TRY(set_number(settings, "buffer_size", fmin(1e12, ROWS_PER_LESSON * lessons)));
    if (role == TROP_IMITATOR)
        return set_number(settings, "rate_factor", self->plan.imitation_rate);
    trop_critics_options critics;
    trop_settings_read(ours, &tau_group, &critics);
    TROP_TRY(set_number(settings, "target_networks", critics.tau < 1));
    if (!trop_has_goal(self->hierarchy, level))
        return TROP_OK;
    return set_number(settings, "least_q", -self->hierarchy->attempts[level]);
}

static trop_status add_learner(trop_levels *self, trop_level_role role, int level)
{
    trop_learner *learner = &self->learner;
    trop_store *store = &learner->store;
    trop_settings *settings = TROP_NEW(&store->arena, trop_settings, 1);
    const char *name = trop_arena_print(&store->arena, "%s%s", trop_level_name(level),
                                        role == TROP_IMITATOR ? ".imitator" : "");
    TROP_TRY(store->arena.status);
    TROP_TRY(settle_options(self, role, level, settings));
    trop_learner **inner = &learner->inner[role * TROP_MOST_LEVELS + level];
    TROP_TRY(trop_learner_create(self->plan.algorithms[role], settings,
                                 self->hierarchy->levels[level], 1,
                                 trop_random_stream(learner->seed, name).key, inner));
    trop_store_adopt(store, name, &(*inner)->store);
    trop_store_adopt(store, name, &(*inner)->replay->store);
    return store->arena.status;
}

static trop_status make_room(trop_levels *self)
{
    const trop_hierarchy *h = self->hierarchy;
    trop_store *store = &self->learner.store;
    trop_arena *arena = &store->arena;
    const trop_policy *policy = self->learner.policy;
    const trop_chunk_plan *wants = &self->learner.wants;
    TROP_TRY(trop_check_batch(&self->learner, trop_turn_log_length(h) * wants->streams));
    TROP_TRY(trop_turn_log_init(&self->log, store, policy, &wants->layout, wants->streams));
    self->views = TROP_NEW(arena, float, 2 * (h->observation_size + h->goal_size));
    self->choice = TROP_NEW(arena, float, TROP_MAX(h->goal_size, policy->spaces.action.size));
    self->tags = trop_arena_take(arena, TROP_MOST_LEVELS, sizeof *self->tags);
    TROP_KEEP(store, "turns.success", self->success, TROP_MOST_LEVELS);
    TROP_KEEP(store, "turns.judged", self->turns, TROP_MOST_LEVELS);
    trop_store_random(store, "hindsight.random", self->learner.seed, &self->random);
    return arena->status;
}

trop_status trop_levels_init(trop_levels *self, const trop_levels_plan *plan)
{
    trop_learner *learner = &self->learner;
    const trop_hierarchy *h = self->hierarchy = learner->policy->hierarchy;
    if (learner->policy->options.normalize == TROP_NORMALISE_REWARDS)
        return trop_fail(TROP_BAD_INPUT, "normalize is rewards, which a hierarchy's levels "
                                         "cannot scale; use observations or false");
    self->plan = *plan;
    trop_pace_init(&self->pace, learner);
    learner->observe = observe;
    learner->update = update;
    learner->gather_metrics = gather_metrics;
    learner->wants.layout = trop_layout_of_policy(learner->policy, TROP_FOR_REPLAY);
    learner->wants.steps = 1;
    TROP_TRY(make_room(self));
    for (int level = 0; level <= h->top; level++) {
        for (trop_level_role role = TROP_REINFORCER; role <= TROP_IMITATOR; role++)
            if (plan->algorithms[role])
                TROP_TRY(add_learner(self, role, level));
        declare_metrics(self, level);
        trop_layout layout = trop_layout_of_policy(h->levels[level], TROP_FOR_REPLAY);
        self->chunks[level] = (trop_chunk){
            layout, 1, ROWS_PER_LESSON, TROP_NEW(&learner->store.arena, int32_t, 1),
            TROP_NEW(&learner->store.arena, uint8_t, ROWS_PER_LESSON * layout.row_bytes)};
    }
    return learner->store.arena.status;
}
