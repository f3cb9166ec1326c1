/* Scoring a policy on whole episodes, without exploration and without learning. */
#ifndef TROP_RUN_EVALUATE_H
#define TROP_RUN_EVALUATE_H

#include "env/env.h"
#include "rl/decide.h"
#include "run/watch.h"

typedef struct {
    trop_env *env; /* One copy, so that short episodes count no more than long ones. */
    float *action;
    float *memory; /* The policy's, of the episode under way. */
    size_t memory_size;
    trop_random random; /* Of the random agent. */
} trop_evaluator;

/* Close it even after a failure. */
trop_status trop_evaluator_open(trop_evaluator *evaluator, const trop_env_source *source);
void trop_evaluator_close(trop_evaluator *evaluator);

/* Resets the environment, if it suits the policy. NULL is the random agent. */
trop_status trop_evaluator_start(trop_evaluator *evaluator, const trop_policy *policy,
                                 uint64_t seed);

/* Fills `action`. is_first says that the episode has had no transition yet. */
trop_status trop_evaluator_choose(trop_evaluator *evaluator, trop_policy *policy, bool is_first);

/* Whether episodes can succeed: the task has goals, or the policy, which may be NULL, has one. */
bool trop_has_success(const trop_policy *policy, const trop_env *env);

/* Whether the episode is a success after the step just taken. A task's goal counts if the last step
 * meets it, and a policy's own if any does. */
bool trop_has_succeeded(const trop_policy *policy, const trop_env *env, bool had_succeeded);

typedef struct {
    trop_policy *policy; /* NULL acts at random. */
    int64_t episodes;
    uint64_t seed;
    trop_watch *watch;
    const trop_progress *progress; /* What the watcher is shown meanwhile. */
} trop_evaluation;

trop_status trop_evaluate(trop_evaluator *evaluator, const trop_evaluation *evaluation,
                          trop_score *out);

#endif
