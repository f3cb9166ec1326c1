#include "run/inherit.h"

#include "base/text.h"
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
    trop_status status = trop_spaces_match(&inherited->spaces, &policy->spaces, agent->env->id);
    if (status != TROP_OK && !*inherited->plan.env_id)
        trop_format_error("%s; or, as its data may have lacked the action's true bounds, train it "
                          "again with --data-arg action_low and action_high",
                          trop_last_error());
    TROP_TRY(blame(agent, status));
    return blame(agent, trop_policy_take_weights(policy, inherited));
}

/* Whoever starts from a good policy, perhaps on a real machine, does not expect this. */
static void note_random_warm_up(trop_agent *agent)
{
    const char *actions = trop_options_get(agent->options, "warmup_actions");
    const char *steps = trop_options_get(agent->options, "learning_starts");
    double count;
    if (actions && trop_same_name(actions, "random") && !agent->data.is_offline &&
        trop_parse_number(steps, &count) && count > 0)
        trop_agent_note(agent,
                        "the first %s steps take random actions; for the policy of %s to take "
                        "them, set warmup_actions to policy",
                        steps, agent->run.init_from);
}

trop_status trop_inherit_critics(trop_agent *agent)
{
    const char *folder = agent->run.init_from;
    if (!trop_is_inherited(&agent->options->settings))
        return TROP_OK;
    note_random_warm_up(agent);
    trop_checkpoint checkpoint;
    trop_status status = trop_checkpoint_open(&checkpoint, folder);
    if (status == TROP_OK && !trop_checkpoint_lend_critics(&checkpoint, agent->learner))
        trop_agent_note(agent, "%s has no critics that fit, so any of this run's start anew",
                        folder);
    if (status == TROP_BAD_INPUT && !trop_path_exists(checkpoint.path))
        status = TROP_OK;
    trop_checkpoint_close(&checkpoint);
    if (status == TROP_OK)
        return status;
    return blame(agent,
                 trop_fail(status, "%s; name its policy.safetensors to take the policy alone",
                           trop_last_error()));
}
