#include "algo/off_policy.h"

#include "algo/batches.h"
#include "algo/priorities.h"

enum { HIGHEST_PRIORITY, OWN_ERROR };

#define TROP_OPTIONS_STRUCT trop_off_policy_options
static const trop_option_group group = TROP_OPTION_GROUP(TROP_SAMPLING_OPTIONS);

trop_off_policy_options trop_off_policy_options_of(const trop_settings *settings)
{
    trop_off_policy_options options;
    trop_settings_read(settings, &group, &options);
    return options;
}

trop_td trop_evaluate_batch(trop_off_policy *self, trop_tape *t, const trop_batch *batch)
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
    self->pace.steps += self->is_offline; /* What is counted in steps then counts updates. */
    if (!self->crew.replay_service)
        trop_draw_batch(self);
    if (self->hindsight)
        TROP_TRY(trop_hindsight_relabel(self->hindsight, host));

    trop_tape_begin(t);
    trop_batch batch = trop_upload_batch(self, t, &self->sampled, &self->windows);
    trop_td td = trop_evaluate_batch(self, t, &batch);
    self->rule.improve(self, t, &batch, td);
    if (td.q) {
        trop_record(metrics, "train/q_mean", td.q);
        trop_record(metrics, "train/target_mean", td.y);
    }
    TROP_TRY(trop_tape_end(t));
    if (!self->options.prioritized_replay)
        return TROP_OK;
    TROP_TRY(trop_read_errors(self, td));
    trop_windows_pool_errors(&self->windows, self->errors, self->options.priority_eta);
    if (!self->crew.replay_service)
        trop_prioritise_drawn(self);
    return TROP_OK;
}

void trop_count_inserts(trop_learner *learner, trop_inserts inserts, int64_t held)
{
    trop_off_policy *self = (trop_off_policy *)learner;
    /* A replay service starts empty, even in mid-run. */
    int64_t too_few = self->crew.replay_service ? TROP_MIN(self->pace.options.learning_starts,
                                                           self->options.buffer_size / 4)
                                                : 0;
    if (!trop_pace_count(&self->pace, inserts, held > too_few))
        return;
    trop_senses_adapt(&learner->policy->senses);
    trop_metrics_set(&learner->training.metrics, "train/replay_size", (double)held);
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
    trop_count_inserts(learner, trop_inserts_in(chunk), self->replay.steps);
    return TROP_OK;
}

static bool is_sound(const trop_learner *learner)
{
    const trop_off_policy *self = (const trop_off_policy *)learner;
    bool can_draw = self->replay.steps > 0 || self->is_offline || self->crew.replay_service;
    return (can_draw || !learner->due) && self->pace.owed >= 0 && self->pace.owed < 1;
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

static trop_status init_replay(trop_off_policy *self)
{
    const trop_off_policy_options *o = &self->options;
    const trop_learner *learner = &self->learner;
    trop_replay_plan plan = {.capacity = self->crew.replay_service
                                             ? o->sequence_length * learner->wants.streams
                                             : o->buffer_size,
                             .streams = learner->wants.streams,
                             .n_steps = (int)o->n_steps,
                             .gamma = learner->options.gamma,
                             .is_prioritised = o->prioritized_replay,
                             .alpha = o->priority_alpha,
                             .epsilon = o->priority_eps};
    return learner->wants.layout.state.size ? init_windows(self, plan)
                                            : init_transitions(self, &plan);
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
    trop_learner *learner = &self->learner;
    trop_store *store = &learner->store;
    self->options = trop_off_policy_options_of(learner->settings);
    self->rule = rule;
    learner->observe = observe;
    learner->update = update;
    learner->is_sound = is_sound;
    learner->replay = &self->replay;
    self->crew = trop_crew_options_of(learner->settings);
    TROP_TRY(plan_chunks(self));
    TROP_TRY(share_batch(self));

    TROP_TRY(init_replay(self));
    learner->samples_per_update = TROP_MAX(self->windows.transitions.count, self->sampled.count);
    int64_t most = TROP_MAX(learner->samples_per_update, self->newest.count);
    self->q = TROP_NEW(&store->arena, float, (size_t)most *members);
    self->errors = TROP_NEW(&store->arena, float, most);
    if (rule.needs_next_actions)
        self->next_actions =
            TROP_NEW(&store->arena, float, (size_t)most *(self->replay.layout.action.size + 1));

    trop_pace_init(&self->pace, learner);
    TROP_KEEP(store, "learner.has_started", &self->pace.has_started, 1);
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
