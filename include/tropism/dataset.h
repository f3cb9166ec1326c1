/* Logged experience, to learn from without an environment. Its rows lie in a mapped file, so a
 * dataset takes little memory. Once it is finished it never changes. */
#ifndef TROPISM_DATASET_H
#define TROPISM_DATASET_H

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

/* What a dataset is of. An action without bounds takes them from the data. */
typedef struct {
    const char *env_id;          /* NULL or "" if it is not known. */
    const char *const *env_args; /* NULL, or a NULL-terminated list of "KEY=VALUE". */
    const trop_space *observation_parts;
    int32_t observation_part_count;
    trop_space action;
    trop_structure structure;
    int64_t time_limit; /* Unless 0, an episode is truncated after so many rows. */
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
} trop_dataset_info;

TROP_API const trop_dataset_info *trop_dataset_describe(const trop_dataset *dataset);

#endif
