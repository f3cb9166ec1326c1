/* Logged experience, to learn from without an environment. Its rows lie in a mapped file, so a
 * dataset takes little memory. Once it is finished it never changes. */
#ifndef TROPISM_DATASET_H
#define TROPISM_DATASET_H

#include "tropism/agent.h"
#include "tropism/catalogue.h"
#include "tropism/cli.h"

typedef struct trop_dataset trop_dataset;

typedef struct {
    /* Ends with NULL; several are joined. Each is a dataset's file, a CSV log, or with a host a
     * Minari folder or id, or an HDF5 file. */
    const char *const *paths;
    /* NULL, or a NULL-terminated list of "KEY=VALUE" that says how to read logs; see data.md. */
    const char *const *args;
    const trop_env_source *env; /* May be NULL. The data must suit it, and takes its spaces. */
    const trop_host *host;      /* May be NULL. */
} trop_dataset_source;

/* On failure *out is NULL. */
TROP_API trop_status trop_dataset_open(const trop_dataset_source *source, trop_dataset **out);
TROP_API trop_status trop_dataset_save(const trop_dataset *dataset, const char *path);
TROP_API void trop_dataset_free(trop_dataset *dataset); /* NULL is allowed. */

typedef struct {
    int64_t steps;
    uint64_t seed;
    double noise;   /* Deviation of Gaussian noise on continuous actions; 1 is half their range. */
    double epsilon; /* Chance of a random action. */
} trop_collection;

/* Records a policy's best actions; or, if policy is NULL, random ones. watcher may be NULL. After
 * an interruption or a failure of the environment, *out has the steps so far, if there are any. */
TROP_API trop_status trop_dataset_collect(trop_policy *policy, const trop_env_source *env,
                                          const trop_collection *collection,
                                          const trop_watcher *watcher, trop_dataset **out);

/* Copies all that an off-policy agent's replay holds. On failure *out is NULL. */
TROP_API trop_status trop_dataset_from_replay(trop_agent *agent, trop_dataset **out);

/* What a dataset is of. An action without bounds takes them from the data. */
typedef struct {
    const char *env_id;          /* NULL or "" if it is not known. */
    const char *const *env_args; /* NULL, or a NULL-terminated list of "KEY=VALUE". */
    const trop_space *observation_parts;
    int32_t observation_part_count;
    trop_space action;
    trop_structure structure;
    int64_t time_limit; /* Unless 0, an episode that lasts so many rows is truncated there. */
} trop_dataset_plan;

/* Flat arrays, with a row for each step: an observation, the action taken on it, and what came of
 * that. All but the first two may be NULL. */
typedef struct {
    int64_t count;
    const float *observations, *actions, *rewards;
    /* Without these a step leads to the next row of its episode. The last row of an episode that
     * did not terminate then counts towards the return, but is no transition. */
    const float *next_observations;
    const bool *terminated, *truncated;
    const int64_t *episode_ids; /* An episode also ends where this changes. */
} trop_logged_steps;

/* Create, add the steps in order in as many pieces as you like, and finish. Only then can the
 * dataset be used. On failure *out is NULL. */
TROP_API trop_status trop_dataset_create(const trop_dataset_plan *plan, trop_dataset **out);
TROP_API trop_status trop_dataset_add(trop_dataset *dataset, const trop_logged_steps *steps);
TROP_API trop_status trop_dataset_finish(trop_dataset *dataset);

/* Valid for as long as the dataset is. */
typedef struct {
    trop_dataset_plan plan;   /* No pointer in it is NULL. */
    int32_t observation_size; /* Of all parts together. */
    bool has_rewards;
    int64_t episodes, transitions;
    double return_mean;
    const char *notes; /* What its user should be told of how it was read, as lines; often "". */
} trop_dataset_info;

TROP_API const trop_dataset_info *trop_dataset_describe(const trop_dataset *dataset);

typedef struct {
    int64_t transitions;
    double total_reward;
    uint8_t outcome; /* TROP_TERMINATED, TROP_TRUNCATED, or 0 if the log just stops. */
} trop_logged_episode;

/* Each array is NULL, or receives a row for each transition; observations gets one more. */
TROP_API trop_status trop_dataset_get_episode(const trop_dataset *dataset, int64_t index,
                                              trop_logged_episode *out, float *observations,
                                              float *actions, float *rewards);

/* Looks for what often turns out to be a mistake in logging. Every finding is a warning. */
TROP_API trop_status trop_dataset_inspect(const trop_dataset *dataset, trop_finding_sink sink);

#endif
