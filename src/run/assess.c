/* Scoring a run's policy, in its environment and on held-out data, and keeping the best. */
#include "rl/hierarchy.h"
#include "run/agent.h"

const trop_assessment trop_unassessed = {{0, NAN, NAN, NAN, NAN}, {0, 0, NAN, NAN, NAN}};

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
    *out = trop_unassessed.held_out;
    return trop_agent_holds_out(agent) ? trop_learner_judge(agent->learner, out) : TROP_OK;
}

/* Without an environment, the best policy is the one nearest to the held-out actions. */
static trop_status score_and_keep(trop_agent *agent, trop_score *score)
{
    trop_assessment seen = trop_unassessed;
    bool can_play = !trop_agent_has_own_loop(agent);
    if (agent->data.is_offline)
        TROP_TRY(trop_agent_publish_policy(agent));
    if (can_play)
        TROP_TRY(play(agent, &seen.played));
    TROP_TRY(trop_agent_score_held_out(agent, &seen.held_out));
    *score = seen.played;
    double figure = can_play ? score->return_mean : seen.held_out.action_error;
    double merit = trop_has_own_goal(agent->policy) ? score->success_rate : figure;
    if (agent->folder.path)
        TROP_TRY(trop_best_offer(&agent->best, agent->acting_policy, can_play ? merit : -figure,
                                 agent->folder.files[TROP_BEST_FILE]));

    /* It counts only now, so that after a failure above a resumed run makes it again. */
    agent->evaluations++;
    agent->evaluated_at = agent->actor.now.steps;
    agent->progress.eval_return = score->return_mean;
    if (trop_agent_holds_out(agent))
        agent->progress.held_out_error = seen.held_out.action_error;
    trop_curve_add(&agent->evaluation_curve, agent->evaluated_at, figure);
    return trop_agent_log_assessment(agent, &seen);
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
