/* Where a run is to end, and over how many steps its schedules go. */
#include "run/agent.h"

trop_status trop_agent_set_horizon(trop_agent *agent, int64_t step)
{
    TROP_TRY(trop_options_set_count(agent->options, "horizon", step));
    agent->run.horizon = (trop_optional){true, (double)step};
    agent->horizon = step;
    return trop_agent_write_config(agent, &agent->folder);
}

static void warn_of_spent_schedules(trop_agent *agent)
{
    if (agent->learner->optimiser_options.learning_rate.shape == TROP_LINEAR)
        trop_agent_note(agent,
                        "the learning rate reaches 0 at step %lld, the horizon that was fixed when "
                        "the run began, so later steps learn nothing; to learn on, resume with a "
                        "constant one, such as --learning-rate 1e-4",
                        (long long)agent->horizon);
    if (trop_is_true(trop_options_get(agent->options, "cosine_decay")))
        trop_agent_note(agent,
                        "the actor's learning rate reaches 0 at step %lld, the horizon that was "
                        "fixed when the run began; to learn on, resume with --cosine-decay false",
                        (long long)agent->horizon);
}

trop_status trop_agent_aim(trop_agent *agent, int64_t total_steps)
{
    trop_run_options *o = &agent->run;
    if (!agent->horizon)
        agent->horizon = o->horizon.is_set ? (int64_t)o->horizon.value : total_steps;
    agent->progress.total_steps = total_steps;
    if (total_steps != o->steps)
        TROP_TRY(trop_options_set_count(agent->options, "steps", total_steps));
    if (agent->horizon != total_steps && !o->horizon.is_set)
        TROP_TRY(trop_options_set_count(agent->options, "horizon", agent->horizon));
    o->steps = total_steps;
    if (total_steps > agent->horizon)
        warn_of_spent_schedules(agent);
    return TROP_OK;
}
