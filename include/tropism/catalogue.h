/* What this build of the library offers, and a check of an environment. */
#ifndef TROPISM_CATALOGUE_H
#define TROPISM_CATALOGUE_H

#include <stdbool.h>
#include <stddef.h>

#include "tropism/env.h"

TROP_API const char *trop_version(void);

typedef enum { TROP_ALGORITHMS, TROP_ENVIRONMENTS, TROP_DEVICES } trop_catalogue;

typedef struct {
    const char *name;
    char summary[256];
    bool is_available; /* If not, the summary says why. */
} trop_item;

/* Fills *out with item i; false past the last. */
TROP_API bool trop_list(trop_catalogue catalogue, size_t i, trop_item *out);

/* Runs every numeric op on a device, and fails if one differs from the reference. */
TROP_API trop_status trop_check_device(const char *name);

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

/* Looks for the usual mistakes in an environment, by acting in it at random. Fails only if it
 * cannot be opened, or on an interruption. A failure while it runs is a finding, and the last. */
TROP_API trop_status trop_env_check(const trop_env_source *source, trop_finding_sink sink,
                                    trop_check_summary *out);

#endif
