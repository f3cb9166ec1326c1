/* What the reader and the writer of safetensors agree on. A file is a u64 N, N bytes of JSON that
 * describe the arrays, and the arrays' bytes without gaps. */
#ifndef TROP_FORMAT_SAFETENSORS_LAYOUT_H
#define TROP_FORMAT_SAFETENSORS_LAYOUT_H

#include "format/safetensors.h"

#define TROP_METADATA_KEY "__metadata__"
#define TROP_CHECKSUM_KEY "crc32c"

enum {
    TROP_MOST_HEADER_BYTES = 4 << 20,   /* Room for about 30,000 arrays. */
    TROP_MOST_HEADER_BRACKETS = 100000, /* Each takes some 200 bytes once it is parsed. */
    TROP_MOST_METADATA = 4096,
    TROP_DTYPE_COUNT = TROP_U64 + 1
};

extern const char *const trop_safetensors_dtypes[TROP_DTYPE_COUNT];

/* Copies the lists into their one order: metadata by key, and arrays by name with the widest
 * elements first, which leaves each of them aligned. */
trop_status trop_safetensors_sort(trop_arena *arena, const trop_safetensors *contents,
                                  trop_safetensors *sorted);

typedef struct {
    char text[9];
} trop_checksum;

/* In hexadecimal. It covers what the file means and not how its JSON is spelled, so it survives
 * a trip through another program. */
trop_checksum trop_safetensors_checksum(const trop_safetensors *sorted);

/* A few megabytes of the data from that byte on; empty past its end. */
trop_bytes trop_array_piece(const trop_array *array, size_t start);

#endif
