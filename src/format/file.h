/* Whole files: reading them, and replacing them so that a crash leaves the old or the new.
 * A file that cannot be read is TROP_BAD_INPUT; one that cannot be written is TROP_FAILED. */
#ifndef TROP_FORMAT_FILE_H
#define TROP_FORMAT_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

typedef struct {
    const char *data;
    size_t size;
} trop_bytes;

/* Reads a file or a pipe of at most `limit` bytes. A NUL follows the data. */
trop_status trop_read_file(trop_arena *arena, const char *path, size_t limit, trop_bytes *out);

/* Makes a regular file of any size readable in place, from a page boundary. No NUL follows. */
trop_status trop_map_file(const char *path, trop_bytes *out);
/* The same for an open file, which messages call `path`. */
trop_status trop_map_descriptor(int descriptor, const char *path, trop_bytes *out);
/* Gives back the memory that reading this part of a mapped file took. It stays readable. */
void trop_release_pages(trop_bytes part);
/* Empty bytes are allowed. */
void trop_unmap_file(trop_bytes mapped);

bool trop_path_exists(const char *path);
bool trop_is_folder(const char *path);

/* Makes the folder and any missing parents. It may exist already. */
trop_status trop_make_folders(const char *path);

/* Writes a file's contents. It need not check its writes: the caller does. */
typedef trop_status trop_file_writer(FILE *out, const void *context);

/* Writes under a temporary name, syncs and renames. After a failure, the writer's own included,
 * any old file is as it was and the temporary is gone. */
trop_status trop_write_atomically(const char *path, trop_file_writer *writer, const void *context);

/* The same without waiting for the disk, for a file that can be made again after a power cut. */
trop_status trop_write_unsynced(const char *path, trop_file_writer *writer, const void *context);

/* Sets the message "could not ACTION PATH: " and the meaning of errno, and returns status. */
trop_status trop_fail_on_file(trop_status status, const char *action, const char *path);

#endif
