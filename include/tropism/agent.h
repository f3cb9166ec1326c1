/* An agent learns a policy in an environment. It serves one thread at a time. */
#ifndef TROPISM_AGENT_H
#define TROPISM_AGENT_H

#include "tropism/options.h"
#include "tropism/policy.h"

typedef struct trop_agent trop_agent;

/* Copies the options and the environment's id and arguments; a provider must outlast the agent.
 * Writes no file. On failure *out is NULL. */
TROP_API trop_status trop_agent_create(const trop_options *options, const trop_env_source *env,
                                       trop_agent **out);
TROP_API void trop_agent_free(trop_agent *agent); /* NULL is allowed. */

/* From now on, keeps the run in this folder: its config, policies, logs and curve. A folder that
 * holds a run is refused, unless that is to be overwritten. */
TROP_API trop_status trop_agent_keep_run(trop_agent *agent, const char *folder, bool overwrite);

/* Takes this many more steps, or fewer if an option says when to stop. Whatever it returns, the
 * agent's policy is the last good one, and is in the run's folder. watcher may be NULL. */
TROP_API trop_status trop_agent_learn(trop_agent *agent, int64_t steps,
                                      const trop_watcher *watcher);

/* Scores the policy as periodic evaluations do, and logs that. */
TROP_API trop_status trop_agent_evaluate(trop_agent *agent, const trop_watcher *watcher,
                                         trop_score *out);

/* Each belongs to the agent. */
TROP_API const trop_progress *trop_agent_progress(trop_agent *agent);
TROP_API trop_policy *trop_agent_policy(trop_agent *agent);

#endif
