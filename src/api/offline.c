/* The calls of tropism/offline.h. */
#include "run/agent.h"

trop_status trop_agent_create_for_data(const trop_options *options, const trop_dataset *data,
                                       const trop_env_source *env, trop_agent **out)
{
    *out = NULL;
    TROP_TRY(trop_dataset_check_ready(data));
    return trop_agent_build(&(trop_agent_plan){options, env, .data = data}, out);
}

trop_status trop_agent_set_teacher(trop_agent *agent, const trop_teacher *teacher)
{
    trop_teaching *teaching = &agent->teaching;
    if (!teaching->is_needed)
        return trop_fail(TROP_BAD_INPUT, "%s learns from no teacher; use %s",
                         agent->options->algorithm->name, trop_algorithms_with("teacher").text);
    if (teaching->policy)
        return trop_fail(TROP_BAD_INPUT, "the agent has a teacher already, %s; give only one",
                         teaching->options.teacher);
    if (!teacher || !teacher->act)
        return trop_fail(TROP_BAD_INPUT, "the teacher or its function is NULL; give one");
    TROP_TRY(trop_check_teachable(agent->policy));
    teaching->function = *teacher;
    return TROP_OK;
}
