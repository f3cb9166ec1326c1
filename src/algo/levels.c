#include "algo/levels.h"

#include "algo/actor_critic.h"
#include "base/text.h"

enum { IN_STEPS, IN_EPISODES };
enum { RECENT_TURNS = 100, ROWS_PER_LESSON = 2 };

#define ROWS(X) TROP_ROUND_OPTIONS(X) TROP_WARM_UP_OPTIONS(X)
#define TROP_OPTIONS_STRUCT trop_off_policy_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

#undef TROP_OPTIONS_STRUCT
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

/* An attempt as it is kept, and saved. */
typedef struct {
    float reward, is_final, is_missed, mode_below;
    float numbers[]; /* From, to, and the choice. */
} record;

static size_t choice_size(const trop_levels *self)
{
    return TROP_MAX(self->hierarchy->goal_size, self->learner.policy->spaces.action.size);
}

static size_t record_size(const trop_levels *self)
{
    return sizeof(record) / sizeof(float) + 2 * (size_t)self->hierarchy->observation_size +
           choice_size(self);
}

static size_t attempts_below(const trop_hierarchy *h, int level)
{
    size_t count = 0;
    while (level--)
        count += h->attempts[level];
    return count;
}

static record *record_of(const trop_levels *self, int stream, int level, int attempt)
{
    const trop_hierarchy *h = self->hierarchy;
    size_t number = stream * attempts_below(h, h->top + 1) + attempts_below(h, level) + attempt;
    return (record *)(self->records + number * record_size(self));
}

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

static trop_played_turn recall_turn(trop_levels *self, int stream, int level)
{
    const trop_turn *turn = trop_turn_of(self->hierarchy, self->state, level);
    size_t size = self->hierarchy->observation_size;
    for (int i = 0; i < (int)turn->attempts; i++) {
        const record *r = record_of(self, stream, level, i);
        self->attempts[i] = (trop_attempt){.from = r->numbers,
                                           .to = r->numbers + size,
                                           .choice = r->numbers + 2 * size,
                                           .reward = r->reward,
                                           .is_final = r->is_final != 0,
                                           .is_missed = r->is_missed != 0,
                                           .mode_below = (int)r->mode_below};
    }
    return (trop_played_turn){level, turn->goal, (int)turn->mode, self->attempts,
                              (int)turn->attempts};
}

static record *newest_record(const trop_levels *self, int stream, int level)
{
    const trop_turn *turn = trop_turn_of(self->hierarchy, self->state, level);
    return record_of(self, stream, level, (int)turn->attempts - 1);
}

/* A turn that ends is the end of an attempt of the level above. */
static trop_status end_turn(trop_levels *self, int stream, int level)
{
    const trop_hierarchy *h = self->hierarchy;
    trop_played_turn turn = recall_turn(self, stream, level);
    bool is_judged = trop_has_goal(h, level) && turn.mode != TROP_TAUGHT;
    bool is_reached = is_judged && trop_has_reached(h, &turn, turn.count - 1, turn.goal);
    if (is_judged) {
        self->turns[level]++;
        self->success[level] += (is_reached - self->success[level]) /
                                (double)TROP_MIN(self->turns[level], RECENT_TURNS);
    }
    if (level < h->top) {
        record *above = newest_record(self, stream, level + 1);
        above->is_missed = !is_reached;
        above->mode_below = (float)turn.mode;
    }
    return self->plan.learn_from(self, &turn);
}

/* The row after a step holds the turns as they were while it was taken. */
static trop_status follow_step(trop_levels *self, int stream, const uint8_t *row,
                               const uint8_t *next_row)
{
    const trop_hierarchy *h = self->hierarchy;
    const trop_layout *layout = &self->learner.wants.layout;
    size_t size = h->observation_size;
    trop_row_kind kind = trop_kind_of(layout, next_row);
    trop_column_read(&layout->state, next_row, self->state);
    bool is_new = true;
    for (int level = 0; level <= h->top; level++) {
        record *r = newest_record(self, stream, level);
        if (is_new) {
            *r = (record){0};
            trop_column_read(&layout->observation, row, r->numbers);
            if (level)
                memcpy(r->numbers + 2 * size, trop_turn_of(h, self->state, level - 1)->goal,
                       sizeof(float) * h->goal_size);
            else
                trop_column_read(&layout->action, row, r->numbers + 2 * size);
        }
        trop_column_read(&layout->observation, next_row, r->numbers + size);
        r->reward += trop_reward_of(layout, row);
        r->is_final = kind == TROP_ROW_TERMINATED;
        is_new &= trop_turn_of(h, self->state, level)->attempts == 1;
    }
    const float *next_observation = newest_record(self, stream, 0)->numbers + size;
    int ended =
        kind == TROP_ROW_OPEN ? trop_turns_ended(h, self->state, next_observation) : h->top + 1;
    for (int level = 0; level < ended; level++)
        TROP_TRY(end_turn(self, stream, level));
    return TROP_OK;
}

static void start_round(trop_levels *self)
{
    const trop_off_policy_options *o = &self->options;
    if (self->steps > o->learning_starts)
        self->learner.due = o->gradient_steps < 0 ? self->new_steps : o->gradient_steps;
    for (int level = 0; level <= self->hierarchy->top; level++)
        trop_senses_adapt(&self->hierarchy->levels[level]->senses);
    self->learner.rounds++;
    self->waited = self->new_steps = 0;
}

/* A chunk has at most one step in each stream. */
static trop_status observe(trop_learner *learner, const trop_chunk *chunk)
{
    trop_levels *self = (trop_levels *)learner;
    int steps = 0, episodes = 0;
    for (int stream = 0; stream < chunk->streams; stream++) {
        if (!chunk->lengths[stream])
            continue;
        const uint8_t *next_row = trop_chunk_row(chunk, 1, stream);
        TROP_TRY(follow_step(self, stream, trop_chunk_row(chunk, 0, stream), next_row));
        steps++;
        episodes += trop_kind_of(&chunk->layout, next_row) != TROP_ROW_OPEN;
    }
    self->steps += steps;
    self->new_steps += steps;
    self->waited += self->options.train_freq_unit == IN_EPISODES ? episodes : steps > 0;
    if (self->waited >= self->options.train_freq)
        start_round(self);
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

/* An inner learner has its algorithm's options, with the hierarchy's values where that has them. */
static trop_status settle_options(trop_levels *self, trop_level_role role, int level,
                                  trop_settings *settings)
{
    const trop_algorithm *algorithm = self->plan.algorithms[role];
    const trop_settings *ours = self->learner.settings;
    const trop_option_group *const groups[] = {algorithm->options,
                                               TROP_OPTION_LIST(TROP_INNER_LEARNER_OPTIONS), NULL};
    TROP_TRY(trop_settings_init(settings, &self->learner.store.arena, algorithm->name, groups,
                                algorithm->defaults));
    for (int i = 0; i < ours->count; i++)
        if (trop_settings_find(settings, ours->list[i].option->name))
            TROP_TRY(trop_settings_set(settings, ours->list[i].option->name, ours->list[i].text));
    TROP_TRY(set_number(settings, "train_freq", 1e9)); /* The rounds are the hierarchy's. */
    TROP_TRY(set_number(settings, "buffer_size",
                        fmin(1e12, ROWS_PER_LESSON * (double)self->options.buffer_size)));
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
    int64_t attempts = (int64_t)attempts_below(h, h->top + 1);
    int64_t records = attempts * self->learner.wants.streams;
    TROP_TRY(trop_check_batch(&self->learner, records));
    self->records = TROP_NEW(arena, float, record_size(self) * records);
    self->attempts = TROP_NEW(arena, trop_attempt, attempts);
    self->state = TROP_NEW(arena, float, trop_state_size_of(self->learner.policy));
    self->views = TROP_NEW(arena, float, 2 * (h->observation_size + h->goal_size));
    self->choice = TROP_NEW(arena, float, choice_size(self));
    self->tags = trop_arena_take(arena, TROP_MOST_LEVELS, sizeof *self->tags);
    TROP_KEEP(store, "turns.records", self->records, records * (int64_t)record_size(self));
    TROP_KEEP(store, "turns.success", self->success, TROP_MOST_LEVELS);
    TROP_KEEP(store, "turns.judged", self->turns, TROP_MOST_LEVELS);
    TROP_KEEP(store, "learner.steps", &self->steps, 1);
    TROP_KEEP(store, "learner.waited", &self->waited, 1);
    TROP_KEEP(store, "learner.new_steps", &self->new_steps, 1);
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
    trop_settings_read(learner->settings, &group, &self->options);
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
