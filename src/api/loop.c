/* For a program that owns its loop: checks what it gives, and calls the runner's own steps. */
#include "api/policy.h"
#include "base/text.h"
#include "env/faults.h"
#include "run/agent.h"

trop_status trop_agent_create_for_loop(const trop_options *options, const trop_loop *loop,
                                       trop_agent **out)
{
    return trop_agent_build(&(trop_agent_plan){options, .loop = loop}, out);
}

/* After a checkpoint, an episode goes on only if the program shows just where it had got to. */
static trop_status start(trop_agent *agent, const float *observations)
{
    const trop_env *env = agent->env;
    size_t size = env->spaces.observation_size;
    for (int copy = 0; copy < env->copies; copy++)
        if (memcmp((const void *)(observations + copy * size),
                   (const void *)(env->observation + copy * size), sizeof(float) * size) != 0)
            trop_agent_drop_episode(agent, copy);
    TROP_TRY(trop_agent_aim(agent, TROP_MAX(agent->run.steps, 1)));
    return trop_agent_start(agent, NULL);
}

trop_status trop_agent_act(trop_agent *agent, const float *observations, float *actions)
{
    const trop_env *env = agent->env;
    if (agent->data.is_offline)
        return trop_fail(TROP_BAD_INPUT,
                         "this agent learns from its data alone; use "
                         "trop_policy_act for its best action, or lower data_share");
    if (!trop_agent_has_own_loop(agent))
        return trop_fail(TROP_BAD_INPUT,
                         "this agent acts in %s by itself; use trop_policy_act for its best "
                         "action, or trop_agent_create_for_loop for a loop of your own",
                         env->id);
    TROP_TRY(trop_check_observations(&env->spaces, observations, env->copies, NULL));
    if (agent->clock_started == 0)
        TROP_TRY(start(agent, observations));
    agent->has_acted = false;
    TROP_TRY(trop_agent_choose(agent, observations));
    agent->has_acted = true;
    memcpy(actions, agent->actor.env_action, sizeof(float) * env->copies * env->spaces.action.size);
    return TROP_OK;
}

static trop_status check_results(const trop_env *env, const trop_env_results *results)
{
    for (int copy = 0; copy < env->copies; copy++) {
        if (!isfinite(results->reward[copy]))
            return trop_fail(TROP_BAD_INPUT, "reward %d is %s, but must be finite", copy + 1,
                             trop_float_text(results->reward[copy]).text);
        if (results->outcome[copy] & ~(TROP_TERMINATED | TROP_TRUNCATED))
            return trop_fail(TROP_BAD_INPUT,
                             "outcome %d is %d, but must be 0, TROP_TERMINATED or TROP_TRUNCATED",
                             copy + 1, results->outcome[copy]);
    }
    return trop_check_observations(&env->spaces, results->observation, env->copies,
                                   results->outcome);
}

trop_status trop_agent_observe(trop_agent *agent, const float *observations, const float *rewards,
                               const uint8_t *outcomes)
{
    trop_env *env = agent->env;
    trop_env_results results = {(float *)observations, (float *)rewards, (uint8_t *)outcomes};
    if (!agent->has_acted)
        return trop_fail(TROP_BAD_INPUT,
                         "there is no action whose results these are; call trop_agent_act first");
    TROP_TRY(check_results(env, &results));
    agent->has_acted = false;
    memcpy(env->observation, observations,
           sizeof(float) * env->copies * env->spaces.observation_size);
    results.observation = env->observation;
    for (size_t copy = 0; copy < (size_t)env->copies; copy++)
        trop_unblock_actions(&env->spaces, env->observation + copy * env->spaces.observation_size);
    TROP_TRY(trop_agent_take_in(agent, &results));
    return trop_agent_catch_up(agent);
}
