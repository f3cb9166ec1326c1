/* What a run says of itself: progress, logs and its curve. */
#include "rl/hierarchy.h"
#include "run/crew/crew.h"

enum { FEWEST_RECENT_EPISODES = 5 };

const trop_progress *trop_agent_progress(trop_agent *agent)
{
    trop_progress *progress = &agent->progress;
    const trop_episodes *episodes = &agent->episodes;
    if (agent->clock_started > 0) {
        double now = trop_seconds();
        progress->seconds += now - agent->clock_started;
        agent->clock_started = now;
    }
    progress->steps = agent->actor.now.steps;
    progress->episodes = episodes->count;
    progress->updates = agent->learner->updates;
    int64_t recent = TROP_MAX(FEWEST_RECENT_EPISODES, episodes->count / 10);
    progress->recent_return = trop_episodes_mean(episodes, episodes->recent_returns, recent);
    return progress;
}

bool trop_agent_stop_clock(trop_agent *agent)
{
    bool was_running = agent->clock_started > 0;
    trop_agent_progress(agent);
    agent->clock_started = 0;
    return was_running;
}

void trop_agent_run_clock(trop_agent *agent, bool is_running)
{
    agent->clock_started = is_running ? trop_seconds() : 0;
}

/* The tags are Stable-Baselines3's. */
typedef struct {
    const char **tags;
    double values[TROP_MOST_TAGS];
    int count;
} log_row;

static void put(log_row *row, const char *tag, double value)
{
    row->tags[row->count] = tag;
    row->values[row->count++] = value;
}

static void put_time(log_row *row, const trop_progress *p)
{
    put(row, "time/total_timesteps", (double)p->steps);
    put(row, "time/episodes", (double)p->episodes);
    put(row, "time/time_elapsed", p->seconds);
    put(row, "time/fps", p->seconds > 0 ? round((double)p->steps / p->seconds) : NAN);
}

static void put_episodes(log_row *row, const trop_agent *agent, const trop_score *played)
{
    const trop_episodes *e = &agent->episodes;
    bool has_rewards = e->least_reward <= e->most_reward;
    put(row, "rollout/ep_rew_mean", trop_episodes_mean(e, e->recent_returns, TROP_RECENT_EPISODES));
    put(row, "rollout/ep_len_mean", trop_episodes_mean(e, e->recent_lengths, TROP_RECENT_EPISODES));
    if (e->counts_successes)
        put(row, "rollout/success_rate",
            trop_episodes_mean(e, e->recent_successes, TROP_RECENT_EPISODES));
    if (e->counts_successes || trop_has_own_goal(agent->policy))
        put(row, "eval/success_rate", played->success_rate);
    put(row, "rollout/reward_min", has_rewards ? e->least_reward : NAN);
    put(row, "rollout/reward_max", has_rewards ? e->most_reward : NAN);
    if (trop_options_get(agent->options, "exploration_final_eps"))
        put(row, "rollout/exploration_rate", agent->actor.epsilon);
}

static void put_assessment(log_row *row, const trop_agent *agent, const trop_assessment *seen)
{
    put(row, "eval/mean_reward", seen->played.return_mean);
    put(row, "eval/std_reward", seen->played.return_std);
    put(row, "eval/mean_ep_length", seen->played.length_mean);
    if (!trop_agent_holds_out(agent))
        return;
    put(row, "held_out/action_error", seen->held_out.action_error);
    put(row, "held_out/baseline_error", seen->held_out.baseline_error);
    put(row, "held_out/td_error", seen->held_out.td_error);
}

static void put_crew(log_row *row, const trop_crew_status *crew)
{
    put(row, "crew/policy_lag", crew->policy_lag);
    put(row, "crew/samples_per_insert", crew->samples_per_insert);
    put(row, "crew/learner_busy", crew->learner_busy);
    put(row, "crew/bytes_per_step", crew->bytes_per_step);
}

static void make_row(trop_agent *agent, const trop_assessment *seen, log_row *row)
{
    const trop_learner *learner = agent->learner;
    const trop_metrics *metrics = &learner->training.metrics;
    *row = (log_row){agent->tags};
    put_time(row, trop_agent_progress(agent));
    put_episodes(row, agent, &seen->played);
    put_assessment(row, agent, seen);
    if (trop_options_get(agent->options, "teacher_decay"))
        put(row, "rollout/teacher_share", trop_teacher_share(&agent->teaching, learner->rounds));
    if (agent->crew)
        put_crew(row, trop_agent_crew_status(agent));
    put(row, "train/n_updates", (double)learner->updates);
    for (int i = 0; i < metrics->count; i++)
        put(row, metrics->names[i], metrics->values[i]);
}

trop_status trop_agent_log_assessment(trop_agent *agent, const trop_assessment *seen)
{
    log_row row;
    agent->logged_at = agent->actor.now.steps;
    TROP_TRY(trop_learner_collect_metrics(agent->learner));
    make_row(agent, seen, &row);
    trop_episodes_forget_rewards(&agent->episodes);
    if (agent->crew)
        TROP_TRY(trop_roster_log(&agent->crew->roster, &agent->folder, agent->logged_at));
    return trop_folder_add_row(&agent->folder, agent->logged_at, row.values);
}

trop_status trop_agent_log(trop_agent *agent)
{
    return trop_agent_log_assessment(agent, &trop_unassessed);
}

trop_status trop_agent_log_episode(trop_agent *agent, const trop_episode *episode)
{
    trop_curve_add(&agent->training_curve, agent->actor.now.steps, episode->total);
    return trop_folder_add_episode(&agent->folder, episode);
}

trop_status trop_agent_open_logs(trop_agent *agent, const trop_log_mark *mark)
{
    log_row row;
    if (agent->crew)
        TROP_TRY(trop_roster_open_log(&agent->crew->roster, &agent->folder, !mark->progress_lines));
    make_row(agent, &trop_unassessed, &row);
    return trop_folder_open_logs(&agent->folder, mark, agent->env->id, row.tags, row.count);
}

trop_status trop_agent_draw_curve(trop_agent *agent, const trop_folder *folder)
{
    char title[200];
    snprintf(title, sizeof title, "%s on %s", agent->options->algorithm->name, agent->env->id);
    const char *path = folder->files[TROP_CURVE_FILE];
    if (!agent->data.is_offline)
        return trop_curves_draw(&agent->training_curve, &agent->evaluation_curve, title, path);
    const char *measure = trop_agent_has_own_loop(agent) ? "held-out action error" : "return";
    return trop_curve_draw_offline(&agent->evaluation_curve, title, measure, path);
}
