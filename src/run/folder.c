#include "run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"

static const char *const file_names[TROP_RUN_FILES] = {"config.yaml",      "policy.safetensors",
                                                       "best.safetensors", "progress.csv",
                                                       "monitor.csv",      "curve.svg"};

static bool belongs_to_a_run(const char *name)
{
    for (int i = 0; i < TROP_RUN_FILES; i++)
        if (strcmp(name, file_names[i]) == 0)
            return true;
    return strncmp(name, "events.out.tfevents.", strlen("events.out.tfevents.")) == 0;
}

static trop_status clear_old_run(const trop_folder *folder, bool overwrite)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return trop_fail_on_file(TROP_BAD_INPUT, "list", folder->path);
    trop_status status = TROP_OK;
    for (const struct dirent *entry; status == TROP_OK && (entry = readdir(listing));) {
        if (!belongs_to_a_run(entry->d_name))
            continue;
        if (!overwrite)
            status = trop_fail(TROP_BAD_INPUT,
                               "%s already holds a run (it has %s); choose another folder, or ask "
                               "for it to be replaced with --overwrite",
                               folder->path, entry->d_name);
        else if (unlinkat(folder->lock, entry->d_name, 0) != 0)
            status = trop_fail_on_file(TROP_FAILED, "clear", folder->path);
    }
    closedir(listing);
    return status;
}

trop_status trop_folder_claim(trop_folder *folder, const char *path, bool overwrite)
{
    if (trop_make_folders(path) != TROP_OK)
        return TROP_BAD_INPUT;
    for (int i = 0; i < TROP_RUN_FILES; i++)
        folder->files[i] = trop_arena_print(&folder->arena, "%s/%s", path, file_names[i]);
    const char *copy = trop_arena_print(&folder->arena, "%s", path);
    TROP_TRY(folder->arena.status);
    folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0)
        return trop_fail_on_file(TROP_BAD_INPUT, "open", path);
    folder->path = copy;
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return trop_fail(TROP_BAD_INPUT,
                         "another run is using %s; wait for it, or choose another folder", path);
    return clear_old_run(folder, overwrite);
}

/* Stable-Baselines3's Monitor format, with the copy of the environment as a further column. */
static trop_status open_monitor(trop_folder *folder, const char *env_id)
{
    static const char *const names[] = {"r", "l", "t", "env"};
    json_t *object =
        json_pack("{s:f, s:o?}", "t_start", folder->started, "env_id", json_string(env_id));
    char *comment = json_dumps(object, JSON_ENSURE_ASCII);
    json_decref(object);
    if (!comment)
        return trop_fail(TROP_FAILED, "out of memory");
    trop_status status =
        trop_csv_open(&folder->monitor, &folder->arena, folder->files[TROP_MONITOR_FILE],
                      &(trop_csv_header){comment, names, TROP_COUNT(names)});
    free(comment);
    return status;
}

trop_status trop_folder_open_logs(trop_folder *folder, const char *env_id, const char *const *tags,
                                  int tag_count)
{
    folder->tags = tags;
    folder->started = trop_wall_time();
    TROP_TRY(trop_csv_open(&folder->progress, &folder->arena, folder->files[TROP_PROGRESS_FILE],
                           &(trop_csv_header){NULL, tags, tag_count}));
    TROP_TRY(open_monitor(folder, env_id));
    return trop_events_open(&folder->events, &folder->arena, folder->path, folder->started);
}

trop_status trop_folder_add_row(trop_folder *folder, int64_t steps, const double *values)
{
    if (!folder->path)
        return TROP_OK;
    double now = trop_wall_time();
    for (int i = 0; i < folder->progress.columns; i++) {
        if (values[i] == floor(values[i]))
            trop_csv_double(&folder->progress, values[i]);
        else
            trop_csv_float(&folder->progress, (float)values[i]);
        if (!isnan(values[i]))
            TROP_TRY(
                trop_events_add(&folder->events, now, steps, folder->tags[i], (float)values[i]));
    }
    TROP_TRY(trop_csv_end_row(&folder->progress));
    return trop_folder_flush(folder);
}

static double to_millionths(double x)
{
    return round(x * 1e6) / 1e6;
}

trop_status trop_folder_add_episode(trop_folder *folder, const trop_episode *episode)
{
    if (!folder->path)
        return TROP_OK;
    trop_csv_double(&folder->monitor, to_millionths(episode->total));
    trop_csv_double(&folder->monitor, (double)episode->length);
    trop_csv_double(&folder->monitor, to_millionths(trop_wall_time() - folder->started));
    trop_csv_double(&folder->monitor, episode->copy);
    return trop_csv_end_row(&folder->monitor);
}

trop_status trop_folder_flush(trop_folder *folder)
{
    TROP_TRY(trop_log_file_flush(&folder->progress.file));
    TROP_TRY(trop_log_file_flush(&folder->monitor.file));
    return trop_log_file_flush(&folder->events.file);
}

void trop_folder_close(trop_folder *folder)
{
    trop_log_file_close(&folder->progress.file);
    trop_log_file_close(&folder->monitor.file);
    trop_log_file_close(&folder->events.file);
    if (folder->path)
        close(folder->lock);
    trop_arena_free(&folder->arena);
    *folder = (trop_folder){0};
}
