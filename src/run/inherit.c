#include "run/inherit.h"

#include "run/checkpoint.h"

static trop_status blame(const trop_agent *agent, trop_status status)
{
    if (status == TROP_OK)
        return status;
    return trop_fail(status, "cannot start from %s: %s", agent->run.init_from, trop_last_error());
}

trop_status trop_load_inherited(const trop_agent *agent, trop_policy **out)
{
    *out = NULL;
    if (!trop_is_inherited(&agent->options->settings))
        return TROP_OK;
    return blame(agent, trop_policy_load(agent->run.init_from, out));
}

trop_status trop_inherit_policy(trop_agent *agent, const trop_policy *inherited)
{
    if (!inherited)
        return TROP_OK;
    trop_policy *policy = agent->policy;
    TROP_TRY(blame(agent, trop_spaces_match(&inherited->spaces, &policy->spaces, agent->env->id)));
    return blame(agent, trop_policy_take_weights(policy, inherited));
}

trop_status trop_inherit_critics(trop_agent *agent)
{
    const char *folder = agent->run.init_from;
    if (!trop_is_inherited(&agent->options->settings))
        return TROP_OK;
    trop_checkpoint checkpoint;
    trop_status status = trop_checkpoint_open(&checkpoint, folder);
    if (status == TROP_OK && !trop_checkpoint_lend_critics(&checkpoint, agent->learner))
        trop_agent_note(agent, "the critics of %s do not fit this run's, which start anew", folder);
    if (status == TROP_BAD_INPUT && !trop_path_exists(checkpoint.path))
        status = TROP_OK;
    trop_checkpoint_close(&checkpoint);
    if (status == TROP_OK)
        return status;
    return blame(agent,
                 trop_fail(status, "%s; name its policy.safetensors to take the policy alone",
                           trop_last_error()));
}
