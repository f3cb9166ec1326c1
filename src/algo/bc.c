/* Behaviour cloning (Pomerleau, NIPS 1988), and DAgger (Ross et al., arXiv:1011.0686), which clones
 * a teacher in the states that the student itself gets into. run/teacher.c supplies the labels. */
#include "algo/algorithms.h"
#include "algo/dagger.h"
#include "algo/off_policy.h"

#define BC_OPTIONS(X) \
    X(CHOICE, loss, "auto", "auto|squared|likelihood", 0, \
      "Squared error or negative log-likelihood; auto is the latter if actions are discrete")

enum { AUTO, SQUARED, LIKELIHOOD };

typedef struct {
    BC_OPTIONS(TROP_OPTION_FIELD)
} bc_options;

typedef struct {
    trop_off_policy off_policy;
    int loss;
    trop_optimiser adam;
} bc;

/* Summed over the entries. That of a choice is between its probabilities and a one-hot vector. */
static trop_tensor squared_errors(trop_tape *t, const trop_policy *policy, const trop_batch *b)
{
    if (policy->plan.kind != TROP_CATEGORICAL)
        return trop_sum_columns(
            t, TROP_APPLY(t, squared_error, trop_best_action(t, policy, b->obs), b->action));
    trop_tensor p = trop_exp(t, trop_policy_distribution(t, policy, b->obs).log_probs);
    trop_tensor chosen = trop_reshape(t, b->action, (trop_shape){1, p->shape.rows, 1});
    trop_tensor squares = trop_sum_columns(t, trop_multiply(t, p, p));
    trop_tensor each = trop_shift(t, trop_add_scaled(t, squares, -2, trop_pick(t, p, chosen)), 1);
    return trop_sum_columns(t, trop_reshape(t, each, b->action->shape));
}

static trop_tensor surprises(trop_tape *t, const trop_policy *policy, const trop_batch *b)
{
    trop_distribution pi = trop_policy_distribution(t, policy, b->obs);
    return trop_scale(t, trop_log_prob(t, pi, b->action), -1);
}

static void improve(trop_off_policy *self, trop_tape *t, const trop_batch *b, trop_td unused)
{
    bc *m = (bc *)self;
    const trop_policy *policy = self->learner.policy;
    (void)unused;
    trop_tensor each = (m->loss == SQUARED ? squared_errors : surprises)(t, policy, b);
    trop_tensor loss = trop_mean(t, b->weight ? trop_multiply(t, each, b->weight) : each);
    trop_minimise(t, loss, &m->adam);
    trop_record(&self->learner.training.metrics, "train/loss", loss);
}

#define TROP_OPTIONS_STRUCT bc_options
static const trop_option_group own_options = TROP_OPTION_GROUP(BC_OPTIONS);

static int loss_for(const trop_settings *settings, const trop_spaces *spaces)
{
    bc_options options;
    trop_settings_read(settings, &own_options, &options);
    if (options.loss != AUTO)
        return options.loss;
    return trop_continuous_actions(spaces) == spaces->action.size ? SQUARED : LIKELIHOOD;
}

/* A likelihood needs a deviation, and a tanh needs bounds. */
static trop_policy_kind continuous_kind(const trop_settings *settings, const trop_spaces *spaces)
{
    bool is_bounded = true;
    for (int i = 0; i < spaces->action.size; i++)
        is_bounded &= trop_space_is_bounded(&spaces->action, i);
    return is_bounded && loss_for(settings, spaces) == SQUARED ? TROP_DETERMINISTIC : TROP_GAUSSIAN;
}

static trop_status init(trop_learner *learner)
{
    bc *m = (bc *)learner;
    const trop_policy *policy = learner->policy;
    m->loss = loss_for(learner->settings, &policy->spaces);
    if (m->loss == SQUARED && policy->spaces.structure.discrete_action_entries)
        return trop_fail(TROP_BAD_INPUT, "loss is squared, but the actions mix continuous and "
                                         "discrete entries; use likelihood");
    if (policy->options.normalize == TROP_NORMALISE_REWARDS)
        return trop_fail(TROP_BAD_INPUT,
                         "normalize is rewards, but %s learns nothing from those; "
                         "use observations or false",
                         policy->plan.algorithm);
    TROP_TRY(trop_off_policy_init(&m->off_policy, (trop_off_policy_rule){.improve = improve}, 0));
    trop_optimiser_options adam = trop_critic_optimiser_options(&m->off_policy);
    return trop_optimiser_init(&m->adam, &learner->training, "policy", &adam,
                               policy->network.weights, NULL);
}

#define CLONING_OPTIONS(X) \
    BC_OPTIONS(X) \
    TROP_BATCH_OPTIONS(X) \
    TROP_SENSES_OPTIONS(X) TROP_MASK_OPTION(X) TROP_NETWORK_OPTIONS(X) TROP_OPTIMISER_OPTIONS(X)
#define CLONING \
    .continuous = TROP_GAUSSIAN, .discrete = TROP_CATEGORICAL, .continuous_kind = continuous_kind, \
    .only_imitates = true, .metrics = TROP_WORDS("train/loss"), .size = sizeof(bc), .init = init

#define ALL_BC_OPTIONS(X) \
    TROP_DATASET_OPTIONS(X) CLONING_OPTIONS(X) TROP_MEMORY_OPTIONS(X) TROP_WINDOW_SHAPE_OPTIONS(X)

const trop_algorithm trop_bc = {
    .name = "bc",
    .summary = "Behaviour cloning: imitates the actions in a dataset, of any kind",
    .options = TROP_OPTION_LIST(ALL_BC_OPTIONS),
    .defaults = TROP_WORDS(TROP_OFFLINE_DEFAULTS),
    .needs_data = true,
    CLONING,
};

#define ALL_DAGGER_OPTIONS(X) TROP_TEACHER_OPTIONS(X) TROP_ROUND_OPTIONS(X) CLONING_OPTIONS(X)

const trop_algorithm trop_dagger = {
    .name = "dagger",
    .summary = "DAgger: imitates a teacher, who labels the states that the student gets into",
    .options = TROP_OPTION_LIST(ALL_DAGGER_OPTIONS),
    .defaults = TROP_WORDS("learning_rate", "1e-3", "batch_size", "64", "train_freq", "200",
                           "gradient_steps", "400", "normalize", "observations"),
    CLONING,
};
