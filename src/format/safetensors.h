/* Named arrays and text in the safetensors format, with a checksum that the format itself lacks. */
#ifndef TROP_FORMAT_SAFETENSORS_H
#define TROP_FORMAT_SAFETENSORS_H

#include <stdint.h>

#include "base/dtype.h"
#include "format/file.h"

enum { TROP_MOST_ARRAY_AXES = 8 };

/* Row-major. Rank 0 is one element. */
typedef struct {
    const char *name;
    trop_dtype dtype;
    int rank;
    int64_t shape[TROP_MOST_ARRAY_AXES];
    const void *data;
} trop_array;

size_t trop_array_bytes(const trop_array *array);

/* Goes on from `crc` over the data. Of a mapped file, little stays in memory. */
uint32_t trop_array_crc(uint32_t crc, const trop_array *array, bool is_mapped);

/* Both are UTF-8. The key "crc32c" is the checksum's, which is neither given nor listed. */
typedef struct {
    const char *key;
    const char *value;
} trop_metadata;

typedef struct {
    const trop_array *arrays;
    int array_count;
    const trop_metadata *metadata;
    int metadata_count;
    bool is_mapped;    /* Every array lies in a mapped file, whose pages are let go of once read. */
    size_t file_bytes; /* If it was read from one. */
} trop_safetensors;

/* Writes atomically. The same contents, in any order, give the same bytes. */
trop_status trop_safetensors_write(const char *path, const trop_safetensors *contents);

typedef struct {
    trop_safetensors contents; /* In no promised order; valid until the file is closed. */
    bool has_checksum;         /* Other programs' files have none. */
    const char *stated_checksum;
    trop_arena arena;
    trop_bytes mapped;
} trop_safetensors_file;

/* Maps and validates the file, and verifies its checksum if it has one. Arrays point into the
 * mapping: they are aligned in files written here, but may not be in others, so use memcpy.
 * A damaged file is TROP_BAD_INPUT, with the cause. After a failure there is nothing to close. */
trop_status trop_safetensors_open(trop_safetensors_file *file, const char *path);
/* The same in two steps, for a caller that must first see what kind of file it is. */
trop_status trop_safetensors_peek(trop_safetensors_file *file, const char *path);
trop_status trop_safetensors_verify(trop_safetensors_file *file, const char *path);
/* A zeroed or closed file is allowed. */
void trop_safetensors_close(trop_safetensors_file *file);

/* Each gives NULL if there is none. */
const trop_array *trop_safetensors_find(const trop_safetensors *contents, const char *name);
const char *trop_safetensors_metadata(const trop_safetensors *contents, const char *key);

#endif
