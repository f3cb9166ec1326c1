/* A policy as C source that needs no library but libm, and no heap. */
#ifndef TROPISM_EXPORT_H
#define TROPISM_EXPORT_H

#include "tropism/policy.h"

/* Writes the C99 file `path`, which ends in ".c", and its header beside it. They define NAME_state,
 * NAME_reset and NAME_act; a name of NULL is "policy". */
TROP_API trop_status trop_policy_export_c(trop_policy *policy, const char *path, const char *name);

#endif
