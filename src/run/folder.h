/* A run's folder: claiming it, and the logs that grow in it. */
#ifndef TROP_RUN_FOLDER_H
#define TROP_RUN_FOLDER_H

#include "format/csv.h"
#include "format/events.h"
#include "run/episodes.h"

typedef enum {
    TROP_CONFIG_FILE,
    TROP_POLICY_FILE,
    TROP_BEST_FILE,
    TROP_PROGRESS_FILE,
    TROP_MONITOR_FILE,
    TROP_CURVE_FILE,
    TROP_RUN_FILES
} trop_run_file;

/* Zero-initialise it. Until it is open, adding to its logs does nothing. */
typedef struct {
    trop_arena arena;
    const char *path; /* NULL until it is claimed. */
    const char *files[TROP_RUN_FILES];
    int lock;
    trop_csv progress, monitor;
    trop_events events;
    const char *const *tags;
    double started; /* Wall time. */
} trop_folder;

/* Makes the folder, locks it against other processes, and sees that it holds no run. */
trop_status trop_folder_claim(trop_folder *folder, const char *path, bool overwrite);

/* The tags name progress.csv's columns, and must outlast the folder. */
trop_status trop_folder_open_logs(trop_folder *folder, const char *env_id, const char *const *tags,
                                  int tag_count);

/* A value for each tag; NaN means none. */
trop_status trop_folder_add_row(trop_folder *folder, int64_t steps, const double *values);
trop_status trop_folder_add_episode(trop_folder *folder, const trop_episode *episode);
trop_status trop_folder_flush(trop_folder *folder);

void trop_folder_close(trop_folder *folder);

#endif
