/* Fits a new agent's environment and options to each other. */
#ifndef TROP_RUN_FIT_H
#define TROP_RUN_FIT_H

#include "run/agent.h"

/* Hides a mask, or that there are pictures, from a policy that is to do without. made_for is NULL,
 * or the spaces of the policy that the run goes on with. */
void trop_fit_structure(trop_agent *agent, const trop_spaces *made_for);

/* Gives the options that depend on the task their values. */
trop_status trop_fit_options(trop_agent *agent, trop_policy_kind kind);

#endif
