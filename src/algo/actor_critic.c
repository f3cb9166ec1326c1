#include "algo/actor_critic.h"

#define ROWS(X) TROP_CRITICS_OPTIONS(X) TROP_TAU_OPTION(X)
#define TROP_OPTIONS_STRUCT trop_critics_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

trop_status trop_actor_critic_init(trop_actor_critic *self, trop_off_policy_rule rule)
{
    trop_learner *learner = &self->off_policy.learner;
    trop_settings_read(learner->settings, &group, &self->options);
    self->actor = learner->policy;
    self->metrics = &learner->training.metrics;
    int members = (int)self->options.n_critics;
    TROP_TRY(trop_off_policy_init(&self->off_policy, rule, members));
    TROP_TRY(trop_critics_init(&self->critics, learner, members, self->actor->spaces.action.size));

    trop_optimiser_options options = trop_critic_optimiser_options(&self->off_policy);
    TROP_TRY(trop_optimiser_init(&self->critic_adam, &learner->training, "critic", &options,
                                 self->critics.weights, NULL));
    options = trop_optimiser_options_at(&self->off_policy, self->options.actor_learning_rate);
    return trop_optimiser_init(&self->actor_adam, &learner->training, "actor", &options,
                               self->actor->network.weights, NULL);
}

void trop_improve_critics(trop_actor_critic *self, trop_tape *t, trop_tensor loss,
                          bool moves_targets)
{
    trop_minimise_and_track(t, loss, &self->critic_adam,
                            moves_targets ? self->targets.weights : NULL, self->options.tau);
    trop_record(self->metrics, "train/critic_loss", loss);
}
