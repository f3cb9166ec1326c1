/* A file that grows by whole records, such as rows or events, without allocating. */
#ifndef TROP_FORMAT_LOG_FILE_H
#define TROP_FORMAT_LOG_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* Once a write has failed, the file is cut back to a whole record and every later call fails. */
typedef struct {
    const char *path; /* NULL unless open. */
    int descriptor;
    int error;     /* The errno of the first failure. */
    int64_t size;  /* Bytes in the file. */
    int64_t whole; /* How many of them are known to be whole records. */
    char *buffer;
    size_t used, capacity;
} trop_log_file;

/* Creates the file, or goes on at its end. */
trop_status trop_log_file_open(trop_log_file *log, trop_arena *arena, const char *path);

/* Adds to the current record. A failure is reported when the record ends. */
void trop_log_file_put(trop_log_file *log, const void *bytes, size_t size);
trop_status trop_log_file_end_record(trop_log_file *log);

/* Lets other programs see the records so far. Call it between records. */
trop_status trop_log_file_flush(trop_log_file *log);

/* Flushes and closes. A log that is zeroed, closed or failed to open is allowed. */
trop_status trop_log_file_close(trop_log_file *log);

#endif
