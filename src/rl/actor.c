#include "rl/actor.h"

#include "env/env.h"
#include "rl/level_actors.h"

enum { RANDOM_WARM_UP, POLICY_WARM_UP };

#define ROWS(X) TROP_WARM_UP_OPTIONS(X) TROP_SDE_PERIOD_OPTION(X) TROP_SHAPING_OPTIONS(X)
#define TROP_OPTIONS_STRUCT trop_actor_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

trop_actor_options trop_actor_options_of(const trop_settings *settings)
{
    trop_actor_options options;
    trop_settings_read(settings, &group, &options);
    return options;
}

static trop_shape weight_noise_shape(const trop_actor *actor)
{
    trop_shape shape = actor->policy->network.log_std->shape;
    return (trop_shape){actor->plan.streams, shape.rows, shape.cols};
}

trop_status trop_actor_init(trop_actor *actor, const trop_policy *policy,
                            const trop_settings *settings, const trop_chunk_plan *plan,
                            uint64_t seed)
{
    *actor = (trop_actor){.store.device = policy->store.device, .policy = policy, .plan = *plan};
    trop_store *store = &actor->store;
    size_t streams = plan->streams, actions = streams * policy->spaces.action.size;
    actor->options = trop_actor_options_of(settings);
    TROP_TRY(trop_exploration_init(&actor->exploration, store, settings, &policy->spaces,
                                   plan->streams, seed));
    TROP_TRY(trop_chunk_init(&actor->chunk, store, plan->layout, plan->streams, plan->steps));
    actor->tape = trop_tape_create(store, "actor.random", seed);
    actor->memories = TROP_NEW(&store->arena, float, trop_memory_size(policy) * streams);
    actor->recording = trop_recording_create(&store->arena, store->device, actor->memories);
    actor->next_states = TROP_NEW(&store->arena, float, trop_state_size_of(policy) * streams);
    actor->next_percept = TROP_NEW(&store->arena, float, policy->senses.size);
    actor->action = TROP_NEW(&store->arena, float, actions);
    actor->env_action = TROP_NEW(&store->arena, float, actions);
    actor->log_prob = TROP_NEW(&store->arena, float, streams);
    TROP_KEEP(store, "actor.steps", &actor->now.steps, 1);
    TROP_KEEP(store, "actor.episodes", &actor->now.episodes, 1);
    TROP_KEEP(store, "actor.epsilon", &actor->epsilon, 1);
    TROP_KEEP(store, "actor.chunk_steps", &actor->chunk_steps, 1);
    TROP_KEEP(store, "actor.chunk_episodes", &actor->chunk_episodes, 1);
    if (trop_remembers(policy))
        TROP_KEEP(store, "actor.memories", actor->memories,
                  (int64_t)(streams * trop_memory_size(policy)));
    if (policy->hierarchy)
        TROP_TRY(trop_level_actors_init(actor, settings, seed));
    if (policy->options.use_sde) {
        trop_shape s = weight_noise_shape(actor);
        actor->weight_noise = trop_store_allocate(store, sizeof(float) * streams * s.rows * s.cols);
        trop_array noise = {
            "actor.weight_noise", TROP_F32, 3, {s.members, s.rows, s.cols}, actor->weight_noise};
        trop_store_add(store, noise, true);
        TROP_KEEP(store, "actor.noise_age", &actor->noise_age, 1);
    }
    return store->arena.status;
}

void trop_actor_free(trop_actor *actor)
{
    trop_level_actors_free(actor->levels);
    trop_store_free(&actor->store);
}

/* It has a pass of its own, so that acting is the same pass at every step. */
static trop_status age_weight_noise(trop_actor *actor)
{
    trop_tape *t = actor->tape;
    if (actor->noise_age == 0) {
        trop_tape_begin(t);
        trop_tensor fresh = trop_normal(t, weight_noise_shape(actor));
        if (t->status == TROP_OK)
            TROP_MAP(t->device, copy, 1, trop_size(fresh), actor->weight_noise, fresh->value,
                     .add = false);
        TROP_TRY(trop_tape_end(t));
    }
    if (++actor->noise_age == actor->options.sde_sample_freq)
        actor->noise_age = 0;
    return TROP_OK;
}

static trop_sample sample_policy(trop_actor *actor, trop_tape *t, trop_observed obs)
{
    const trop_policy *policy = actor->policy;
    if (!trop_policy_is_stochastic(policy))
        return (trop_sample){.action = trop_best_action(t, policy, obs)};
    trop_distribution pi = trop_policy_distribution(t, policy, obs);
    if (actor->weight_noise)
        pi.weight_noise = trop_constant(t, actor->weight_noise, weight_noise_shape(actor));
    if (policy->plan.kind == TROP_SQUASHED_GAUSSIAN)
        return trop_squashed_gaussian(t, pi);
    trop_tensor action = trop_draw(t, pi);
    return (trop_sample){action, trop_log_prob(t, pi, action)};
}

static trop_status run_policy(trop_actor *actor)
{
    trop_tape *t = actor->tape;
    trop_encodings encodings;
    trop_tape_begin(t);
    trop_observed obs =
        trop_recall(t, actor->policy, actor->memories, actor->plan.streams, &encodings);
    trop_sample sample = sample_policy(actor, t, obs);
    TROP_TRY(trop_tape_end(t));
    TROP_TRY(trop_read_states(t, &encodings, actor->next_states));
    if (actor->plan.layout.log_prob.size)
        TROP_TRY(trop_read(t, sample.log_prob, actor->log_prob));
    return trop_read(t, sample.action, actor->action);
}

/* Only the numbers in memory differ from step to step, so the first pass is played again. */
static trop_status ask_policy(trop_actor *actor)
{
    if (actor->weight_noise)
        TROP_TRY(age_weight_noise(actor));
    if (trop_recording_can_play(actor->recording))
        return trop_recording_play(actor->recording);
    actor->tape->device = trop_recording_start(actor->recording);
    trop_status status = run_policy(actor);
    actor->tape->device = actor->store.device;
    if (status == TROP_OK)
        trop_recording_keep(actor->recording);
    return status;
}

trop_status trop_actor_act(trop_actor *actor, const float *observations)
{
    const trop_spaces *spaces = &actor->policy->spaces;
    int streams = actor->plan.streams;
    trop_show(actor->policy, observations, streams, actor->memories);
    if (actor->levels)
        return trop_level_actors_act(actor, observations);
    bool is_random = actor->now.steps < actor->options.learning_starts &&
                     actor->options.warmup_actions == RANDOM_WARM_UP;
    if (!is_random || trop_state_size_of(actor->policy))
        TROP_TRY(ask_policy(actor));
    actor->epsilon = trop_epsilon(&actor->exploration, &actor->now);
    for (int stream = 0; stream < streams; stream++) {
        float *action = actor->action + (size_t)stream * spaces->action.size;
        const float *observation = observations + (size_t)stream * spaces->observation_size;
        if (is_random)
            trop_act_randomly(&actor->exploration, observation, action);
        else
            trop_explore(&actor->exploration, stream, actor->epsilon, observation, action);
    }
    return trop_policy_to_env(actor->policy, actor->action, streams, actor->env_action);
}

static trop_row_kind kind_after(const trop_actor_options *o, uint8_t outcome)
{
    if (outcome & TROP_TERMINATED || (outcome & TROP_LIFE_LOST && o->terminal_on_life_loss))
        return TROP_ROW_TERMINATED;
    return outcome & TROP_TRUNCATED ? TROP_ROW_TRUNCATED : TROP_ROW_OPEN;
}

static float *memory_of(const trop_actor *actor, int stream)
{
    return actor->memories + stream * trop_memory_size(actor->policy);
}

static trop_step step_of(trop_actor *actor, int stream, const trop_env_results *results)
{
    const trop_actor_options *o = &actor->options;
    const trop_policy *policy = actor->policy;
    const trop_senses *senses = &policy->senses;
    size_t i = stream;
    trop_step step = {.observation = memory_of(actor, stream),
                      .action = actor->action + i * policy->spaces.action.size,
                      .log_prob = actor->log_prob[i],
                      .next_observation =
                          results->observation + i * policy->spaces.observation_size,
                      .next_kind = kind_after(o, results->outcome[i]),
                      .state = memory_of(actor, stream) + senses->size,
                      .next_state = actor->next_states + i * trop_state_size_of(policy)};
    step.reward = trop_shaped_reward(o, results->reward[i], step.next_kind == TROP_ROW_TERMINATED);
    if (!senses->is_raw) {
        trop_percept_follow(senses->percept, actor->next_percept, step.observation, step.action);
        trop_senses_pack(senses, step.next_observation, actor->next_percept);
        step.next_observation = actor->next_percept;
    }
    return step;
}

void trop_actor_observe(trop_actor *actor, const trop_env_results *results)
{
    for (int stream = 0; stream < actor->plan.streams; stream++) {
        uint8_t outcome = results->outcome[stream];
        if (trop_is_restart_only(outcome))
            continue;
        trop_step step = step_of(actor, stream, results);
        trop_chunk_add(&actor->chunk, stream, &step);
        actor->now.steps++;
        actor->now.episodes += trop_ends_episode(outcome);
        if (step.next_kind != TROP_ROW_OPEN) {
            actor->chunk_episodes++;
            trop_actor_forget(actor, stream);
        } else if (trop_remembers(actor->policy)) {
            trop_advance(actor->policy, memory_of(actor, stream), step.action, step.next_state);
        }
    }
    actor->chunk_steps++;
}

void trop_actor_repeat(trop_actor *actor, const trop_step *step)
{
    uint8_t outcome = step->next_kind == TROP_ROW_TERMINATED  ? TROP_TERMINATED
                      : step->next_kind == TROP_ROW_TRUNCATED ? TROP_TRUNCATED
                                                              : 0;
    trop_show(actor->policy, step->observation, 1, actor->memories);
    trop_policy_from_env(actor->policy, step->action, 1, actor->action);
    trop_actor_observe(actor, &(trop_env_results){(float *)step->next_observation,
                                                  (float *)&step->reward, &outcome});
}

void trop_actor_forget(trop_actor *actor, int stream)
{
    trop_exploration_end_episode(&actor->exploration, stream);
    for (int level = 0; actor->levels && level <= actor->policy->hierarchy->top; level++)
        trop_exploration_end_episode(&actor->levels->each[level].exploration, stream);
    memset(memory_of(actor, stream), 0, sizeof(float) * trop_memory_size(actor->policy));
}

bool trop_actor_has_chunk(const trop_actor *actor)
{
    return actor->chunk_steps >= actor->plan.steps ||
           (actor->plan.episodes && actor->chunk_episodes >= actor->plan.episodes);
}

bool trop_actor_is_sound(const trop_actor *actor)
{
    const trop_policy *policy = actor->policy;
    for (int stream = 0; policy->hierarchy && stream < actor->plan.streams; stream++)
        if (!trop_turns_are_sound(policy->hierarchy,
                                  memory_of(actor, stream) + policy->senses.size))
            return false;
    return !trop_actor_has_chunk(actor) && trop_chunk_is_sound(&actor->chunk, actor->chunk_steps);
}

void trop_actor_clear_chunk(trop_actor *actor)
{
    trop_chunk_clear(&actor->chunk);
    actor->chunk_steps = actor->chunk_episodes = 0;
}

void trop_actor_start_rollout(trop_actor *actor)
{
    actor->noise_age = 0;
}
