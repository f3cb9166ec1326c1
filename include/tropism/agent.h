/* An agent learns a policy: in an environment, or in a loop that your program owns. It serves one
 * thread at a time. Wherever a call makes one, *out is NULL after a failure. */
#ifndef TROPISM_AGENT_H
#define TROPISM_AGENT_H

#include "tropism/options.h"
#include "tropism/policy.h"

typedef struct trop_agent trop_agent;

/* Copies the options and the environment's id and arguments; a provider must outlast the agent.
 * Writes no file. */
TROP_API trop_status trop_agent_create(const trop_options *options, const trop_env_source *env,
                                       trop_agent **out);
TROP_API void trop_agent_free(trop_agent *agent); /* Saves nothing. NULL is allowed. */

/* Fails if learning could not start, as for want of a teacher. Learning asks this itself; ask it
 * earlier so as not to make or overwrite a folder in vain. */
TROP_API trop_status trop_agent_check_ready(const trop_agent *agent);

/* From now on, keeps the run in this folder: its config, policies, checkpoint, logs and curve. A
 * folder that holds a run is refused, unless that is to be overwritten. */
TROP_API trop_status trop_agent_keep_run(trop_agent *agent, const char *folder, bool overwrite);

/* Takes this many more steps, or fewer if an option says when to stop. Whatever it returns, the
 * agent's policy is the last good one, and is in the run's folder. watcher may be NULL. */
TROP_API trop_status trop_agent_learn(trop_agent *agent, int64_t steps,
                                      const trop_watcher *watcher);

/* Stretches or shrinks the run's schedules, so that they end at this step. */
TROP_API trop_status trop_agent_set_horizon(trop_agent *agent, int64_t step);

/* Gives up the episodes under way and starts new ones, as when something else has used the
 * environment. Learning does so itself after a failure of the environment. */
TROP_API trop_status trop_agent_restart_episodes(trop_agent *agent);

/* Scores the policy as periodic evaluations do, and logs that. An agent that has only a dataset
 * plays no episodes, so its returns are NaN. */
TROP_API trop_status trop_agent_evaluate(trop_agent *agent, const trop_watcher *watcher,
                                         trop_score *out);

/* Learns up to the option steps, and then evaluates; the log gets one row for both. */
TROP_API trop_status trop_agent_finish(trop_agent *agent, const trop_watcher *watcher,
                                       trop_score *out);

/* Each belongs to the agent. */
TROP_API const trop_progress *trop_agent_progress(trop_agent *agent);
TROP_API trop_policy *trop_agent_policy(trop_agent *agent);
TROP_API const trop_options *trop_agent_options(const trop_agent *agent);
/* What its user should be told of how the agent was made, as lines of text; often "". */
TROP_API const char *trop_agent_notes(const trop_agent *agent);

/* Writes a checkpoint, the policy and the config now: in the run's own folder if `folder` is NULL
 * or names it, else as a copy without logs. A run that is overwritten lasts until the copy is
 * whole. */
TROP_API trop_status trop_agent_save(trop_agent *agent, const char *folder, bool overwrite);

/* Makes the agent that a folder's checkpoint holds. It keeps no run, and the folder is only read.
 *
 * If env or its id is NULL, the environment is the run's own, opened through env's provider.
 * changes is NULL, or "NAME=VALUE"s that end with NULL, for the options that may change in
 * mid-run: steps, device, threads, ray, learning_rate, and those that say when to evaluate, log,
 * save and stop. Any other may only repeat its value. */
TROP_API trop_status trop_agent_load(const char *folder, const trop_env_source *env,
                                     const char *const *changes, trop_agent **out);

/* The same, but the run goes on in its folder, whose logs are cut back to the checkpoint. */
TROP_API trop_status trop_agent_resume(const char *folder, const trop_env_source *env,
                                       const char *const *changes, trop_agent **out);

/* What a program that owns its loop shows and accepts. */
typedef struct {
    const char *name; /* For logs and messages; may be NULL. */
    const trop_space *observation_parts;
    int32_t observation_part_count;
    trop_space action;
    trop_structure structure; /* For pictures, a mask or mixed actions. */
} trop_loop;

/* An agent with no environment: in place of trop_agent_learn, call the two below in turn. Their
 * arrays have a row for each of the option n_envs. Schedules run over the option steps. */
TROP_API trop_status trop_agent_create_for_loop(const trop_options *options, const trop_loop *loop,
                                                trop_agent **out);

/* Chooses actions, with exploration, in the units of the action space. */
TROP_API trop_status trop_agent_act(trop_agent *agent, const float *observations, float *actions);

/* Tells where those actions led, even if an episode ended there, and learns, logs and saves as far
 * as that is due. An outcome is 0, TROP_TERMINATED or TROP_TRUNCATED. Unless the episode ended, act
 * on the same observation next. */
TROP_API trop_status trop_agent_observe(trop_agent *agent, const float *observations,
                                        const float *rewards, const uint8_t *outcomes);

#endif
