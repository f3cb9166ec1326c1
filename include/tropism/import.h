/* Brings in a policy that another program trained. */
#ifndef TROPISM_IMPORT_H
#define TROPISM_IMPORT_H

#include "tropism/options.h"
#include "tropism/policy.h"

/* Named and laid out as in a policy's file, where a weight is [inputs, outputs]. */
typedef struct {
    const char *name;
    size_t count;
    const double *values;
} trop_named_array;

typedef struct {
    const trop_options *options; /* Of the algorithm; they give the network its shape. */
    const char *env_id;          /* "" if it is not known. */
    const trop_space *observation_parts;
    int32_t observation_part_count;
    trop_space action;
    /* All that the policy has, but for "observations.mean_and_scale", which is worked out. */
    const trop_named_array *arrays;
    size_t array_count;
    trop_structure structure; /* For pictures, a mask or mixed actions. */
} trop_foreign_policy;

/* Writes the policy and its config as a run. A folder that holds a run is refused, unless that is
 * to be overwritten. If the policy is refused, nothing is written. */
TROP_API trop_status trop_import_policy(const trop_foreign_policy *foreign, const char *folder,
                                        bool overwrite);

#endif
