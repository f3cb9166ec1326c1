/* Judging an off-policy learner on the episodes that it has not learned from. */
#include "algo/batches.h"

enum { MOST_STEPS = 20000 }; /* Of more, an even sample is taken. */

typedef struct {
    double steps, action_error, baseline_error, td_error;
} totals;

/* The mean over the entries: of the squared difference in the environment's units, or for a
 * discrete entry of 1 if the choices differ. */
static double error_between(const trop_policy *policy, const float *chosen, const float *logged)
{
    const trop_space *space = &policy->spaces.action;
    double total = 0;
    for (int i = 0; i < space->size; i++) {
        float held = trop_space_is_bounded(space, i) ? trop_clampf(chosen[i], -1, 1) : chosen[i];
        double difference = policy->half_range[i] * (held - logged[i]);
        total += i < trop_continuous_actions(&policy->spaces) ? difference * difference
                                                              : chosen[i] != logged[i];
    }
    return total / space->size;
}

static trop_status add_batch(trop_off_policy *self, const trop_transitions *host, totals *sum)
{
    const trop_policy *policy = self->learner.policy;
    const trop_logged *logged = self->learner.logged;
    trop_tape *t = logged->tape;
    trop_tape_begin(t);
    trop_batch batch = trop_upload_batch(self, t, &self->sampled, &self->windows);
    batch.is_for_update = false;
    trop_tensor chosen = trop_best_action(t, policy, batch.obs), td_error = NULL;
    if (self->rule.evaluate) {
        trop_td td = self->rule.evaluate(self, t, &batch);
        td_error = trop_squared_error(t, td.q, td.y, batch.weight);
        td_error = trop_scale(t, td_error, 1.0 / td.q->shape.members);
    }
    TROP_TRY(trop_tape_end(t));
    TROP_TRY(trop_read(t, chosen, logged->chosen));
    float mean_td_error = NAN;
    if (td_error)
        TROP_TRY(trop_read(t, td_error, &mean_td_error));

    size_t size = policy->spaces.action.size;
    for (int i = 0; i < host->count; i++) {
        const float *action = host->action + i * size;
        double weight = batch.weight ? host->weight[i] : 1;
        sum->action_error += weight * error_between(policy, logged->chosen + i * size, action);
        sum->baseline_error += weight * error_between(policy, logged->usual_action, action);
    }
    sum->td_error += (double)mean_td_error * host->count;
    sum->steps += host->count;
    return TROP_OK;
}

static trop_status add_steps(trop_off_policy *self, const trop_replay *replay, totals *sum)
{
    trop_transitions *batch = &self->sampled;
    int64_t stride = 1 + (replay->steps - 1) / MOST_STEPS, seen = 0;
    for (trop_row_id id = {0}; id.number < replay->written[0];) {
        batch->count = 0;
        for (; id.number < replay->written[0] && batch->count < self->options.batch_size;
             id.number++)
            if (trop_kind_of(&replay->layout, trop_replay_row(replay, id)) == TROP_ROW_STEP &&
                seen++ % stride == 0)
                batch->ids[batch->count++] = id;
        trop_replay_gather(replay, batch);
        if (batch->count)
            TROP_TRY(add_batch(self, batch, sum));
    }
    return TROP_OK;
}

static trop_status add_windows(trop_off_policy *self, trop_replay *replay, totals *sum)
{
    while (sum->steps < (double)TROP_MIN(replay->steps, MOST_STEPS)) {
        trop_windows_sample(&self->windows, replay, 0);
        TROP_TRY(add_batch(self, &self->windows.transitions, sum));
    }
    return TROP_OK;
}

trop_status trop_learner_judge(trop_learner *learner, trop_held_out_score *out)
{
    trop_off_policy *self = (trop_off_policy *)learner;
    trop_logged *logged = learner->logged;
    int batch_size = self->sampled.count, most = batch_size + self->windows.transitions.count;
    if (!logged->chosen)
        logged->chosen = TROP_NEW(&learner->store.arena, float,
                                  (size_t)most * learner->policy->spaces.action.size);
    TROP_TRY(learner->store.arena.status);
    totals sum = {0};
    trop_status status = self->windows.count ? add_windows(self, &logged->held_out, &sum)
                                             : add_steps(self, &logged->held_out, &sum);
    self->sampled.count = batch_size;
    *out = (trop_held_out_score){logged->held_out_episodes, logged->held_out.steps,
                                 sum.action_error / sum.steps, sum.baseline_error / sum.steps,
                                 sum.td_error / sum.steps};
    return status;
}
