#include "algo/off_policy.h"

#include "algo/first_priorities.h"

enum { IN_STEPS, IN_EPISODES };
enum { HIGHEST_PRIORITY, OWN_ERROR };

#define ROWS(X) TROP_REPLAY_OPTIONS(X) TROP_WINDOW_OPTIONS(X) TROP_WARM_UP_OPTIONS(X)
#define TROP_OPTIONS_STRUCT trop_off_policy_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

trop_off_policy_options trop_off_policy_options_of(const trop_settings *settings)
{
    trop_off_policy_options options;
    trop_settings_read(settings, &group, &options);
    return options;
}

static trop_batch upload(trop_off_policy *self, trop_tape *t, trop_transitions *host)
{
    const trop_senses *senses = &self->learner.policy->senses;
    int rows = host->count;
    trop_normalise_rewards(&self->learner.normalisers, host->reward, rows);
    trop_upload all = trop_upload_of(t, host->observation, host->floats);
    trop_batch batch = {.is_for_update = true};
    self->encodings[0].count = self->encodings[1].count = 0;
    if (!self->windows.count) {
        batch.obs =
            trop_observe(t, senses, trop_uploaded(t, all, host->observation, rows, senses->size));
        batch.next_obs = trop_observe(
            t, senses, trop_uploaded(t, all, host->next_observation, rows, senses->size));
        batch.obs.encodings = &self->encodings[0];
        batch.next_obs.encodings = &self->encodings[1];
    }
    batch.action = trop_uploaded(t, all, host->action, rows, self->replay.layout.action.size);
    batch.reward = trop_uploaded(t, all, host->reward, rows, 1);
    batch.discount = trop_uploaded(t, all, host->discount, rows, 1);
    if (self->options.prioritized_replay || self->windows.count)
        batch.weight = trop_uploaded(t, all, host->weight, rows, 1);
    return batch;
}

/* An algorithm sees transitions here too: obs and next_obs are rows of the same windows. */
static trop_batch upload_windows(trop_off_policy *self, trop_tape *t, trop_windows *w)
{
    const trop_senses *senses = &self->learner.policy->senses;
    int rows = w->transitions.count;
    trop_batch batch = upload(self, t, &w->transitions);
    trop_upload all = trop_upload_of(t, w->percepts, w->floats);
    trop_observed windows = trop_observe(
        t, senses, trop_uploaded(t, all, w->percepts, w->steps * w->count, senses->size));
    windows.steps = w->steps;
    windows.burn_in = self->replay.plan.burn_in;
    windows.state = trop_uploaded(t, all, w->state, w->count, self->replay.layout.state.size);
    windows.encodings = self->encodings;
    batch.obs = trop_observed_rows(t, windows, trop_uploaded(t, all, w->row, rows, 1));
    batch.next_obs = trop_observed_rows(t, windows, trop_uploaded(t, all, w->next_row, rows, 1));
    return batch;
}

trop_batch trop_upload_batch(trop_off_policy *self, trop_tape *t)
{
    return self->windows.count ? upload_windows(self, t, &self->windows)
                               : upload(self, t, &self->sampled);
}

static trop_replay *source_of(trop_off_policy *self, int transition)
{
    return transition < self->from_data ? &self->learner.logged->training : &self->replay;
}

static void sample_part(trop_off_policy *self, int first, int count, double beta)
{
    trop_transitions part =
        trop_transitions_part(&self->sampled, &self->replay.layout, first, count);
    if (count)
        trop_replay_sample(source_of(self, first), &part, beta);
}

void trop_draw_batch(trop_off_policy *self)
{
    double first_beta = self->options.priority_beta;
    double beta = first_beta + (1 - first_beta) * fmin(1, self->learner.training.progress);
    if (self->windows.count) {
        trop_windows_sample(&self->windows, source_of(self, 0), beta);
        return;
    }
    sample_part(self, 0, self->from_data, beta);
    sample_part(self, self->from_data, self->sampled.count - self->from_data, beta);
}

trop_tensor trop_next_actions(trop_off_policy *self, trop_tape *t, trop_tensor otherwise)
{
    int rows = self->sampled.count, size = self->replay.layout.action.size;
    float *actions = self->next_actions, *are_missing = actions + (size_t)rows * size;
    memset(actions, 0, sizeof(float) * rows * size);
    for (int i = 0; i < rows; i++)
        are_missing[i] = !trop_replay_next_action(source_of(self, i), self->sampled.ids[i],
                                                  actions + (size_t)i * size);
    trop_upload all = trop_upload_of(t, actions, (size_t)rows * (size + 1));
    trop_tensor stand_ins = trop_multiply(
        t, otherwise, trop_spread(t, trop_uploaded(t, all, are_missing, rows, 1), size));
    return trop_add(t, trop_uploaded(t, all, actions, rows, size), stand_ins);
}

/* A transition's error is the sum of its critics' errors, unweighted. */
static trop_status read_errors(trop_off_policy *self, trop_td td)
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

static trop_td evaluate(trop_off_policy *self, trop_tape *t, const trop_batch *batch)
{
    double least_q = self->learner.options.least_q;
    trop_td td = self->rule.evaluate ? self->rule.evaluate(self, t, batch) : (trop_td){0};
    if (least_q < 0)
        td.y = trop_clamp(t, td.y, least_q, 0);
    return td;
}

static trop_status update(trop_learner *learner)
{
    trop_off_policy *self = (trop_off_policy *)learner;
    trop_metrics *metrics = &learner->training.metrics;
    trop_tape *t = learner->tape;
    trop_transitions *host = self->windows.count ? &self->windows.transitions : &self->sampled;
    self->steps += self->is_offline; /* What is counted in steps then counts updates. */
    if (!self->crew.replay_service)
        trop_draw_batch(self);
    if (self->hindsight)
        TROP_TRY(trop_hindsight_relabel(self->hindsight, host));

    trop_tape_begin(t);
    trop_batch batch = trop_upload_batch(self, t);
    trop_td td = evaluate(self, t, &batch);
    self->rule.improve(self, t, &batch, td);
    if (td.q) {
        trop_record(metrics, "train/q_mean", td.q);
        trop_record(metrics, "train/target_mean", td.y);
    }
    TROP_TRY(trop_tape_end(t));
    if (!self->options.prioritized_replay)
        return TROP_OK;
    TROP_TRY(read_errors(self, td));
    trop_windows_pool_errors(&self->windows, self->errors, self->options.priority_eta);
    if (!self->crew.replay_service)
        trop_prioritise_drawn(self);
    return TROP_OK;
}

trop_status trop_find_errors(trop_off_policy *self, trop_transitions *transitions,
                             trop_windows *windows)
{
    trop_tape *t = self->learner.tape;
    trop_tape_begin(t);
    trop_batch batch =
        windows->count ? upload_windows(self, t, windows) : upload(self, t, transitions);
    batch.is_for_update = false;
    trop_td td = evaluate(self, t, &batch);
    TROP_TRY(trop_tape_end(t));
    return read_errors(self, td);
}

/* Many actors have no turns to count, so their inserts earn updates at a rate. */
static bool follows_inserts(const trop_off_policy *self)
{
    return self->crew.actors || self->crew.samples_per_insert.is_set;
}

static int64_t updates_earned(trop_off_policy *self, const trop_inserts *inserts)
{
    const trop_off_policy_options *o = &self->options;
    const trop_learner *learner = &self->learner;
    if (!follows_inserts(self))
        return o->gradient_steps < 0 ? self->new_steps : o->gradient_steps;
    double steps = (double)inserts->steps;
    double turns = o->train_freq_unit == IN_EPISODES
                       ? (double)inserts->episodes
                       : steps * (double)self->crew.actors / learner->wants.streams;
    if (self->crew.samples_per_insert.is_set)
        self->owed +=
            steps * self->crew.samples_per_insert.value / (double)learner->samples_per_update;
    else if (o->gradient_steps < 0)
        self->owed += steps;
    else
        self->owed += turns * (double)o->gradient_steps / (double)o->train_freq;
    int64_t whole = (int64_t)self->owed;
    self->owed -= (double)whole;
    return whole;
}

static void start_round(trop_off_policy *self, const trop_inserts *inserts)
{
    const trop_off_policy_options *o = &self->options;
    trop_learner *learner = &self->learner;
    /* A replay service starts empty, even in mid-run. */
    int64_t least_held =
        self->crew.replay_service ? TROP_MIN(o->learning_starts, o->buffer_size / 4) : 0;
    if (self->steps > o->learning_starts && inserts->held > least_held) {
        learner->due = updates_earned(self, inserts);
        learner->due += o->warmup_burst && !self->has_started ? o->learning_starts : 0;
        self->has_started = true;
    }
    trop_senses_adapt(&learner->policy->senses);
    trop_metrics_set(&learner->training.metrics, "train/replay_size", (double)inserts->held);
    learner->rounds++;
    self->waited = self->new_steps = 0;
}

void trop_count_inserts(trop_learner *learner, const trop_inserts *inserts)
{
    trop_off_policy *self = (trop_off_policy *)learner;
    const trop_off_policy_options *o = &self->options;
    self->steps += inserts->steps;
    self->new_steps += inserts->steps;
    self->waited += o->train_freq_unit == IN_EPISODES ? inserts->episodes : inserts->steps > 0;
    if (follows_inserts(self) || self->waited >= o->train_freq)
        start_round(self, inserts);
}

static trop_status observe(trop_learner *learner, const trop_chunk *chunk)
{
    trop_off_policy *self = (trop_off_policy *)learner;
    const float *errors = self->first_errors ? self->first_errors : chunk->errors;
    trop_replay_add(&self->replay, chunk);
    if (self->first_errors)
        TROP_TRY(trop_judge_newest(self, chunk, self->first_errors));
    if (errors)
        trop_replay_rate(&self->replay, chunk, errors, self->options.priority_eta);

    trop_inserts inserts = {.held = self->replay.steps};
    for (int stream = 0; stream < chunk->streams; stream++) {
        for (int time = 0; time < chunk->lengths[stream]; time++) {
            trop_row_kind kind = trop_kind_of(&chunk->layout, trop_chunk_row(chunk, time, stream));
            inserts.steps += kind == TROP_ROW_STEP;
            inserts.episodes += kind == TROP_ROW_TERMINATED || kind == TROP_ROW_TRUNCATED;
        }
    }
    trop_count_inserts(learner, &inserts);
    return TROP_OK;
}

static trop_status init_transitions(trop_off_policy *self, const trop_replay_plan *plan)
{
    trop_learner *learner = &self->learner;
    trop_arena *arena = &learner->store.arena;
    const trop_layout *layout = &learner->wants.layout;
    TROP_TRY(trop_check_batch(learner, TROP_MAX(self->options.batch_size, plan->streams)));
    TROP_TRY(trop_replay_init(&self->replay, *layout, plan, learner->seed));
    TROP_TRY(trop_transitions_init(&self->sampled, arena, layout, (int)self->options.batch_size));
    int64_t newest = self->crew.actors ? self->options.batch_size : plan->streams;
    return trop_transitions_init(&self->newest, arena, layout, (int)newest);
}

static trop_status init_windows(trop_off_policy *self, trop_replay_plan plan)
{
    enum { LEAST_WINDOWS = 8 };
    const trop_off_policy_options *o = &self->options;
    trop_learner *learner = &self->learner;
    if (o->burn_in >= o->sequence_length)
        return trop_fail(TROP_BAD_INPUT,
                         "burn_in is %lld, which leaves nothing to train on in a window whose "
                         "sequence_length is %lld; make burn_in the smaller",
                         (long long)o->burn_in, (long long)o->sequence_length);
    if (self->first_errors)
        return trop_fail(TROP_BAD_INPUT,
                         "initial_priority error needs a chunk of steps for a recurrent policy, "
                         "which only actors send; use highest, or set actors");
    plan.burn_in = (int)o->burn_in;
    plan.length = (int)(o->sequence_length - o->burn_in);
    int64_t count = o->batch_windows.is_set ? (int64_t)o->batch_windows.value
                                            : TROP_MAX(LEAST_WINDOWS, o->batch_size / plan.length);
    TROP_TRY(trop_check_batch(learner, count * (o->sequence_length + o->n_steps)));
    TROP_TRY(trop_replay_init(&self->replay, learner->wants.layout, &plan, learner->seed));
    return trop_windows_init(&self->windows, &learner->store.arena, &self->replay, (int)count);
}

/* A share between 0 and 1 leaves each source at least one transition. */
static trop_status share_batch(trop_off_policy *self)
{
    trop_off_policy_options *o = &self->options;
    trop_data_options data = trop_data_options_of(self->learner.settings);
    if (!trop_has_data(&data))
        return TROP_OK;
    if (o->prioritized_replay)
        return trop_fail(TROP_BAD_INPUT, "prioritized_replay does not work with data, whose "
                                         "transitions are all drawn alike; set it to false");
    self->is_offline = trop_is_offline(&data);
    if (self->is_offline) {
        self->from_data = (int)o->batch_size;
        o->buffer_size = o->sequence_length * self->learner.wants.streams; /* It stays empty. */
        return TROP_OK;
    }
    if (self->learner.wants.layout.state.size)
        return trop_fail(TROP_BAD_INPUT, "a recurrent policy cannot mix data with its own steps; "
                                         "set data_share to 1, or recurrent to none");
    int64_t share = llround(data.data_share * (double)o->batch_size);
    self->from_data = (int)TROP_MIN(TROP_MAX(share, data.data_share > 0), o->batch_size - 1);
    return TROP_OK;
}

static trop_status plan_chunks(trop_off_policy *self)
{
    const trop_off_policy_options *o = &self->options;
    trop_learner *learner = &self->learner;
    trop_chunk_plan *wants = &learner->wants;
    bool starts_from_errors = o->prioritized_replay && o->initial_priority == OWN_ERROR;
    if (self->crew.replay_service && !self->crew.actors)
        return trop_fail(TROP_BAD_INPUT, "replay_service is for a run with actors; set that too");
    wants->layout = trop_layout_of_policy(learner->policy, TROP_FOR_REPLAY);
    wants->steps = self->crew.actors ? (int)self->crew.chunk_steps : 1;
    wants->errors = starts_from_errors && self->crew.actors;
    if (starts_from_errors && !self->crew.actors)
        self->first_errors = TROP_NEW(&learner->store.arena, float, 2 * wants->streams);
    return trop_check_batch(learner, (int64_t)wants->steps * wants->streams /
                                         TROP_MAX(1, self->crew.actors));
}

trop_status trop_off_policy_init(trop_off_policy *self, trop_off_policy_rule rule, int members)
{
    const trop_off_policy_options *o = &self->options;
    trop_learner *learner = &self->learner;
    trop_store *store = &learner->store;
    self->options = trop_off_policy_options_of(learner->settings);
    self->rule = rule;
    learner->observe = observe;
    learner->update = update;
    learner->replay = &self->replay;
    self->crew = trop_crew_options_of(learner->settings);
    TROP_TRY(plan_chunks(self));
    TROP_TRY(share_batch(self));

    trop_replay_plan plan = {.capacity = self->crew.replay_service
                                             ? o->sequence_length * learner->wants.streams
                                             : o->buffer_size,
                             .streams = learner->wants.streams,
                             .n_steps = (int)o->n_steps,
                             .gamma = learner->options.gamma,
                             .is_prioritised = o->prioritized_replay,
                             .alpha = o->priority_alpha,
                             .epsilon = o->priority_eps};
    TROP_TRY(learner->wants.layout.state.size ? init_windows(self, plan)
                                              : init_transitions(self, &plan));
    learner->samples_per_update = TROP_MAX(self->windows.transitions.count, self->sampled.count);
    int64_t most = TROP_MAX(learner->samples_per_update, self->newest.count);
    self->q = TROP_NEW(&store->arena, float, most *members);
    self->errors = TROP_NEW(&store->arena, float, most);
    if (rule.needs_next_actions)
        self->next_actions =
            TROP_NEW(&store->arena, float, most *(self->replay.layout.action.size + 1));

    TROP_KEEP(store, "learner.steps", &self->steps, 1);
    TROP_KEEP(store, "learner.waited", &self->waited, 1);
    TROP_KEEP(store, "learner.new_steps", &self->new_steps, 1);
    TROP_KEEP(store, "learner.has_started", &self->has_started, 1);
    if (follows_inserts(self))
        TROP_KEEP(store, "learner.owed", &self->owed, 1);
    if (rule.evaluate) {
        trop_metrics_declare(&learner->training.metrics, "train/q_mean");
        trop_metrics_declare(&learner->training.metrics, "train/target_mean");
    }
    if (!self->is_offline)
        trop_metrics_declare(&learner->training.metrics, "train/replay_size");
    return store->arena.status;
}

trop_status trop_use_hindsight(trop_learner *learner, const trop_goals *goals)
{
    trop_off_policy *self = (trop_off_policy *)learner;
    if (self->windows.count)
        return trop_fail(TROP_BAD_INPUT,
                         "her does not work with a recurrent policy, whose stored memories are of "
                         "the real goal; use frame_stack, or set her to false");
    trop_hindsight_plan plan = {learner->settings,        goals,
                                &learner->policy->senses, &self->replay,
                                &learner->normalisers,    self->sampled.count};
    return trop_hindsight_create(&plan, &learner->store.arena, &self->hindsight);
}

trop_optimiser_options trop_critic_optimiser_options(const trop_off_policy *self)
{
    trop_optimiser_options options = self->learner.optimiser_options;
    options.weight_decay = self->options.weight_decay;
    return options;
}

trop_optimiser_options trop_optimiser_options_at(const trop_off_policy *self, trop_optional rate)
{
    trop_optimiser_options options = self->learner.optimiser_options;
    if (rate.is_set)
        options.learning_rate.start = rate.value;
    return options;
}
