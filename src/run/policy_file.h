/* A policy's file: its store, with its plan as metadata. docs/formats.md describes it, and the
 * public header loads and saves it. */
#ifndef TROP_RUN_POLICY_FILE_H
#define TROP_RUN_POLICY_FILE_H

#include "rl/policy.h"

/* Also notes the policy's mean return in an evaluation, unless that is NaN. */
trop_status trop_policy_save_with_score(trop_policy *policy, const char *path, double score);

/* That return; minus infinity if the file is missing, is damaged or has none. It fails only if the
 * system does. */
trop_status trop_saved_score(const char *path, double *out);

#endif
