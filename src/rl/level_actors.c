#include "rl/level_actors.h"

#define ROWS(X) TROP_LEVEL_EXPLORATION_OPTIONS(X) TROP_TEACHER_SHARE_OPTIONS(X)
#define TROP_OPTIONS_STRUCT trop_level_actor_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

trop_status trop_level_actors_init(trop_actor *actor, const trop_settings *settings, uint64_t seed)
{
    const trop_hierarchy *h = actor->policy->hierarchy;
    trop_store *store = &actor->store;
    int64_t streams = actor->plan.streams, action_size = actor->policy->spaces.action.size;
    trop_level_actors *actors = actor->levels = TROP_NEW(&store->arena, trop_level_actors, 1);
    TROP_TRY(store->arena.status);
    trop_settings_read(settings, &group, &actors->options);
    trop_store_random(store, "turns.random", seed, &actors->random);
    actors->views = TROP_NEW(&store->arena, float, (h->observation_size + h->goal_size) * streams);
    actors->best = TROP_NEW(&store->arena, float, TROP_MAX(action_size, h->goal_size) * streams);
    int64_t offsets = action_size * streams;
    actors->offsets = TROP_NEW(&store->arena, float, offsets);
    TROP_KEEP(store, "turns.offsets", actors->offsets, offsets);
    for (int level = 0; level <= h->top; level++) {
        trop_actor *own = &actors->each[level];
        const char *name = trop_level_name(level);
        /* The hierarchy's actor writes the chunk, so these need no room for one. */
        trop_chunk_plan plan = {trop_layout_of_policy(h->levels[level], TROP_FOR_REPLAY),
                                (int)streams};
        TROP_TRY(trop_actor_init(own, h->levels[level], settings, &plan,
                                 trop_random_stream(seed, name).key));
        own->exploration.options.exploration_initial_eps = actors->options.random_choices;
        own->exploration.options.exploration_final_eps = actors->options.random_choices;
        trop_store_adopt(store, name, &own->store);
    }
    return store->arena.status;
}

void trop_level_actors_free(trop_level_actors *actors)
{
    for (int level = 0; actors && level < TROP_MOST_LEVELS; level++)
        trop_actor_free(&actors->each[level]);
}

static float *state_of(const trop_actor *actor, int stream)
{
    return actor->next_states + (size_t)stream * trop_state_size_of(actor->policy);
}

static bool happens(trop_level_actors *actors, double chance)
{
    return trop_random_uniform(&actors->random, 0, 1) < chance;
}

/* The teacher knows no subgoal, and plays for 0.75 H to H steps. */
static void give_to_teacher(trop_actor *actor, int stream, trop_turn *turn)
{
    trop_level_actors *actors = actor->levels;
    size_t size = actor->policy->spaces.action.size;
    turn->mode = TROP_TAUGHT;
    turn->is_timed = 1;
    turn->limit -= (float)trop_random_below(&actors->random, (uint64_t)turn->limit / 4 + 1);
    for (size_t i = 0; i < size; i++)
        actors->offsets[stream * size + i] =
            (float)actors->options.teacher_noise * trop_random_normal(&actors->random);
}

/* Says how the turn that a level has just opened is played. A test takes in all turns below it. */
static void set_mode(trop_actor *actor, int stream, int level)
{
    trop_level_actors *actors = actor->levels;
    const trop_hierarchy *h = actor->policy->hierarchy;
    const float *state = state_of(actor, stream);
    trop_turn *below = trop_turn_of(h, state, level - 1);
    if (actors->has_teacher && happens(actors, actors->options.teacher_share))
        give_to_teacher(actor, stream, below);
    else if (trop_turn_of(h, state, level)->mode == TROP_TESTED ||
             happens(actors, actors->options.test_rate))
        below->mode = TROP_TESTED;
}

/* Its actor and its policy each answer for all streams at once, if any stream needs them to. */
static trop_status choose_at(trop_actor *actor, int level, const float *observations)
{
    trop_level_actors *actors = actor->levels;
    const trop_hierarchy *h = actor->policy->hierarchy;
    trop_actor *own = &actors->each[level];
    const trop_spaces *spaces = &own->policy->spaces;
    size_t streams = actor->plan.streams, size = spaces->action.size;
    bool any_explores = false, any_is_tested = false;
    for (size_t i = 0; i < streams; i++) {
        const float *state = state_of(actor, (int)i);
        const trop_turn *turn = trop_turn_of(h, state, level);
        any_explores |= trop_must_choose(h, state, level) && turn->mode != TROP_TESTED;
        any_is_tested |= trop_must_choose(h, state, level) && turn->mode == TROP_TESTED;
        trop_level_view(h, level, observations + i * h->observation_size, turn->goal,
                        actors->views + i * spaces->observation_size);
    }
    own->now = actor->now;
    if (any_explores)
        TROP_TRY(trop_actor_act(own, actors->views));
    if (any_is_tested)
        TROP_TRY(trop_policy_decide(h->levels[level], actors->views, streams, NULL, actors->best));
    for (size_t i = 0; i < streams; i++) {
        float *state = state_of(actor, (int)i);
        if (!trop_must_choose(h, state, level))
            continue;
        bool is_tested = trop_turn_of(h, state, level)->mode == TROP_TESTED;
        const float *observation = observations + i * h->observation_size;
        float *choice = (is_tested ? actors->best : own->env_action) + i * size;
        if (level)
            trop_choice_to_subgoal(&h->subgoals, observation, choice);
        trop_take_choice(h, state, level, observation, choice);
        if (level)
            set_mode(actor, (int)i, level);
        else
            memcpy(actor->action + i * size, choice, sizeof(float) * size);
    }
    return TROP_OK;
}

trop_status trop_level_actors_act(trop_actor *actor, const float *observations)
{
    const trop_policy *policy = actor->policy;
    const trop_hierarchy *h = policy->hierarchy;
    for (size_t i = 0; i < (size_t)actor->plan.streams; i++) {
        float *state = state_of(actor, (int)i);
        memcpy(state, actor->memories + i * trop_memory_size(policy) + policy->senses.size,
               sizeof(float) * trop_state_size_of(policy));
        trop_renew_turns(h, state, observations + i * h->observation_size);
    }
    for (int level = h->top; level >= 0; level--)
        TROP_TRY(choose_at(actor, level, observations));
    return trop_policy_to_env(policy, actor->action, actor->plan.streams, actor->env_action);
}

trop_status trop_follow_teacher(trop_actor *actor, const float *teachers_actions)
{
    const trop_policy *policy = actor->policy;
    size_t size = policy->spaces.action.size;
    for (int stream = 0; stream < actor->plan.streams; stream++) {
        if (trop_turn_of(policy->hierarchy, state_of(actor, stream), 0)->mode != TROP_TAUGHT)
            continue;
        for (size_t i = stream * size; i < (stream + 1) * size; i++)
            actor->action[i] = trop_clampf(teachers_actions[i] + actor->levels->offsets[i], -1, 1);
    }
    return trop_policy_to_env(policy, actor->action, actor->plan.streams, actor->env_action);
}
