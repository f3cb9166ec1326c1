/* What a run learns from besides its environment: a dataset, or a teacher's policy.
 *
 * A dataset's own file is read again on resuming. Of anything else the run's folder keeps a copy,
 * which the options then name; so resuming needs neither Python nor the flags that read a log. */
#ifndef TROP_RUN_INPUTS_H
#define TROP_RUN_INPUTS_H

#include "run/agent.h"

/* Opens the dataset and the teacher that the plan or the options give, and checks the options. */
trop_status trop_agent_open_inputs(trop_agent *agent, const trop_agent_plan *plan);

/* Once the agent has an environment: refuses data that cannot have come from it. */
trop_status trop_agent_check_data(trop_agent *agent);

/* The copies that a folder of this agent has, as bits for trop_folder_clear. */
unsigned trop_agent_copies(const trop_agent *agent);

trop_status trop_agent_write_copies(trop_agent *agent, const trop_folder *folder);

/* Makes the options name the copies in this folder. */
trop_status trop_agent_name_copies(trop_agent *agent, const trop_folder *folder);

#endif
