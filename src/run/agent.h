/* An agent is the parts of one run, put together. agent.c builds it, runner.c drives it, and
 * report.c evaluates it and writes it down. */
#ifndef TROP_RUN_AGENT_H
#define TROP_RUN_AGENT_H

#include "run/curve.h"
#include "run/evaluate.h"
#include "run/folder.h"
#include "run/options.h"
#include "tropism/agent.h"

enum { TROP_MOST_TAGS = 16 + TROP_MOST_METRICS };

struct trop_agent {
    trop_store store;
    trop_options *options;
    trop_run_options run;
    trop_env_source source;

    trop_pool *pool; /* NULL on one thread. */
    trop_env *env;
    trop_policy *policy;
    trop_policy *acting_policy; /* The same, or a copy on the CPU of a GPU's. */
    trop_learner *learner;
    trop_actor actor;
    int64_t horizon;     /* 0 until training starts. */
    int64_t actor_round; /* The learner's round that the actor has caught up with. */

    trop_episodes episodes;
    trop_evaluator evaluator; /* Opened when it is first needed. */
    int64_t evaluations;
    int64_t evaluated_at, logged_at; /* In steps. */
    double best_return;
    trop_curve training_curve, evaluation_curve;
    trop_folder folder;
    const char *tags[TROP_MOST_TAGS];

    trop_watch watch;
    trop_progress progress;
    double clock_started; /* When progress.seconds was last brought up to date; 0 if stopped. */
};

/* Adds a row to the logs. score may be NULL. */
trop_status trop_agent_log(trop_agent *agent, const trop_score *score);

/* Evaluates the policy, logs that, and saves it if it is the best so far. */
trop_status trop_agent_assess(trop_agent *agent, trop_score *out);

/* Saves the policy and draws the curve, if the run has a folder. */
trop_status trop_agent_write_down(trop_agent *agent);

#endif
