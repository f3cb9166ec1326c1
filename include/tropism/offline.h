/* Learning from logged data, and from a teacher. */
#ifndef TROPISM_OFFLINE_H
#define TROPISM_OFFLINE_H

#include "tropism/agent.h"
#include "tropism/dataset.h"

/* An agent that learns from a dataset, which must outlast it. For data in a file it is enough to
 * set the option `data` and call trop_agent_create. Either way env may be NULL, and then the spaces
 * are the data's. Unless the option data_share is below 1, the agent's steps are updates. */
TROP_API trop_status trop_agent_create_for_data(const trop_options *options,
                                                const trop_dataset *data,
                                                const trop_env_source *env, trop_agent **out);

/* An action's error is the mean over its entries: of the squared difference from the logged action,
 * in its units, or for a discrete entry of 1 if the choice is another. */
typedef struct {
    int64_t episodes, steps;
    double action_error;
    double baseline_error; /* Of always taking the mean action, or the commonest choice. */
    double td_error;       /* The critics' mean squared TD error; NaN without critics. */
} trop_held_out_score;

/* Scores the agent on the episodes that it has held out. If there are none, the errors are NaN. */
TROP_API trop_status trop_agent_score_held_out(trop_agent *agent, trop_held_out_score *out);

/* Given an observation of each of `count` copies of the environment, fills in the actions that it
 * would take there, in the environment's own units. On failure it calls trop_set_error first. */
typedef struct {
    void *self;
    trop_status (*act)(void *self, const float *observations, size_t count, float *actions);
} trop_teacher;

/* Gives dagger a function to imitate, where the option `teacher` names no policy. A checkpoint
 * cannot hold a function, so call this again after loading one. */
TROP_API trop_status trop_agent_set_teacher(trop_agent *agent, const trop_teacher *teacher);

#endif
