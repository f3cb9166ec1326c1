#include "run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "format/json.h"

#define EVENTS_PREFIX "events.out.tfevents."

static const char *const file_names[TROP_RUN_FILES] = {
    TROP_CHECKPOINT_NAME,   "config.yaml", "policy.safetensors", "best.safetensors",
    "progress.csv",         "monitor.csv", "curve.svg",          TROP_DATA_COPY_NAME,
    TROP_TEACHER_COPY_NAME, "actors.csv"};

static bool names_events(const char *name)
{
    return strncmp(name, EVENTS_PREFIX, strlen(EVENTS_PREFIX)) == 0 && !strchr(name, '/');
}

typedef trop_status file_visitor(const trop_folder *folder, const char *name);

static trop_status visit_run_files(const trop_folder *folder, unsigned skipped, file_visitor *visit)
{
    for (int i = 0; i < TROP_RUN_FILES; i++)
        if (!(skipped >> i & 1) && trop_path_exists(folder->files[i]))
            TROP_TRY(visit(folder, file_names[i]));
    DIR *listing = opendir(folder->path);
    if (!listing)
        return trop_fail_on_file(TROP_BAD_INPUT, "list", folder->path);
    trop_status status = TROP_OK;
    for (const struct dirent *entry; status == TROP_OK && (entry = readdir(listing));)
        if (names_events(entry->d_name))
            status = visit(folder, entry->d_name);
    closedir(listing);
    return status;
}

static trop_status refuse_file(const trop_folder *folder, const char *name)
{
    return trop_fail(TROP_BAD_INPUT,
                     "%s already holds a run (it has %s); resume it, choose another folder, or ask "
                     "for it to be replaced with --overwrite",
                     folder->path, name);
}

static trop_status remove_file(const trop_folder *folder, const char *name)
{
    if (unlinkat(folder->lock, name, 0) != 0)
        return trop_fail_on_file(TROP_FAILED, "clear", folder->path);
    return TROP_OK;
}

trop_status trop_folder_lock(trop_folder *folder, const char *path)
{
    for (int i = 0; i < TROP_RUN_FILES; i++)
        folder->files[i] = trop_arena_print(&folder->arena, "%s/%s", path, file_names[i]);
    const char *copy = trop_arena_print(&folder->arena, "%s", path);
    TROP_TRY(folder->arena.status);
    folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0)
        return trop_fail_on_file(TROP_BAD_INPUT, "open the folder", path);
    folder->path = copy;
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return trop_fail(
            TROP_BAD_INPUT,
            "another run is using %s; wait for it, close its model if it is this program's, "
            "or choose another folder",
            path);
    return TROP_OK;
}

trop_status trop_folder_claim(trop_folder *folder, const char *path, bool overwrite)
{
    if (trop_make_folders(path) != TROP_OK)
        return TROP_BAD_INPUT;
    TROP_TRY(trop_folder_lock(folder, path));
    return overwrite ? TROP_OK : visit_run_files(folder, 0, refuse_file);
}

bool trop_folder_is_at(const trop_folder *folder, const char *path)
{
    struct stat locked, named;
    return folder->path && fstat(folder->lock, &locked) == 0 && stat(path, &named) == 0 &&
           locked.st_dev == named.st_dev && locked.st_ino == named.st_ino;
}

trop_status trop_folder_clear(const trop_folder *folder, unsigned kept)
{
    return visit_run_files(folder, kept, remove_file);
}

/* Keeps at most *lines lines of a log, and tells how many it has then. A log that is missing or
 * empty will be started anew, with `header` lines. */
static trop_status cut_back(const char *path, int header, int64_t *lines)
{
    trop_bytes log = {"", 0};
    if (trop_path_exists(path))
        TROP_TRY(trop_map_file(path, &log));
    const char *end = log.data, *newline;
    int64_t kept = 0;
    for (; kept < *lines && (newline = memchr(end, '\n', log.data + log.size - end)); kept++)
        end = newline + 1;
    size_t size = end - log.data;
    trop_unmap_file(log);
    *lines = kept ? kept : header;
    if (size < log.size && truncate(path, (off_t)size) != 0)
        return trop_fail_on_file(TROP_FAILED, "write", path);
    return TROP_OK;
}

/* A file that is shorter than its mark may end within a record, so nothing is added to it. */
static trop_status open_events(trop_folder *folder, const trop_log_mark *mark)
{
    const char *name = mark->events_name;
    struct stat info;
    if (!name || !names_events(name) || fstatat(folder->lock, name, &info, 0) != 0 ||
        info.st_size < mark->event_bytes)
        return trop_events_open(&folder->events, &folder->arena, folder->path, trop_wall_time());
    const char *path = trop_arena_print(&folder->arena, "%s/%s", folder->path, name);
    TROP_TRY(folder->arena.status);
    if (truncate(path, mark->event_bytes) != 0)
        return trop_fail_on_file(TROP_FAILED, "write", path);
    return trop_log_file_open(&folder->events.file, &folder->arena, path);
}

/* Stable-Baselines3's Monitor format, with the copy of the environment as a further column. */
static trop_status open_monitor(trop_folder *folder, const char *env_id)
{
    static const char *const names[] = {"r", "l", "t", "env"};
    json_t *id;
    TROP_TRY(trop_json_string(env_id, &id));
    json_t *object = json_pack("{s:f, s:o?}", "t_start", folder->started, "env_id", id);
    const char *comment = trop_json_text(&folder->arena, object, JSON_ENSURE_ASCII);
    json_decref(object);
    if (!comment)
        return TROP_FAILED;
    return trop_csv_open(&folder->monitor, &folder->arena, folder->files[TROP_MONITOR_FILE],
                         &(trop_csv_header){comment, names, TROP_COUNT(names)});
}

trop_status trop_folder_open_logs(trop_folder *folder, const trop_log_mark *mark,
                                  const char *env_id, const char *const *tags, int tag_count)
{
    folder->tags = tags;
    folder->started = trop_wall_time() - mark->seconds;
    folder->progress_lines = mark->progress_lines;
    folder->monitor_lines = mark->monitor_lines;
    TROP_TRY(cut_back(folder->files[TROP_PROGRESS_FILE], 1, &folder->progress_lines));
    TROP_TRY(cut_back(folder->files[TROP_MONITOR_FILE], 2, &folder->monitor_lines));
    TROP_TRY(trop_csv_open(&folder->progress, &folder->arena, folder->files[TROP_PROGRESS_FILE],
                           &(trop_csv_header){NULL, tags, tag_count}));
    TROP_TRY(open_monitor(folder, env_id));
    return open_events(folder, mark);
}

trop_status trop_folder_open_actors_log(trop_folder *folder, const trop_csv_header *header,
                                        int64_t *lines)
{
    TROP_TRY(cut_back(folder->files[TROP_ACTORS_FILE], 1, lines));
    return trop_csv_open(&folder->actors, &folder->arena, folder->files[TROP_ACTORS_FILE], header);
}

trop_status trop_folder_add_row(trop_folder *folder, int64_t steps, const double *values)
{
    if (!folder->path)
        return TROP_OK;
    for (int i = 0; i < folder->progress.columns; i++) {
        if (values[i] == floor(values[i]))
            trop_csv_double(&folder->progress, values[i]);
        else
            trop_csv_float(&folder->progress, (float)values[i]);
    }
    folder->progress_lines++;
    TROP_TRY(trop_csv_end_row(&folder->progress));
    double now = trop_wall_time();
    for (int i = 0; i < folder->progress.columns; i++)
        if (!isnan(values[i]))
            TROP_TRY(
                trop_events_add(&folder->events, now, steps, folder->tags[i], (float)values[i]));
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
    folder->monitor_lines++;
    return trop_csv_end_row(&folder->monitor);
}

trop_status trop_folder_flush(trop_folder *folder)
{
    TROP_TRY(trop_log_file_flush(&folder->progress.file));
    TROP_TRY(trop_log_file_flush(&folder->monitor.file));
    if (folder->actors.columns)
        TROP_TRY(trop_log_file_flush(&folder->actors.file));
    return trop_log_file_flush(&folder->events.file);
}

trop_status trop_folder_mark(trop_folder *folder, trop_log_mark *out)
{
    const trop_log_file *events = &folder->events.file;
    TROP_TRY(trop_folder_flush(folder));
    *out = (trop_log_mark){folder->progress_lines, folder->monitor_lines, events->size,
                           strrchr(events->path, '/') + 1, trop_wall_time() - folder->started};
    return TROP_OK;
}

void trop_folder_close(trop_folder *folder)
{
    trop_log_file_close(&folder->progress.file);
    trop_log_file_close(&folder->monitor.file);
    trop_log_file_close(&folder->actors.file);
    trop_log_file_close(&folder->events.file);
    if (folder->path)
        close(folder->lock);
    trop_arena_free(&folder->arena);
    *folder = (trop_folder){0};
}
