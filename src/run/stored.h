/* The metadata by which each of our safetensors files says what it is, and what it was made for. */
#ifndef TROP_RUN_STORED_H
#define TROP_RUN_STORED_H

#include "format/versioned.h"
#include "rl/policy.h"

typedef struct {
    trop_format format;
    const trop_policy_plan *plan; /* May be NULL. All its settings are written. */
    const trop_metadata *others;
    int other_count;
} trop_label;

/* stores ends with NULL. */
trop_status trop_stored_save(trop_store *const *stores, const char *path, const trop_label *label);

/* Reads all of a plan but its settings. It lasts while the arena does and the file is open. */
trop_status trop_stored_plan(const trop_safetensors *contents, trop_arena *arena,
                             trop_policy_plan *out);

/* Sets each option that the file names. */
trop_status trop_stored_options(const trop_safetensors *contents, trop_settings *settings);

#endif
