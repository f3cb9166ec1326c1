#include "algo/batches.h"

static trop_batch upload_transitions(trop_off_policy *self, trop_tape *t, trop_transitions *host)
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
    trop_batch batch = upload_transitions(self, t, &w->transitions);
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

trop_batch trop_upload_batch(trop_off_policy *self, trop_tape *t, trop_transitions *transitions,
                             trop_windows *windows)
{
    return windows->count ? upload_windows(self, t, windows)
                          : upload_transitions(self, t, transitions);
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
