/* IMPALA (Espeholt et al., arXiv:1802.01561): actor-critic on the unrolls of actors whose policy,
 * mu, lags behind the learner's, pi. V-trace corrects for that. */
#include "algo/algorithms.h"
#include "algo/crew_options.h"
#include "algo/on_policy.h"
#include "data/unrolls.h"

#define IMPALA_OPTIONS(X) \
    X(INT, n_steps, "20", 2, 1e5, "Steps in an unroll") \
    X(INT, batch_unrolls, "32", 1, 1e6, "Unrolls in an update") \
    X(INT, buffer_size, "10000", 1, 1e12, "Steps kept for a samples_per_insert above 1") \
    X(REAL, rho_cap, "1", 1e-3, 1e9, "Limit of pi / mu where it weighs a step's own error") \
    X(REAL, trace_cap, "1", 0, 1e9, "Limit of pi / mu where it passes later errors back") \
    X(BOOL, normalize_advantage, "false", 0, 0, "Standardise each batch's advantages") \
    X(REAL, ent_coef, "0.01", 0, 1e3, "Weight of the entropy bonus") \
    X(REAL, vf_coef, "0.5", 0, 1e3, "Weight of the value loss")

typedef struct {
    IMPALA_OPTIONS(TROP_OPTION_FIELD)
} impala_options;

typedef struct {
    trop_learner learner;
    impala_options options;
    trop_network value;
    trop_optimiser optimiser;
    trop_replay replay;
    trop_unrolls unrolls;
    int fresh; /* So many of a batch's unrolls are learned from for the first time. */
    trop_encodings encodings;
} impala;

typedef struct {
    trop_observed obs;
    trop_tensor action, log_mu, reward, discount, is_step, weight;
} batch;

/* Section 4.2: V moves to the V-trace target, and pi along A grad log pi and towards entropy. */
static void improve(impala *m, trop_tape *t, const batch *b)
{
    const impala_options *o = &m->options;
    trop_distribution pi = trop_policy_distribution(t, m->learner.policy, b->obs);
    trop_tensor log_pi = trop_log_prob(t, pi, b->action);
    trop_tensor value = trop_forward(t, &m->value, b->obs);
    trop_tensor ratio = trop_importance_ratio(t, log_pi, b->log_mu, b->is_step);
    trop_returns v = trop_vtrace(t, &(trop_vtrace_inputs){ratio, b->reward, b->discount, value,
                                                          b->obs.steps, o->rho_cap, o->trace_cap});
    if (o->normalize_advantage)
        v.advantage = trop_standardised(t, v.advantage, b->weight);

    trop_tensor gain = trop_weighted_mean(t, trop_multiply(t, log_pi, v.advantage), b->weight);
    trop_tensor entropy = trop_weighted_mean(t, trop_entropy(t, pi), b->weight);
    trop_tensor value_loss = trop_scale(t, trop_squared_error(t, value, v.target, b->weight), 0.5);
    trop_tensor objective = trop_add_scaled(t, gain, o->ent_coef, entropy);
    trop_maximise(t, trop_add_scaled(t, objective, -o->vf_coef, value_loss), &m->optimiser);

    trop_metrics *metrics = &m->learner.training.metrics;
    trop_record(metrics, "train/policy_loss", trop_scale(t, gain, -1));
    trop_record(metrics, "train/value_loss", value_loss);
    trop_record(metrics, "train/entropy_loss", trop_scale(t, entropy, -1));
    trop_record(metrics, "train/rho",
                trop_multiply(t, trop_clamp(t, ratio, 0, o->rho_cap), b->weight));
}

static batch upload(impala *m, trop_tape *t)
{
    const trop_unrolls *u = &m->unrolls;
    const trop_senses *senses = &m->learner.policy->senses;
    const trop_layout *layout = &m->replay.layout;
    int rows = u->rows * u->count;
    trop_upload all = trop_upload_of(t, u->percepts, u->floats);
    batch b;
    b.obs = trop_observe(t, senses, trop_uploaded(t, all, u->percepts, rows, senses->size));
    b.obs.steps = u->rows;
    if (layout->state.size)
        b.obs.state = trop_uploaded(t, all, u->state, u->count, layout->state.size);
    b.obs.encodings = &m->encodings;
    m->encodings.count = 0;
    b.action = trop_uploaded(t, all, u->action, rows, layout->action.size);
    b.log_mu = trop_uploaded(t, all, u->log_prob, rows, 1);
    b.reward = trop_uploaded(t, all, u->reward, rows, 1);
    b.discount = trop_uploaded(t, all, u->discount, rows, 1);
    b.is_step = trop_uploaded(t, all, u->is_step, rows, 1);
    b.weight = trop_uploaded(t, all, u->weight, rows, 1);
    return b;
}

static trop_status update(trop_learner *learner)
{
    impala *m = (impala *)learner;
    trop_unrolls *u = &m->unrolls;
    trop_unrolls_deal(u, m->fresh);
    trop_normalise_rewards(&learner->normalisers, u->reward, u->rows * u->count);
    trop_tape_begin(learner->tape);
    batch b = upload(m, learner->tape);
    improve(m, learner->tape, &b);
    return trop_tape_end(learner->tape);
}

static trop_status observe(trop_learner *learner, const trop_chunk *chunk)
{
    impala *m = (impala *)learner;
    trop_replay_add(&m->replay, chunk);
    trop_senses_adapt(&learner->policy->senses);
    learner->due = trop_unrolls_queued(&m->unrolls) / m->fresh;
    learner->rounds++;
    return TROP_OK;
}

static bool is_sound(const trop_learner *learner)
{
    const impala *m = (const impala *)learner;
    return m->unrolls.turn < m->replay.plan.streams &&
           learner->due <= trop_unrolls_queued(&m->unrolls) / m->fresh;
}

/* A stream must hold what one actor alone can queue before a batch is due. Each of its chunks adds
 * an unroll to each of its streams, or two if every step ends an episode. */
static trop_status init_queue(impala *m, const trop_crew_options *crew)
{
    const impala_options *o = &m->options;
    trop_learner *learner = &m->learner;
    double uses = crew->samples_per_insert.is_set ? crew->samples_per_insert.value : 1;
    if (uses < 1 || uses > (double)o->batch_unrolls)
        return trop_fail(TROP_BAD_INPUT,
                         "samples_per_insert is %g, but impala learns from every unroll, and has a "
                         "new one in every batch; make it from 1 to batch_unrolls, %lld",
                         uses, (long long)o->batch_unrolls);
    m->fresh = (int)lround((double)o->batch_unrolls / uses);
    int streams = learner->wants.streams, per_actor = streams / (int)TROP_MAX(1, crew->actors);
    int64_t queue = (m->fresh / per_actor + 3) * 2 * o->n_steps * streams;
    trop_replay_plan plan = {.capacity = uses > 1 ? TROP_MAX(queue, o->buffer_size) : queue,
                             .streams = streams,
                             .gamma = learner->options.gamma,
                             .length = (int)o->n_steps};
    learner->samples_per_update = o->batch_unrolls * o->n_steps;
    TROP_TRY(trop_check_batch(learner, o->batch_unrolls * (o->n_steps + 1)));
    learner->replay = &m->replay;
    TROP_TRY(trop_replay_init(&m->replay, learner->wants.layout, &plan, learner->seed));
    return trop_unrolls_init(&m->unrolls, &learner->store, &m->replay, (int)o->batch_unrolls);
}

#define TROP_OPTIONS_STRUCT impala_options
static const trop_option_group own_options = TROP_OPTION_GROUP(IMPALA_OPTIONS);

static trop_status init(trop_learner *learner)
{
    impala *m = (impala *)learner;
    trop_crew_options crew = trop_crew_options_of(learner->settings);
    trop_settings_read(learner->settings, &own_options, &m->options);
    learner->observe = observe;
    learner->update = update;
    learner->is_sound = is_sound;
    learner->wants.layout = trop_layout_of_policy(learner->policy, TROP_FOR_UNROLLS);
    learner->wants.steps = (int)m->options.n_steps;
    TROP_TRY(trop_value_init(&m->value, learner));
    TROP_TRY(init_queue(m, &crew));
    return trop_optimiser_init(&m->optimiser, &learner->training, "total",
                               &learner->optimiser_options, learner->policy->network.weights,
                               m->value.weights);
}

#define FEATURES(X) TROP_MEMORY_OPTIONS(X) TROP_MASK_OPTION(X) TROP_GAUSSIAN_OPTIONS(X)
#define ALL_OPTIONS(X) \
    IMPALA_OPTIONS(X) TROP_CREW_OPTIONS(X) TROP_CRITIC_OPTION(X) TROP_COMMON_OPTIONS(X) FEATURES(X)

const trop_algorithm trop_impala = {
    .name = "impala",
    .summary = "IMPALA: any actions, from many actors whose lag V-trace corrects",
    .continuous = TROP_GAUSSIAN,
    .discrete = TROP_CATEGORICAL,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS("actors", "4", "n_envs", "8", "steps", "1000000", "learning_rate",
                           "2e-4", "max_grad_norm", "40", "ortho_init", "true"),
    .metrics =
        TROP_WORDS("train/policy_loss", "train/value_loss", "train/entropy_loss", "train/rho"),
    .size = sizeof(impala),
    .init = init,
};
