/* A policy as C. export.c makes the files, export_header.c and export_source.c fill them, and the
 * last draws on export_numbers.c, export_helpers.c and export_levels.c. */
#ifndef TROP_RUN_EXPORT_H
#define TROP_RUN_EXPORT_H

#include "rl/policy.h"
#include "run/c_text.h"

/* Both files start so, which tells them from a user's own. */
#define TROP_EXPORT_MARK "/* Exported by tropism"

typedef struct {
    const trop_policy *policy;
    const char *name;
    const char *header_name;
    trop_arena *arena;
} trop_export;

/* Each is a trop_file_writer, whose context is a trop_export. */
trop_status trop_export_header(FILE *out, const void *context);
trop_status trop_export_source(FILE *out, const void *context);

/* The constant arrays. */
trop_status trop_export_numbers(FILE *out, const trop_export *e);
/* What the names of a layer's arrays start with; past the hidden layers, the first head's. */
trop_c_name trop_export_layer_name(const trop_network *network, int layer);

/* The statements that take features, in the buffer of that name, to the action. */
void trop_export_network(FILE *out, const trop_policy *policy, char features);

/* All of a hierarchy's source but its includes and helpers. */
trop_status trop_export_levels(FILE *out, const trop_export *e);

/* The static functions that this code calls, directly or not. */
void trop_export_helpers(FILE *out, const char *code, trop_activation activation);

/* Whether the state has a copy of the observation's numbers, for each frame and without pictures
 * between them. */
static inline bool trop_export_keeps_numbers(const trop_senses *senses)
{
    return senses->numbers && (senses->plan.frames > 1 || senses->plan.image_count);
}

/* Whether the features have a buffer of their own: an encoder gathers them there, or two networks
 * read them. */
static inline bool trop_export_keeps_features(const trop_policy *policy)
{
    return policy->network.encoder.key || trop_acts_within_support(policy);
}

#endif
