/* Our safetensors files, whose metadata names their format and its version. */
#ifndef TROP_FORMAT_VERSIONED_H
#define TROP_FORMAT_VERSIONED_H

#include "format/safetensors.h"

typedef struct {
    const char *name;    /* Such as "tropism policy". */
    const char *version; /* The one that this release writes. */
} trop_format;

/* Opens a file, and refuses one of another format, a later version or without its checksum. */
trop_status trop_stored_open(trop_safetensors_file *file, const char *path, trop_format format);

/* The values of "env_arg.0" and so on, and then NULL. NULL if memory ran out. */
const char *const *trop_stored_env_args(trop_arena *arena, const trop_safetensors *contents);

#endif
