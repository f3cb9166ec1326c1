/* What a new run takes from the one that init_from names. Without that, these do nothing. */
#ifndef TROP_RUN_INHERIT_H
#define TROP_RUN_INHERIT_H

#include "run/agent.h"

/* *out is NULL if there is none. */
trop_status trop_load_inherited(const trop_agent *agent, trop_policy **out);

/* Before the agent has a learner, whose targets are copies of its weights. */
trop_status trop_inherit_policy(trop_agent *agent, const trop_policy *inherited);

/* From the run's checkpoint, if it has one and they fit. */
trop_status trop_inherit_critics(trop_agent *agent);

#endif
