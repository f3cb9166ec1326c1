/* The metadata by which each of our safetensors files says what it is. */
#ifndef TROP_RUN_STORED_H
#define TROP_RUN_STORED_H

#include "format/safetensors.h"

typedef struct {
    const char *name;    /* Such as "tropism policy". */
    const char *version; /* The one that this release writes. */
} trop_format;

#define TROP_FORMAT_METADATA(format) \
    {"format", (format).name}, \
    { \
        "version", (format).version \
    }

/* Opens a file, and refuses one of another format, a later version or without its checksum. */
trop_status trop_stored_open(trop_safetensors_file *file, const char *path, trop_format format);

#endif
