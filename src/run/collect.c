/* Datasets of what a policy does, and of what an agent has done. */
#include "base/text.h"
#include "data/dataset_parts.h"
#include "run/agent.h"

typedef struct {
    trop_policy *policy;
    const trop_collection *plan;
    trop_evaluator player;
    trop_watch watch;
    trop_random random;
    float *before; /* The observation that is being acted on. */
    trop_dataset *dataset;
    trop_progress progress;
    double episode_return;
    int64_t episode_steps;
} collector;

static void add_noise(collector *c)
{
    const trop_env *env = c->player.env;
    const trop_space *space = &env->spaces.action;
    float *action = c->player.action;
    for (int i = 0; i < trop_continuous_actions(&env->spaces); i++) {
        float unit = trop_space_is_bounded(space, i) ? (space->high[i] - space->low[i]) / 2 : 1;
        float noise = (float)c->plan->noise * unit * trop_random_normal(&c->random);
        action[i] = trop_clampf(action[i] + noise, space->low[i], space->high[i]);
    }
    if (trop_random_uniform(&c->random, 0, 1) < c->plan->epsilon)
        trop_spaces_draw_action(&env->spaces, env->observation, &c->random, action);
    if (c->policy)
        trop_remember_action(c->policy, c->player.memory, action);
}

static trop_status take_step(collector *c)
{
    trop_env *env = c->player.env;
    TROP_TRY(trop_evaluator_choose(&c->player, c->policy, c->episode_steps == 0));
    if (c->plan->noise > 0 || c->plan->epsilon > 0)
        add_noise(c);
    memcpy(c->before, env->observation, sizeof(float) * env->spaces.observation_size);
    TROP_TRY(trop_env_step(env, c->player.action));
    uint8_t outcome = env->results.outcome[0];
    if (trop_is_restart_only(outcome))
        return TROP_OK;

    bool terminated = outcome & TROP_TERMINATED, truncated = outcome & TROP_TRUNCATED;
    TROP_TRY(trop_dataset_add(
        c->dataset, &(trop_logged_steps){1, c->before, c->player.action, env->results.reward,
                                         env->results.observation, &terminated, &truncated}));
    trop_progress *progress = &c->progress;
    progress->steps++;
    c->episode_steps++;
    c->episode_return += env->results.reward[0];
    if (trop_ends_episode(outcome)) {
        double mean = progress->episodes++ ? progress->recent_return : 0;
        progress->recent_return = mean + (c->episode_return - mean) / (double)progress->episodes;
        c->episode_return = 0;
        c->episode_steps = 0;
    }
    return TROP_OK;
}

static trop_status check_collection(const trop_collection *plan)
{
    if (plan->steps < 1)
        return trop_fail(TROP_BAD_INPUT, "steps is %lld, but must be 1 or more",
                         (long long)plan->steps);
    if (!(plan->noise >= 0 && plan->noise <= 100 && plan->epsilon >= 0 && plan->epsilon <= 1))
        return trop_fail(
            TROP_BAD_INPUT,
            "noise is %s and epsilon %s, but they must be from 0 to 100 and from 0 to 1",
            trop_double_text(plan->noise).text, trop_double_text(plan->epsilon).text);
    return TROP_OK;
}

static trop_status collect(collector *c, const trop_env_source *source)
{
    TROP_TRY(check_collection(c->plan));
    TROP_TRY(trop_evaluator_open(&c->player, source));
    trop_env *env = c->player.env;
    if (c->plan->noise > 0 && trop_continuous_actions(&env->spaces) == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "noise is for continuous actions, but those of %s are discrete; use "
                         "epsilon, the chance of a random action",
                         env->id);
    TROP_TRY(trop_evaluator_start(&c->player, c->policy, c->plan->seed));
    c->before = TROP_NEW(&env->arena, float, env->spaces.observation_size);
    TROP_TRY(env->arena.status);
    TROP_TRY(trop_dataset_begin(&env->spaces, env->address, source->args, &c->dataset));

    for (double started = trop_seconds(); c->progress.steps < c->plan->steps;) {
        if (trop_watch_is_due(&c->watch)) {
            c->progress.seconds = trop_seconds() - started;
            TROP_TRY(trop_watch_report(&c->watch, &c->progress));
        }
        TROP_TRY(take_step(c));
    }
    return TROP_OK;
}

trop_status trop_dataset_collect(trop_policy *policy, const trop_env_source *env,
                                 const trop_collection *collection, const trop_watcher *watcher,
                                 trop_dataset **out)
{
    if (!env || !collection || !out)
        return trop_fail(TROP_BAD_INPUT, "only the policy and the watcher may be NULL");
    collector c = {
        policy, collection, .watch = {watcher},
        .random = trop_random_stream(collection->seed, "collection"),
        .progress = {.total_steps = collection->steps, .recent_return = NAN, .eval_return = NAN}};
    trop_status status = collect(&c, env);
    trop_evaluator_close(&c.player);
    *out = c.dataset;
    trop_status kept = c.progress.steps ? trop_dataset_finish(*out) : status;
    return trop_dataset_keep_if(kept, out) == TROP_OK ? status : kept;
}

static trop_status copy_stream(const trop_agent *agent, int stream, float *observation,
                               float *frame, trop_dataset *dataset)
{
    const trop_replay *replay = agent->learner->replay;
    const trop_layout *layout = &replay->layout;
    float *action = observation + dataset->spaces.observation_size;
    bool is_in_episode = false;
    int64_t end = replay->written[stream];
    for (int64_t number = TROP_MAX(0, end - replay->ring); number < end; number++) {
        const uint8_t *from = trop_replay_row(replay, (trop_row_id){stream, number});
        trop_dataset_row row = {observation, .kind = trop_kind_of(layout, from)};
        if (row.kind != TROP_ROW_STEP && !is_in_episode)
            continue; /* The ring has overwritten all of this episode's steps. */
        is_in_episode = row.kind == TROP_ROW_STEP;
        trop_column_read(&layout->observation, from, frame);
        trop_senses_unpack(&agent->policy->senses, frame, observation);
        if (is_in_episode) {
            trop_column_read(&layout->action, from, action);
            TROP_TRY(trop_policy_to_env(agent->policy, action, 1, action));
            row.action = action;
            row.reward = trop_reward_of(layout, from) / (float)agent->actor.options.reward_scale;
        }
        TROP_TRY(trop_dataset_put(dataset, &row));
    }
    return TROP_OK;
}

static trop_status copy_replay(const trop_agent *agent, trop_dataset *dataset)
{
    const trop_replay *replay = agent->learner->replay;
    const trop_spaces *spaces = &dataset->spaces;
    float *row = TROP_NEW(&dataset->arena, float, spaces->observation_size + spaces->action.size);
    float *frame = trop_arena_take(&dataset->arena, 1, replay->layout.observation.bytes);
    TROP_TRY(dataset->arena.status);
    for (int stream = 0; stream < replay->plan.streams; stream++)
        TROP_TRY(copy_stream(agent, stream, row, frame, dataset));
    if (agent->actor.options.terminal_reward.is_set)
        trop_dataset_note(dataset, "the run's terminal_reward stands in place of the true reward "
                                   "wherever an episode terminated");
    return trop_dataset_finish(dataset);
}

trop_status trop_dataset_from_replay(trop_agent *agent, trop_dataset **out)
{
    if (!agent || !out)
        return trop_fail(TROP_BAD_INPUT, "trop_dataset_from_replay takes no NULL");
    *out = NULL;
    const trop_policy_info *info = &agent->policy->info;
    if (!agent->learner->replay)
        return trop_fail(TROP_BAD_INPUT, "%s keeps no replay; collect its policy's steps instead",
                         info->algorithm);
    if (agent->actor.options.reward_scale == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "the run's reward_scale is 0, so its replay has no rewards");
    if (agent->actor.options.sign_rewards)
        return trop_fail(TROP_BAD_INPUT, "the run has sign_rewards, so its replay has only the "
                                         "rewards' signs; collect its policy's steps instead");
    TROP_TRY(trop_dataset_begin(&agent->policy->spaces, info->env_id, info->env_args, out));
    return trop_dataset_keep_if(copy_replay(agent, *out), out);
}
