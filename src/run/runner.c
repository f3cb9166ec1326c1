/* The runner. By itself it takes turns at acting and learning, so a seed fixes it all. With a crew,
 * workers act meanwhile, and it takes in their chunks in place of its own steps. */
#include "run/crew/crew.h"

enum { EVALUATIONS_PER_RUN = 10, ROWS_PER_RUN = 100 };
#define MOST_STEPS 1000000000000000

static void time_next_checkpoint(trop_agent *agent)
{
    double seconds = agent->run.checkpoint_seconds;
    agent->checkpoint_due =
        seconds > 0 ? trop_clock_seconds(CLOCK_MONOTONIC_COARSE) + seconds : INFINITY;
}

/* Between two steps or two updates all state is in the stores, so the run may be saved or stop. */
static trop_status pause_here(trop_agent *agent)
{
    if (agent->folder.path && trop_clock_seconds(CLOCK_MONOTONIC_COARSE) >= agent->checkpoint_due) {
        trop_status status = trop_agent_write_down(agent, true);
        time_next_checkpoint(agent);
        TROP_TRY(status);
    }
    if (!trop_watch_is_due(&agent->watch))
        return TROP_OK;
    return trop_watch_report(&agent->watch, trop_agent_progress(agent));
}

static trop_status count_episodes(trop_agent *agent, const trop_env_results *results)
{
    for (int copy = 0; copy < agent->env->copies; copy++) {
        trop_episode episode;
        if (trop_episodes_follow(&agent->episodes, results, copy, &episode))
            TROP_TRY(trop_agent_log_episode(agent, &episode));
    }
    return TROP_OK;
}

static trop_status make_due_updates(trop_agent *agent)
{
    trop_learner *learner = agent->learner;
    agent->actor.now.fraction = (double)agent->actor.now.steps / (double)agent->horizon;
    learner->training.progress = agent->actor.now.fraction;
    while (learner->due > 0) {
        TROP_TRY(agent->crew ? trop_crew_update(agent->crew) : trop_learner_update(learner));
        TROP_TRY(pause_here(agent));
    }
    if (agent->actor_round == learner->rounds)
        return TROP_OK;
    agent->actor_round = learner->rounds;
    trop_actor_start_rollout(&agent->actor);
    if (agent->crew)
        TROP_TRY(trop_crew_publish(agent->crew));
    return trop_agent_publish_policy(agent);
}

trop_status trop_agent_choose(trop_agent *agent, const float *observations)
{
    if (agent->teaching.is_needed)
        return trop_act_taught(&agent->teaching, &agent->actor, observations,
                               agent->learner->rounds);
    return trop_actor_act(&agent->actor, observations);
}

trop_status trop_agent_take_in(trop_agent *agent, const trop_env_results *results)
{
    trop_actor *actor = &agent->actor;
    trop_actor_observe(actor, results);
    for (int copy = 0; agent->teaching.is_needed && copy < agent->env->copies; copy++)
        if (trop_ends_episode(results->outcome[copy]) ||
            trop_is_restart_only(results->outcome[copy]))
            trop_teaching_forget(&agent->teaching, copy);
    if (trop_actor_has_chunk(actor)) {
        TROP_TRY(trop_learner_observe(agent->learner, &actor->chunk));
        trop_actor_clear_chunk(actor);
    }
    TROP_TRY(count_episodes(agent, results));
    return make_due_updates(agent);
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

trop_status trop_agent_catch_up(trop_agent *agent)
{
    int64_t row_due = next_time(agent, agent->run.log_freq, ROWS_PER_RUN, agent->logged_at);
    if (agent->actor.now.steps >= row_due)
        TROP_TRY(trop_agent_log(agent));
    return pause_here(agent);
}

trop_status trop_agent_start(trop_agent *agent, const trop_watcher *watcher)
{
    agent->watch = (trop_watch){.watcher = watcher};
    trop_agent_run_clock(agent, true);
    time_next_checkpoint(agent);
    /* It may have been stopped in the middle of a round. */
    return make_due_updates(agent);
}

static trop_status take_step(trop_agent *agent)
{
    trop_status status = trop_agent_choose(agent, agent->env->observation);
    /* A teacher's function is asked before anything changes. */
    agent->is_whole = status != TROP_OK && agent->teaching.function.act;
    TROP_TRY(status);
    status = trop_env_step(agent->env, agent->actor.env_action);
    agent->has_env_failed = status != TROP_OK;
    /* An environment that is not saved starts anew, so its failure spoils no checkpoint. */
    agent->is_whole = status != TROP_OK && !agent->env->state;
    TROP_TRY(status);
    return trop_agent_take_in(agent, &agent->env->results);
}

/* On data alone, a step is an update. */
static trop_status take_offline_step(trop_agent *agent)
{
    agent->actor.now.steps++;
    agent->learner->due = 1;
    return make_due_updates(agent);
}

static trop_status take_parcel(trop_agent *agent)
{
    trop_status status = trop_crew_take_parcel(agent->crew);
    /* A parcel that fails to come, or is refused, changes nothing. */
    agent->is_whole = status != TROP_OK;
    TROP_TRY(status);
    return make_due_updates(agent);
}

static trop_status advance(trop_agent *agent)
{
    if (agent->crew)
        return take_parcel(agent);
    return agent->data.is_offline ? take_offline_step(agent) : take_step(agent);
}

static trop_status assess(trop_agent *agent)
{
    trop_score score;
    trop_status status = trop_agent_assess(agent, &score);
    agent->is_whole = status != TROP_OK;
    return status;
}

static trop_status report_steps(trop_agent *agent, int64_t first, int64_t before)
{
    const trop_watcher *watcher = agent->watch.watcher;
    if (!watcher || watcher->period <= 0 ||
        (agent->actor.now.steps - first) / watcher->period == (before - first) / watcher->period)
        return TROP_OK;
    trop_agent_stop_clock(agent);
    bool goes_on = watcher->on_steps(watcher->user, trop_agent_progress(agent));
    trop_agent_run_clock(agent, true);
    return goes_on ? TROP_OK : trop_fail(TROP_INTERRUPTED, "interrupted");
}

static trop_status run(trop_agent *agent, const trop_watcher *watcher)
{
    const trop_optional *eval_freq = &agent->run.eval_freq;
    const int64_t *steps = &agent->actor.now.steps, first = *steps;
    TROP_TRY(trop_agent_start(agent, watcher));
    if (*steps < agent->progress.total_steps && has_met_a_goal(agent))
        trop_agent_note(agent, "the run has met max_episodes, target_return or "
                               "target_train_return; change that option for it to go on");
    while (*steps < agent->progress.total_steps && !has_met_a_goal(agent)) {
        if (*steps >= next_time(agent, *eval_freq, EVALUATIONS_PER_RUN, agent->evaluated_at)) {
            TROP_TRY(assess(agent));
            continue;
        }
        TROP_TRY(trop_agent_catch_up(agent));
        int64_t before = *steps;
        TROP_TRY(advance(agent));
        TROP_TRY(report_steps(agent, first, before));
    }
    return trop_learner_check(agent->learner);
}

/* Saving what there is must not hide why the run stopped. The last row comes after the checkpoint,
 * so that a resumed run drops it, and logs just what a run that never stopped does. It is that of
 * the final evaluation, if one is asked for. */
static trop_status wind_up(trop_agent *agent, trop_status status, const trop_watcher *watcher,
                           trop_score *final_score)
{
    char cause[2048];
    snprintf(cause, sizeof cause, "%s", trop_last_error());
    int64_t steps = agent->actor.now.steps;
    /* A failure may leave state half changed, which must not replace a good checkpoint. */
    bool is_whole = status == TROP_OK || status == TROP_INTERRUPTED || agent->is_whole;
    trop_status saved = trop_agent_write_down(agent, is_whole);
    if (final_score && status == TROP_OK && saved == TROP_OK)
        saved = trop_agent_evaluate(agent, watcher, final_score);
    trop_status logged = steps > agent->logged_at ? trop_agent_log(agent) : TROP_OK;
    if (status == TROP_OK || (status == TROP_INTERRUPTED && saved != TROP_OK))
        return saved != TROP_OK ? saved : logged;
    if (status == TROP_INTERRUPTED)
        return trop_fail(status, "interrupted after %lld steps", (long long)steps);
    return trop_fail(TROP_FAILED, "stopped after %lld steps: %s", (long long)steps, cause);
}

trop_status trop_agent_check_ready(const trop_agent *agent)
{
    TROP_TRY(trop_teaching_check(&agent->teaching));
    if (trop_agent_has_own_loop(agent) && !agent->data.is_offline)
        return trop_fail(TROP_BAD_INPUT,
                         "%s is a loop that a program owns, so only that program can go on with "
                         "it, by trop_agent_act and trop_agent_observe",
                         agent->env->id);
    return agent->crew ? trop_crew_check_ready(agent->crew) : TROP_OK;
}

static trop_status learn(trop_agent *agent, int64_t steps, const trop_watcher *watcher,
                         trop_score *final_score)
{
    int64_t taken = agent->actor.now.steps, planned = agent->run.steps;
    TROP_TRY(trop_agent_check_ready(agent));
    if (steps < 0 || steps > MOST_STEPS - taken)
        return trop_fail(TROP_BAD_INPUT, "steps is %lld, but must be from 0 to 1e15 in all",
                         (long long)steps);
    if (steps > 0)
        TROP_TRY(trop_agent_aim(agent, taken + steps));
    if (agent->run.steps != planned)
        TROP_TRY(trop_agent_write_config(agent, &agent->folder));
    agent->progress.total_steps = taken + steps;
    if (agent->has_env_failed)
        TROP_TRY(trop_agent_restart_episodes(agent));
    agent->has_env_failed = false;
    agent->is_whole = false;
    if (agent->crew && steps > 0)
        TROP_TRY(trop_crew_start(agent->crew));
    trop_status status = agent->horizon ? run(agent, watcher) : TROP_OK;
    trop_agent_stop_clock(agent);
    /* The run is saved first, as a worker that is stuck in its environment never stops. */
    status = wind_up(agent, status, watcher, final_score);
    trop_crew_stop(agent->crew);
    return status;
}

trop_status trop_agent_learn(trop_agent *agent, int64_t steps, const trop_watcher *watcher)
{
    return learn(agent, steps, watcher, NULL);
}

trop_status trop_agent_finish(trop_agent *agent, const trop_watcher *watcher, trop_score *out)
{
    return learn(agent, TROP_MAX(0, agent->run.steps - agent->actor.now.steps), watcher, out);
}
