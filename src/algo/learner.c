#include "algo/learner.h"

#include "algo/logged.h"
#include "base/text.h"

/* Looking for a NaN makes a GPU finish its work, so it is done now and then. No weight moves in
 * the meantime. */
enum { UPDATES_PER_CHECK = 64 };
enum { MOST_BATCH_NUMBERS = 1 << 29 };

#define ROWS(X) \
    TROP_LEARNER_OPTIONS(X) \
    TROP_CRITIC_OPTION(X) TROP_LAYER_NORM_OPTION(X) TROP_INNER_LEARNER_OPTIONS(X)
#define TROP_OPTIONS_STRUCT trop_learner_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

static trop_status init(trop_learner *learner, const trop_algorithm *algorithm)
{
    trop_store *store = &learner->store;
    trop_settings_read(learner->settings, &group, &learner->options);
    trop_settings_read(learner->settings, &trop_optimiser_group, &learner->optimiser_options);
    learner->optimiser_options.learning_rate.start *= learner->options.rate_factor;
    learner->tape = trop_tape_create(store, "learner.random", learner->seed);
    TROP_TRY(store->arena.status);
    trop_training_init(&learner->training, learner->tape);
    for (const char *const *name = algorithm->metrics; *name; name++)
        trop_metrics_declare(&learner->training.metrics, *name);
    TROP_KEEP(store, "learner.updates", &learner->updates, 1);
    TROP_KEEP(store, "learner.due", &learner->due, 1);
    TROP_KEEP(store, "learner.rounds", &learner->rounds, 1);
    TROP_TRY(trop_normalisers_init(&learner->normalisers, store, learner->policy,
                                   learner->wants.streams, learner->options.gamma,
                                   learner->options.clip_reward));
    TROP_TRY(algorithm->init(learner));
    return store->arena.status;
}

trop_status trop_learner_create(const trop_algorithm *algorithm, const trop_settings *settings,
                                trop_policy *policy, int streams, uint64_t seed, trop_learner **out)
{
    trop_arena arena = {0};
    trop_learner *learner = *out = trop_arena_take(&arena, 1, algorithm->size);
    if (!learner)
        return TROP_FAILED;
    *learner = (trop_learner){.store = {.arena = arena,
                                        .device = policy->store.device,
                                        .file_bytes = policy->store.file_bytes},
                              .policy = policy,
                              .settings = settings,
                              .seed = seed,
                              .wants.streams = streams};
    trop_status status = init(learner, algorithm);
    if (status != TROP_OK) {
        trop_learner_destroy(learner);
        *out = NULL;
    }
    return status;
}

void trop_learner_destroy(trop_learner *learner)
{
    if (!learner)
        return;
    for (int i = 0; i < TROP_MOST_INNER_LEARNERS; i++)
        trop_learner_destroy(learner->inner[i]);
    if (learner->replay)
        trop_replay_free(learner->replay);
    if (learner->logged) {
        trop_replay_free(&learner->logged->training);
        trop_replay_free(&learner->logged->held_out);
    }
    trop_store_free(&learner->store);
}

trop_status trop_learner_observe(trop_learner *learner, const trop_chunk *chunk)
{
    trop_normalisers_observe(&learner->normalisers, chunk);
    return learner->observe(learner, chunk);
}

trop_status trop_learner_update(trop_learner *learner)
{
    trop_metrics_next_update(&learner->training.metrics);
    learner->due--;
    learner->updates++;
    TROP_TRY(learner->update(learner));
    return learner->updates % UPDATES_PER_CHECK ? TROP_OK : trop_training_check(&learner->training);
}

bool trop_learner_is_sound(const trop_learner *learner)
{
    for (int i = 0; i < TROP_MOST_INNER_LEARNERS; i++)
        if (learner->inner[i] && !trop_learner_is_sound(learner->inner[i]))
            return false;
    return (!learner->replay || trop_replay_is_sound(learner->replay)) &&
           (!learner->is_sound || learner->is_sound(learner));
}

trop_status trop_learner_check(trop_learner *learner)
{
    for (int i = 0; i < TROP_MOST_INNER_LEARNERS; i++)
        if (learner->inner[i])
            TROP_TRY(trop_training_check(&learner->inner[i]->training));
    return trop_training_check(&learner->training);
}

trop_status trop_learner_collect_metrics(trop_learner *learner)
{
    for (int i = 0; i < TROP_MOST_INNER_LEARNERS; i++)
        if (learner->inner[i])
            TROP_TRY(trop_metrics_collect(&learner->inner[i]->training.metrics));
    if (learner->gather_metrics)
        learner->gather_metrics(learner);
    return trop_metrics_collect(&learner->training.metrics);
}

trop_status trop_check_batch(const trop_learner *learner, int64_t rows)
{
    const trop_policy *policy = learner->policy;
    int64_t most =
        MOST_BATCH_NUMBERS / ((int64_t)trop_memory_size(policy) + policy->spaces.action.size + 4);
    if (rows <= most)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "a batch or rollout would have %lld steps, but the limit for this task is "
                     "%lld; lower batch_size, n_steps or n_envs",
                     (long long)rows, (long long)most);
}

trop_network_plan trop_critic_plan(const trop_learner *learner, int members, int action_size)
{
    const trop_policy *policy = learner->policy;
    const trop_ints *widths = &learner->options.critic_arch;
    trop_network_plan plan = {.name = "critic",
                              .members = members,
                              .inputs = policy->senses.width + action_size,
                              .hidden = widths->count ? *widths : policy->options.net_arch,
                              .activation = policy->options.activation,
                              .is_orthogonal = policy->options.ortho_init,
                              .norm = learner->options.layer_norm ? TROP_LAYER_NORM
                                                                  : policy->network.plan.norm,
                              .heads = {{"output", 1, 1}},
                              .least_q = (float)learner->options.least_q};
    plan.encoder = policy->network.plan.encoder;
    plan.encoder.starts_from_zero = true;
    return plan;
}

trop_status trop_critics_init(trop_network *critics, trop_learner *learner, int members,
                              int action_size)
{
    trop_network_plan plan = trop_critic_plan(learner, members, action_size);
    TROP_TRY(trop_network_lay_out(critics, &learner->store, &plan));
    return trop_network_randomise(critics, learner->seed);
}

trop_status trop_value_init(trop_network *value, trop_learner *learner)
{
    trop_network_plan plan = trop_critic_plan(learner, 1, 0);
    plan.shared_encoder = &learner->policy->network.encoder;
    TROP_TRY(trop_network_lay_out(value, &learner->store, &plan));
    return trop_network_randomise(value, learner->seed);
}

trop_status trop_target_init(trop_network *target, trop_learner *learner,
                             const trop_network *network)
{
    if (learner->options.target_networks)
        return trop_network_copy(target, &learner->store, network);
    *target = *network;
    target->weights = NULL;
    return TROP_OK;
}

bool trop_is_inherited(const trop_settings *settings)
{
    const trop_setting *source = trop_settings_find(settings, "init_from");
    return source && !trop_same_name(source->text, "none");
}
