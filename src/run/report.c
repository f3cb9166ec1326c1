/* What a run says of itself: progress, evaluations, logs and its curve. */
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

double trop_agent_success_rate(const trop_agent *agent)
{
    return agent->evaluator.env ? agent->evaluator.success_rate : NAN;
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

typedef struct {
    trop_score played;
    trop_held_out_score held_out;
} assessment;

static const assessment unknown = {{0, NAN, NAN, NAN}, {0, 0, NAN, NAN, NAN}};

static bool holds_out(const trop_agent *agent)
{
    return agent->learner->logged && agent->learner->logged->held_out_episodes > 0;
}

/* Fills agent->tags and a value for each, and returns their number. They are Stable-Baselines3's.
 */
static int make_row(trop_agent *agent, const assessment *seen, double *values)
{
    const trop_progress *p = trop_agent_progress(agent);
    const trop_episodes *e = &agent->episodes;
    const trop_metrics *metrics = &agent->learner->training.metrics;
    bool has_rewards = e->least_reward <= e->most_reward;
    int count = 0;
#define COLUMN(tag, value) (agent->tags[count] = (tag), values[count++] = (double)(value))
    COLUMN("time/total_timesteps", p->steps);
    COLUMN("time/episodes", p->episodes);
    COLUMN("time/time_elapsed", p->seconds);
    COLUMN("time/fps", p->seconds > 0 ? round((double)p->steps / p->seconds) : NAN);
    COLUMN("rollout/ep_rew_mean", trop_episodes_mean(e, e->recent_returns, TROP_RECENT_EPISODES));
    COLUMN("rollout/ep_len_mean", trop_episodes_mean(e, e->recent_lengths, TROP_RECENT_EPISODES));
    if (e->counts_successes)
        COLUMN("rollout/success_rate",
               trop_episodes_mean(e, e->recent_successes, TROP_RECENT_EPISODES));
    if (e->counts_successes || trop_has_own_goal(agent->policy))
        COLUMN("eval/success_rate",
               agent->evaluated_at == p->steps ? trop_agent_success_rate(agent) : NAN);
    COLUMN("rollout/reward_min", has_rewards ? e->least_reward : NAN);
    COLUMN("rollout/reward_max", has_rewards ? e->most_reward : NAN);
    if (trop_options_get(agent->options, "exploration_final_eps"))
        COLUMN("rollout/exploration_rate", agent->actor.epsilon);
    COLUMN("eval/mean_reward", seen->played.return_mean);
    COLUMN("eval/std_reward", seen->played.return_std);
    COLUMN("eval/mean_ep_length", seen->played.length_mean);
    if (holds_out(agent)) {
        COLUMN("held_out/action_error", seen->held_out.action_error);
        COLUMN("held_out/baseline_error", seen->held_out.baseline_error);
        COLUMN("held_out/td_error", seen->held_out.td_error);
    }
    if (trop_options_get(agent->options, "teacher_decay"))
        COLUMN("rollout/teacher_share",
               trop_teacher_share(&agent->teaching, agent->learner->rounds));
    if (agent->crew) {
        const trop_crew_status *crew = trop_agent_crew_status(agent);
        COLUMN("crew/policy_lag", crew->policy_lag);
        COLUMN("crew/samples_per_insert", crew->samples_per_insert);
        COLUMN("crew/learner_busy", crew->learner_busy);
        COLUMN("crew/bytes_per_step", crew->bytes_per_step);
    }
    COLUMN("train/n_updates", p->updates);
    for (int i = 0; i < metrics->count; i++)
        COLUMN(metrics->names[i], metrics->values[i]);
    return count;
}

static trop_status add_row(trop_agent *agent, const assessment *seen)
{
    double values[TROP_MOST_TAGS];
    agent->logged_at = agent->actor.now.steps;
    TROP_TRY(trop_learner_collect_metrics(agent->learner));
    make_row(agent, seen, values);
    trop_episodes_forget_rewards(&agent->episodes);
    if (agent->crew)
        TROP_TRY(trop_roster_log(&agent->crew->roster, &agent->folder, agent->logged_at));
    return trop_folder_add_row(&agent->folder, agent->logged_at, values);
}

trop_status trop_agent_log(trop_agent *agent)
{
    return add_row(agent, &unknown);
}

trop_status trop_agent_log_episode(trop_agent *agent, const trop_episode *episode)
{
    trop_curve_add(&agent->training_curve, agent->actor.now.steps, episode->total);
    return trop_folder_add_episode(&agent->folder, episode);
}

trop_status trop_agent_open_logs(trop_agent *agent, const trop_log_mark *mark)
{
    double values[TROP_MOST_TAGS];
    if (agent->crew)
        TROP_TRY(trop_roster_open_log(&agent->crew->roster, &agent->folder, !mark->progress_lines));
    return trop_folder_open_logs(&agent->folder, mark, agent->env->id, agent->tags,
                                 make_row(agent, &unknown, values));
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

static trop_status play(trop_agent *agent, trop_score *score)
{
    if (!agent->evaluator.action) {
        trop_evaluator_close(&agent->evaluator);
        TROP_TRY(trop_evaluator_open(&agent->evaluator, &agent->source));
    }
    /* Each evaluation has new starts, so that a lucky few cannot keep a policy the best. */
    uint64_t key = trop_random_stream(agent->run.seed, "evaluation").key;
    trop_evaluation evaluation = {agent->acting_policy, agent->run.n_eval_episodes,
                                  trop_random_bits_at(key, agent->evaluations), &agent->watch,
                                  &agent->progress};
    return trop_evaluate(&agent->evaluator, &evaluation, score);
}

trop_status trop_agent_score_held_out(trop_agent *agent, trop_held_out_score *out)
{
    *out = unknown.held_out;
    return holds_out(agent) ? trop_learner_judge(agent->learner, out) : TROP_OK;
}

/* Without an environment, the best policy is the one whose actions are nearest the held-out ones.
 */
static trop_status score_and_keep(trop_agent *agent, trop_score *score)
{
    assessment seen = unknown;
    bool can_play = !trop_agent_has_own_loop(agent);
    if (agent->data.is_offline)
        TROP_TRY(trop_agent_publish_policy(agent));
    if (can_play)
        TROP_TRY(play(agent, &seen.played));
    TROP_TRY(trop_agent_score_held_out(agent, &seen.held_out));
    *score = seen.played;
    agent->evaluations++;
    agent->evaluated_at = agent->actor.now.steps;
    agent->progress.eval_return = score->return_mean;
    if (holds_out(agent))
        agent->progress.held_out_error = seen.held_out.action_error;

    double figure = can_play ? score->return_mean : seen.held_out.action_error;
    trop_curve_add(&agent->evaluation_curve, agent->evaluated_at, figure);
    double merit = trop_has_own_goal(agent->policy) ? trop_agent_success_rate(agent) : figure;
    if (agent->folder.path)
        TROP_TRY(trop_best_offer(&agent->best, agent->acting_policy, can_play ? merit : -figure,
                                 agent->folder.files[TROP_BEST_FILE]));
    return add_row(agent, &seen);
}

trop_status trop_agent_assess(trop_agent *agent, trop_score *out)
{
    bool was_running = trop_agent_stop_clock(agent);
    trop_status status = score_and_keep(agent, out);
    trop_agent_run_clock(agent, was_running);
    return status;
}

trop_status trop_agent_evaluate(trop_agent *agent, const trop_watcher *watcher, trop_score *out)
{
    if (trop_agent_has_own_loop(agent) && !agent->data.is_offline)
        return trop_fail(TROP_BAD_INPUT, "this agent has no environment to be evaluated in; play "
                                         "episodes with trop_policy_act");
    agent->watch = (trop_watch){.watcher = watcher};
    TROP_TRY(trop_agent_assess(agent, out));
    if (!agent->folder.path)
        return TROP_OK;
    TROP_TRY(trop_best_save(&agent->best, agent->folder.files[TROP_BEST_FILE]));
    return trop_agent_draw_curve(agent, &agent->folder);
}
