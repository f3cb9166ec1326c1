/* A run's folder: claiming it, and the logs that grow in it. */
#ifndef TROP_RUN_FOLDER_H
#define TROP_RUN_FOLDER_H

#include "format/csv.h"
#include "format/events.h"
#include "run/episodes.h"

#define TROP_CHECKPOINT_NAME "checkpoint.safetensors"
#define TROP_DATA_COPY_NAME "copy-of-data.safetensors"
#define TROP_TEACHER_COPY_NAME "copy-of-teacher.safetensors"

typedef enum {
    TROP_CHECKPOINT_FILE,
    TROP_CONFIG_FILE,
    TROP_POLICY_FILE,
    TROP_BEST_FILE,
    TROP_PROGRESS_FILE,
    TROP_MONITOR_FILE,
    TROP_CURVE_FILE,
    TROP_DATA_FILE,
    TROP_TEACHER_FILE,
    TROP_ACTORS_FILE,
    TROP_RUN_FILES
} trop_run_file;

/* How far the logs had come at some moment. All zero is before their start. */
typedef struct {
    int64_t progress_lines, monitor_lines, event_bytes;
    const char *events_name;
    double seconds;
} trop_log_mark;

/* Zero-initialise it. Until it is open, adding to its logs does nothing. */
typedef struct {
    trop_arena arena;
    const char *path; /* NULL until it is locked. */
    const char *files[TROP_RUN_FILES];
    int lock;
    trop_csv progress, monitor, actors;
    int64_t progress_lines, monitor_lines;
    trop_events events;
    const char *const *tags;
    double started; /* Wall time, less any time for which the run was stopped. */
} trop_folder;

/* Locks a folder that exists against other processes. Close it even after a failure. */
trop_status trop_folder_lock(trop_folder *folder, const char *path);

/* Makes the folder and locks it. One that holds a run is refused, unless `overwrite`. */
trop_status trop_folder_claim(trop_folder *folder, const char *path, bool overwrite);

/* Whether the folder is locked, and this path leads to it. */
bool trop_folder_is_at(const trop_folder *folder, const char *path);

/* Removes events and every trop_run_file, but those whose bit, 1 << file, is in `kept`. */
trop_status trop_folder_clear(const trop_folder *folder, unsigned kept);

/* Starts the logs, or cuts them back to the mark and goes on. The tags name progress.csv's columns,
 * and must outlast the folder. */
trop_status trop_folder_open_logs(trop_folder *folder, const trop_log_mark *mark,
                                  const char *env_id, const char *const *tags, int tag_count);

/* The same for the log of a run with actors, of which so many lines are kept. */
trop_status trop_folder_open_actors_log(trop_folder *folder, const trop_csv_header *header,
                                        int64_t *lines);

/* A value for each tag; NaN means none. */
trop_status trop_folder_add_row(trop_folder *folder, int64_t steps, const double *values);
trop_status trop_folder_add_episode(trop_folder *folder, const trop_episode *episode);
trop_status trop_folder_flush(trop_folder *folder);

/* Flushes the logs, and tells how far they have come. */
trop_status trop_folder_mark(trop_folder *folder, trop_log_mark *out);

void trop_folder_close(trop_folder *folder);

#endif
