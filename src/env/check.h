/* Finds the usual mistakes in an environment of any origin, by acting in it at random. */
#ifndef TROP_ENV_CHECK_H
#define TROP_ENV_CHECK_H

#include <stdbool.h>

#include "tropism/env.h"

/* The texts last until the callback returns. */
typedef struct {
    bool is_error; /* Else a warning: odd, but perhaps meant. */
    const char *problem;
    const char *cure;
} trop_finding;

typedef struct {
    void (*report)(void *user, const trop_finding *finding);
    void *user;
} trop_finding_sink;

typedef struct {
    int errors, warnings;
    int64_t steps, episodes; /* That the checks looked at. */
} trop_check_summary;

/* Fails only if the environment cannot be opened, or on an interruption. A failure while it runs is
 * a finding, and the last one. */
trop_status trop_env_check(const trop_env_source *source, trop_finding_sink sink,
                           trop_check_summary *out);

#endif
