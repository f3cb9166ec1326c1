/* The synchronous runner: one thread takes turns at acting and learning, so a seed fixes it all. */
#include "run/agent.h"

enum { EVALUATIONS_PER_RUN = 10, ROWS_PER_RUN = 100 };

static trop_status let_watcher_look(trop_agent *agent)
{
    if (!trop_watch_is_due(&agent->watch))
        return TROP_OK;
    return trop_watch_report(&agent->watch, trop_agent_progress(agent));
}

static trop_status count_episodes(trop_agent *agent)
{
    const trop_env_results *results = &agent->env->results;
    for (int copy = 0; copy < agent->env->copies; copy++) {
        if (trop_is_restart_only(results->outcome[copy]))
            continue;
        trop_episodes_add_step(&agent->episodes, copy, results->reward[copy]);
        if (!trop_ends_episode(results->outcome[copy]))
            continue;
        trop_episode episode = trop_episodes_finish(&agent->episodes, copy);
        trop_curve_add(&agent->training_curve, agent->actor.now.steps, episode.total);
        TROP_TRY(trop_folder_add_episode(&agent->folder, &episode));
    }
    return TROP_OK;
}

static trop_status take_step(trop_agent *agent)
{
    trop_actor *actor = &agent->actor;
    TROP_TRY(trop_actor_act(actor, agent->env->observation));
    TROP_TRY(trop_env_step(agent->env, actor->env_action));
    trop_actor_observe(actor, &agent->env->results);
    if (trop_actor_has_chunk(actor)) {
        TROP_TRY(trop_learner_observe(agent->learner, &actor->chunk));
        trop_actor_clear_chunk(actor);
    }
    return count_episodes(agent);
}

static trop_status make_due_updates(trop_agent *agent)
{
    trop_learner *learner = agent->learner;
    agent->actor.now.fraction = (double)agent->actor.now.steps / (double)agent->horizon;
    learner->training.progress = agent->actor.now.fraction;
    while (learner->due > 0) {
        TROP_TRY(trop_learner_update(learner));
        TROP_TRY(let_watcher_look(agent));
    }
    if (agent->actor_round == learner->rounds)
        return TROP_OK;
    agent->actor_round = learner->rounds;
    trop_actor_start_rollout(&agent->actor);
    if (agent->acting_policy == agent->policy)
        return TROP_OK;
    return trop_store_copy(&agent->acting_policy->store, &agent->policy->store);
}

static bool has_met_a_goal(const trop_agent *agent)
{
    const trop_run_options *run = &agent->run;
    const trop_episodes *episodes = &agent->episodes;
    if (run->max_episodes && episodes->count >= run->max_episodes)
        return true;
    if (run->target_return.is_set && agent->progress.eval_return >= run->target_return.value)
        return true;
    return run->target_train_return.is_set && episodes->count >= TROP_RECENT_EPISODES &&
           trop_episodes_mean(episodes, episodes->recent_returns, TROP_RECENT_EPISODES) >=
               run->target_train_return.value;
}

/* The first step after `last` at which something that is done every so often is due. */
static int64_t next_time(const trop_agent *agent, trop_optional period, int per_run, int64_t last)
{
    int64_t steps =
        period.is_set ? (int64_t)ceil(period.value) : TROP_MAX(1, agent->horizon / per_run);
    return steps ? (last / steps + 1) * steps : INT64_MAX;
}

static trop_status run(trop_agent *agent)
{
    const trop_run_options *o = &agent->run;
    const int64_t *steps = &agent->actor.now.steps;
    TROP_TRY(make_due_updates(agent));
    while (*steps < agent->progress.total_steps && !has_met_a_goal(agent)) {
        trop_score score;
        if (*steps >= next_time(agent, o->eval_freq, EVALUATIONS_PER_RUN, agent->evaluated_at)) {
            TROP_TRY(trop_agent_assess(agent, &score));
            continue;
        }
        if (*steps >= next_time(agent, o->log_freq, ROWS_PER_RUN, agent->logged_at))
            TROP_TRY(trop_agent_log(agent, NULL));
        TROP_TRY(let_watcher_look(agent));
        TROP_TRY(take_step(agent));
        TROP_TRY(make_due_updates(agent));
    }
    return trop_training_check(&agent->learner->training);
}

/* Saving what there is must not hide why the run stopped. */
static trop_status wind_up(trop_agent *agent, trop_status status)
{
    char cause[2048];
    snprintf(cause, sizeof cause, "%s", trop_last_error());
    int64_t steps = agent->actor.now.steps;
    trop_status logged = steps > agent->logged_at ? trop_agent_log(agent, NULL) : TROP_OK;
    trop_status saved = trop_agent_write_down(agent);
    if (status == TROP_OK || (status == TROP_INTERRUPTED && saved != TROP_OK))
        return saved != TROP_OK ? saved : logged;
    if (status == TROP_INTERRUPTED)
        return trop_fail(status, "interrupted after %lld steps", (long long)steps);
    return trop_fail(TROP_FAILED, "stopped after %lld steps: %s", (long long)steps, cause);
}

trop_status trop_agent_learn(trop_agent *agent, int64_t steps, const trop_watcher *watcher)
{
    const trop_optional *horizon = &agent->run.horizon;
    if (steps < 0 || steps > INT64_MAX / 2 - agent->actor.now.steps)
        return trop_fail(TROP_BAD_INPUT, "steps is %lld, but must be from 0 to 1e18",
                         (long long)steps);
    if (!agent->horizon)
        agent->horizon = horizon->is_set ? (int64_t)horizon->value : steps;
    agent->progress.total_steps = agent->actor.now.steps + steps;
    agent->watch = (trop_watch){.watcher = watcher};
    agent->clock_started = trop_seconds();
    trop_status status = agent->horizon ? run(agent) : TROP_OK;
    trop_agent_progress(agent);
    agent->clock_started = 0;
    return wind_up(agent, status);
}
