/* A policy as C. export.c writes the header, and export_source.c the code. */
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

/* A trop_file_writer, whose context is a trop_export. */
trop_status trop_export_source(FILE *out, const void *context);

#endif
