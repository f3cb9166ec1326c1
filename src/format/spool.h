/* Bytes that are written once, in order, and then read in place. They lie in a nameless file in
 * TMPDIR, so that they take no memory and nothing is left after a crash. */
#ifndef TROP_FORMAT_SPOOL_H
#define TROP_FORMAT_SPOOL_H

#include <limits.h>

#include "format/file.h"

/* Zero-initialise it. */
typedef struct {
    FILE *file;
    trop_bytes mapped;
} trop_spool;

typedef struct {
    char text[PATH_MAX];
} trop_temporary_name;

/* Makes and opens an empty file in TMPDIR, which the caller closes and removes. */
trop_status trop_make_temporary(trop_temporary_name *name, int *descriptor);

trop_status trop_spool_write(trop_spool *spool, const void *data, size_t size);

/* Ends the writing, and fills in `mapped`. */
trop_status trop_spool_map(trop_spool *spool);

/* Takes in all of a pipe, and maps it. One that is longer than the limit is bad input. */
trop_status trop_spool_pipe(trop_spool *spool, const char *path, size_t limit);

void trop_spool_free(trop_spool *spool);

#endif
