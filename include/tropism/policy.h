/* A trained policy: loading it, acting with it and scoring it. It serves one thread at a time. */
#ifndef TROPISM_POLICY_H
#define TROPISM_POLICY_H

#include <stdbool.h>
#include <stddef.h>

#include "tropism/env.h"

typedef struct trop_policy trop_policy;

/* path is a policy's file, or a run's folder. On failure *out is NULL. */
TROP_API trop_status trop_policy_load(const char *path, trop_policy **out);
TROP_API trop_status trop_policy_save(trop_policy *policy, const char *path);
TROP_API void trop_policy_free(trop_policy *policy); /* NULL is allowed. */

/* Valid for as long as the policy is. */
typedef struct {
    const char *algorithm;
    const char *env_id;          /* Where it was trained, */
    const char *const *env_args; /* and with which "KEY=VALUE"s; ends with NULL. */
    const trop_space *observation_parts;
    int32_t observation_part_count;
    int32_t observation_size; /* Of all parts together. */
    trop_space action;
    trop_structure structure;
    int32_t memory_size; /* In floats; 0 unless it is recurrent, stacks frames or has levels. */
    /* NULL, unless it has learned from a CSV log with a header: then the name of the column that
     * each entry of an observation had there. */
    const char *const *entry_names;
} trop_policy_info;

TROP_API const trop_policy_info *trop_policy_describe(const trop_policy *policy);

/* For each of `count` observations, the best action in the environment's own units. */
TROP_API trop_status trop_policy_act(trop_policy *policy, const float *observations, size_t count,
                                     float *actions);

/* The same for a policy with a memory, which the above refuses; it serves any other too. Each
 * observation is the next of an episode of its own, and `memories` has memory_size floats for each,
 * which the call moves on. Zero them when that episode starts. Copy them only as bytes. */
TROP_API trop_status trop_policy_act_with_memory(trop_policy *policy, const float *observations,
                                                 size_t count, float *memories, float *actions);

/* How far a training or an evaluation has come. NaN means not yet known. */
typedef struct {
    int64_t steps, total_steps;
    int64_t episodes, updates;
    double seconds;        /* Spent on training, without evaluations. */
    double recent_return;  /* The mean of the latest training episodes. */
    double eval_return;    /* Of the latest evaluation. */
    double held_out_error; /* Of its actions, at the latest look at held-out data; else 0. */
} trop_progress;

/* Returning false from either function stops the work with TROP_INTERRUPTED. */
typedef struct {
    bool (*on_progress)(void *user, const trop_progress *progress); /* About ten times a second. */
    void *user;
    /* Unless the period is 0, a training also calls this each time that it has taken so many more
     * steps and made their updates. It may use and save the agent. */
    bool (*on_steps)(void *user, const trop_progress *progress);
    int64_t period;
} trop_watcher;

typedef struct {
    int64_t episodes;
    double return_mean, return_std, length_mean;
    double success_rate; /* The share of episodes that met their goal; NaN without goals. */
} trop_score;

/* Plays episodes without exploration; or, if policy is NULL, at random. An episode is cut off after
 * 100,000 steps, and is then the last. watcher may be NULL. */
TROP_API trop_status trop_policy_evaluate(trop_policy *policy, const trop_env_source *env,
                                          int64_t episodes, uint64_t seed,
                                          const trop_watcher *watcher, trop_score *out);

/* The same episodes and the same score, while a viewer looks on. viewer may be NULL. */
TROP_API trop_status trop_policy_show(trop_policy *policy, const trop_env_source *env,
                                      int64_t episodes, uint64_t seed, const trop_watcher *watcher,
                                      const trop_viewer *viewer, trop_score *out);

#endif
