#include "run/agent.h"

#include <stdarg.h>

#include "base/text.h"
#include "run/crew/crew.h"

void trop_agent_free(trop_agent *agent)
{
    if (!agent)
        return;
    trop_folder_close(&agent->folder);
    trop_policy_destroy(agent->best.policy);
    trop_evaluator_close(&agent->evaluator);
    trop_crew_free(agent->crew);
    trop_actor_free(&agent->actor);
    trop_learner_destroy(agent->learner);
    if (agent->acting_policy != agent->policy)
        trop_policy_destroy(agent->acting_policy);
    trop_policy_destroy(agent->policy);
    trop_env_close(agent->env);
    trop_teaching_free(&agent->teaching);
    trop_dataset_free(agent->data.opened);
    trop_pool_destroy(agent->pool);
    trop_options_free(agent->options);
    trop_store_free(&agent->store);
}

trop_status trop_agent_publish_policy(trop_agent *agent)
{
    if (agent->acting_policy == agent->policy)
        return TROP_OK;
    return trop_store_copy(&agent->acting_policy->store, &agent->policy->store);
}

trop_policy *trop_agent_policy(trop_agent *agent)
{
    return agent->policy;
}

const trop_options *trop_agent_options(const trop_agent *agent)
{
    return agent->options;
}

const char *trop_agent_notes(const trop_agent *agent)
{
    return agent->notes;
}

void trop_agent_note(trop_agent *agent, const char *format, ...)
{
    char line[sizeof agent->notes / 4];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (!strstr(agent->notes, line))
        trop_append(agent->notes, sizeof agent->notes, "%s\n", line);
}

void trop_agent_drop_episode(trop_agent *agent, int copy)
{
    double *running_returns = agent->learner->normalisers.running_returns;
    agent->episodes.totals[copy] = 0;
    agent->episodes.lengths[copy] = 0;
    trop_actor_forget(&agent->actor, copy);
    trop_teaching_forget(&agent->teaching, copy);
    /* If steps are waiting in the chunk, the learner will see their episode end there. */
    if (running_returns && agent->actor.chunk.lengths[copy] == 0)
        running_returns[copy] = 0;
}

trop_status trop_agent_restart_episodes(trop_agent *agent)
{
    trop_env *env = agent->env;
    if (trop_agent_has_own_loop(agent))
        return trop_fail(TROP_BAD_INPUT, "%s is a loop that a program owns, and restarts", env->id);
    for (int copy = 0; copy < env->copies; copy++)
        trop_agent_drop_episode(agent, copy);
    /* Another seed than the run's first, whose episodes it has seen. */
    uint64_t key = trop_random_stream(agent->run.seed, "environment").key;
    int64_t steps = agent->actor.now.steps;
    return trop_env_reset(env, steps ? trop_random_bits_at(key, steps) : key);
}
