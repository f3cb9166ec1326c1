#include "algo/on_policy.h"

#include "rl/advantage.h"

enum { GAE, MONTE_CARLO };
enum { ROWS_AT_ONCE = 128 };

#define ROWS(X) TROP_ROLLOUT_OPTIONS(X) TROP_SEQUENCE_OPTION(X)
#define TROP_OPTIONS_STRUCT trop_on_policy_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

static trop_tensor upload_states(trop_tape *t, const trop_rollout *r, const float *states,
                                 int first, int count)
{
    int size = r->layout.state.size;
    return size ? trop_input(t, states + (size_t)first * size, (trop_shape){1, count, size}) : NULL;
}

/* Each row has the state that the policy really had there, so it can be valued by itself. */
static trop_tensor values_from(trop_on_policy *self, trop_tape *t, int first)
{
    const trop_rollout *r = &self->rollout;
    const trop_senses *senses = &self->learner.policy->senses;
    trop_shape shape = {1, TROP_MIN(r->rows - first, ROWS_AT_ONCE), senses->size};
    trop_tensor raw = trop_input(t, r->all.observation + (size_t)first * senses->size, shape);
    trop_observed obs = trop_observe(t, senses, raw);
    obs.state = upload_states(t, r, r->states, first, shape.rows);
    return trop_forward(t, &self->value, obs);
}

/* A pass takes two blocks of rows, so that two threads can take one each. */
static trop_status predict_values(trop_on_policy *self)
{
    trop_rollout *r = &self->rollout;
    trop_tape *t = self->learner.tape;
    for (int first = 0; first < r->rows; first += 2 * ROWS_AT_ONCE) {
        int second = first + ROWS_AT_ONCE;
        trop_tape_begin(t);
        trop_tensor values = values_from(self, t, first);
        trop_tensor more = second < r->rows ? values_from(self, t, second) : NULL;
        TROP_TRY(trop_tape_end(t));
        TROP_TRY(trop_read(t, values, r->all.value + first));
        if (more)
            TROP_TRY(trop_read(t, more, r->all.value + second));
    }
    return TROP_OK;
}

static void estimate_returns(trop_on_policy *self)
{
    const trop_on_policy_options *o = &self->options;
    trop_rollout *r = &self->rollout;
    trop_samples *all = &r->all;
    trop_normalise_rewards(&self->learner.normalisers, r->reward, r->rows);
    trop_trajectory rows = {r->rows, r->kind, r->reward, all->value};
    trop_gae(&rows, self->learner.options.gamma, o->returns == GAE ? o->gae_lambda : 1,
             all->advantage);
    trop_rollout_keep_steps(r);

    for (int i = 0; i < r->rows; i++)
        all->target[i] = all->advantage[i] + all->value[i];
    if (o->normalize_returns) {
        trop_standardise(all->target, r->rows);
        for (int i = 0; i < r->rows; i++)
            all->advantage[i] = all->target[i] - all->value[i];
    }
    double missed = trop_summarise(all->advantage, r->rows).variance;
    double total = trop_summarise(all->target, r->rows).variance;
    trop_metrics_set(self->metrics, "train/explained_variance",
                     total > 0 ? 1 - missed / total : NAN);
}

static trop_status observe(trop_learner *learner, const trop_chunk *chunk)
{
    trop_on_policy *self = (trop_on_policy *)learner;
    trop_senses *senses = &learner->policy->senses;
    double seen = senses->moments ? senses->moments->count : 0;
    int steps = trop_rollout_take(&self->rollout, chunk);
    learner->rounds++;
    /* A new normaliser's first rollout was made with unscaled inputs, and only calibrates it. */
    if (steps == 0 || seen == steps) {
        trop_senses_adapt(senses);
        return TROP_OK;
    }
    TROP_TRY(predict_values(self));
    estimate_returns(self);
    learner->due = (int64_t)self->rule.epochs * trop_rollout_minibatches(&self->rollout);
    return TROP_OK;
}

static trop_minibatch upload(trop_on_policy *self, trop_tape *t, const trop_samples *host, int rows)
{
    const trop_policy *policy = self->learner.policy;
    const trop_rollout *r = &self->rollout;
    trop_upload all = trop_upload_of(t, host->observation, host->target + rows - host->observation);
    trop_minibatch batch;
    batch.obs = trop_observe(t, &policy->senses,
                             trop_uploaded(t, all, host->observation, rows, policy->senses.size));
    batch.obs.steps = r->length;
    batch.obs.state = upload_states(t, r, r->first_states, 0, rows / r->length);
    batch.obs.encodings = &self->encodings;
    self->encodings.count = 0;
    batch.action = trop_uploaded(t, all, host->action, rows, policy->spaces.action.size);
    batch.old_log_prob = trop_uploaded(t, all, host->log_prob, rows, 1);
    batch.old_value = trop_uploaded(t, all, host->value, rows, 1);
    batch.advantage = trop_uploaded(t, all, host->advantage, rows, 1);
    batch.target = trop_uploaded(t, all, host->target, rows, 1);
    return batch;
}

static trop_status update(trop_learner *learner)
{
    trop_on_policy *self = (trop_on_policy *)learner;
    trop_tape *t = learner->tape;
    const trop_samples *host = &self->rollout.minibatch;
    int rows = trop_rollout_next_minibatch(&self->rollout);
    if (self->options.normalize_advantage)
        trop_standardise(host->advantage, rows);

    trop_tape_begin(t);
    trop_minibatch batch = upload(self, t, host, rows);
    self->rule.improve(self, t, &batch);
    TROP_TRY(trop_tape_end(t));
    if (self->rule.review)
        TROP_TRY(self->rule.review(self));
    /* The normaliser stands still from the start of a rollout to the last update on it. */
    if (learner->due == 0)
        trop_senses_adapt(&learner->policy->senses);
    return TROP_OK;
}

static bool is_sound(const trop_learner *learner)
{
    return !learner->due || trop_rollout_can_deal(&((const trop_on_policy *)learner)->rollout);
}

void trop_on_policy_step(trop_on_policy *self, trop_tape *t, trop_distribution pi,
                         trop_tensor objective, trop_tensor value_loss)
{
    const trop_on_policy_options *o = &self->options;
    trop_tensor loss = TROP_APPLY(t, blend, objective, value_loss, .a = -1, .b = (float)o->vf_coef);
    if (o->ent_coef > 0)
        loss = trop_add_scaled(t, loss, -o->ent_coef, trop_mean(t, trop_entropy(t, pi)));
    trop_minimise(t, loss, &self->optimiser);

    trop_record(self->metrics, "train/loss", loss);
    trop_record(self->metrics, "train/value_loss", value_loss);
    trop_record(self->metrics, "train/entropy_loss", trop_scale(t, trop_entropy(t, pi), -1));
    if (pi.log_std)
        trop_record(self->metrics, "train/std", trop_exp(t, pi.log_std));
}

trop_status trop_on_policy_init(trop_on_policy *self, trop_on_policy_rule rule)
{
    static const char *const metrics[] = {"train/loss", "train/value_loss", "train/entropy_loss",
                                          "train/explained_variance"};
    trop_learner *learner = &self->learner;
    const trop_spaces *spaces = &learner->policy->spaces;
    trop_settings_read(learner->settings, &group, &self->options);
    self->rule = rule;
    self->metrics = &learner->training.metrics;
    for (int i = 0; i < TROP_COUNT(metrics); i++)
        trop_metrics_declare(self->metrics, metrics[i]);
    if (spaces->action.kind == TROP_CONTINUOUS)
        trop_metrics_declare(self->metrics, "train/std");

    learner->observe = observe;
    learner->update = update;
    learner->is_sound = is_sound;
    learner->wants.layout = trop_layout_of_policy(learner->policy, TROP_FOR_ROLLOUT);
    learner->wants.steps = (int)self->options.n_steps;
    learner->wants.episodes = (int)self->options.rollout_episodes;
    TROP_TRY(trop_check_batch(learner, self->options.n_steps * learner->wants.streams));
    trop_rollout_plan plan = {learner->wants.layout, learner->wants.streams, learner->wants.steps,
                              rule.batch_size, (int)self->options.sequence_length};
    TROP_TRY(trop_rollout_init(&self->rollout, &learner->store, &plan, learner->seed));
    TROP_TRY(trop_value_init(&self->value, learner));
    return trop_optimiser_init(&self->optimiser, &learner->training, "total",
                               &learner->optimiser_options, learner->policy->network.weights,
                               self->value.weights);
}
