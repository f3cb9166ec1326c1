#include "run/replay_files.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "format/crc32c.h"
#include "run/stored.h"

enum { MOST_BYTES_IN_CHECKPOINT = 1 << 20, MOST_BYTES_IN_FILE = 64 << 20 };

static const trop_format format = {"tropism replay", "1"};

/* Of each stream in turn, count[stream] rows from the one numbered first[stream]. */
typedef struct {
    const int64_t *first, *count;
    const uint8_t *rows;
    int64_t bytes;
} piece;

typedef struct {
    char text[PATH_MAX + 64];
} file_path;

static file_path folder_in(const char *run, int replay)
{
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/replay", run);
    if (replay)
        trop_append(path.text, sizeof path.text, "-%d", replay);
    return path;
}

static file_path file_in(const char *run, int replay, int64_t number)
{
    file_path path = folder_in(run, replay);
    trop_append(path.text, sizeof path.text, "/%06lld.safetensors", (long long)number);
    return path;
}

/* The number in the name of one of our files, finished or not; else -1. */
static int64_t number_in(const char *name)
{
    char *rest;
    int64_t number = strtoll(name, &rest, 10);
    bool is_ours = strcmp(rest, ".safetensors") == 0 || strcmp(rest, ".safetensors.partial") == 0;
    return is_ours && isdigit((unsigned char)*name) && number < INT32_MAX ? number : -1;
}

static void start_after_old_files(trop_filed_replay *files, const char *run)
{
    DIR *listing = opendir(folder_in(run, files->replay).text);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        files->first = files->end = TROP_MAX(files->end, number_in(entry->d_name) + 1);
    if (listing)
        closedir(listing);
}

trop_status trop_replay_files_init(trop_replay_files *files, trop_arena *arena, int streams,
                                   const char *run)
{
    for (int i = 0; i < TROP_COUNT(files->each); i++) {
        files->each[i] = (trop_filed_replay){i, .filed = TROP_NEW(arena, int64_t, i ? 1 : streams)};
        start_after_old_files(&files->each[i], run);
    }
    return arena->status;
}

static void sweep(const trop_filed_replay *files, const char *run)
{
    DIR *listing = opendir(folder_in(run, files->replay).text);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int64_t number = number_in(entry->d_name);
        if (number >= 0 && (number < files->first || number >= files->end))
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
    rmdir(folder_in(run, files->replay).text); /* If it is empty. */
}

void trop_replay_files_sweep(const trop_replay_files *files, const char *run)
{
    for (int i = 0; i < TROP_COUNT(files->each); i++)
        sweep(&(trop_filed_replay){i, files->each[i].first, files->each[i].end}, run);
}

static int64_t rows_held(const trop_replay *replay, int stream)
{
    return TROP_MIN(replay->written[stream], replay->ring);
}

static int64_t oldest_row(const trop_replay *replay, int stream)
{
    return replay->written[stream] - rows_held(replay, stream);
}

static int64_t first_unfiled(const trop_filed_replay *files, const trop_replay *replay, int stream)
{
    return TROP_MAX(files->filed[stream], oldest_row(replay, stream));
}

/* Copies rows that no file holds into a store: at most so many of a stream, and not its last
 * `spared`. */
static trop_status cut_piece(const trop_filed_replay *files, const trop_replay *replay,
                             int64_t most, int spared, trop_store *store, piece *out)
{
    int streams = replay->plan.streams;
    int64_t row_bytes = (int64_t)replay->layout.row_bytes, rows = 0;
    int64_t *first = TROP_NEW(&store->arena, int64_t, streams);
    int64_t *count = TROP_NEW(&store->arena, int64_t, streams);
    TROP_TRY(store->arena.status);
    for (int s = 0; s < streams; s++) {
        first[s] = first_unfiled(files, replay, s);
        rows += count[s] = TROP_MAX(0, TROP_MIN(most, replay->written[s] - spared - first[s]));
    }
    uint8_t *to = TROP_NEW(&store->arena, uint8_t, rows * row_bytes);
    *out = (piece){first, count, to, rows * row_bytes};
    TROP_KEEP(store, "replay.first_rows", first, streams);
    TROP_KEEP(store, "replay.row_counts", count, streams);
    trop_store_add(store, (trop_array){"replay.rows", TROP_U8, 2, {rows, row_bytes}, to}, false);
    TROP_TRY(store->arena.status);
    for (int s = 0; s < streams; s++)
        for (int64_t i = 0; i < count[s]; i++, to += row_bytes)
            memcpy(to, trop_replay_row(replay, (trop_row_id){s, first[s] + i}), row_bytes);
    return TROP_OK;
}

/* The data of an array that has this type and size, or NULL. */
static const void *find(const trop_safetensors *contents, const char *name, trop_dtype dtype,
                        int64_t count)
{
    const trop_array *array = trop_safetensors_find(contents, name);
    size_t unit = trop_dtype_bytes(dtype);
    bool fits = array && array->dtype == dtype && trop_array_bytes(array) == count * unit;
    return fits && (uintptr_t)array->data % unit == 0 ? array->data : NULL;
}

static trop_status find_piece(const trop_safetensors *contents, const trop_replay *replay,
                              piece *out)
{
    int streams = replay->plan.streams;
    *out = (piece){find(contents, "replay.first_rows", TROP_I64, streams),
                   find(contents, "replay.row_counts", TROP_I64, streams)};
    bool fits = out->first && out->count;
    for (int s = 0; fits && s < streams; s++) {
        fits = out->first[s] >= 0 && out->count[s] >= 0 && out->count[s] <= replay->ring &&
               out->first[s] <= replay->written[s] - out->count[s];
        out->bytes += fits ? out->count[s] * (int64_t)replay->layout.row_bytes : 0;
    }
    out->rows = fits ? find(contents, "replay.rows", TROP_U8, out->bytes) : NULL;
    return out->rows ? TROP_OK : trop_fail(TROP_BAD_INPUT, "its rows do not fit the run's replay");
}

static trop_status open_piece(trop_safetensors_file *file, const char *path,
                              const trop_replay *replay, piece *out)
{
    TROP_TRY(trop_stored_open(file, path, format));
    if (find_piece(&file->contents, replay, out) == TROP_OK)
        return TROP_OK;
    trop_safetensors_close(file);
    return trop_fail(TROP_BAD_INPUT, "%s is of another run: %s", path, trop_last_error());
}

static int64_t run_checksum_on(int64_t checksum, const piece *p)
{
    return trop_crc32c((uint32_t)checksum, p->rows, p->bytes);
}

/* A stream's last row is not filed, as the next step may rewrite it. */
static bool is_a_file_due(const trop_filed_replay *files, const trop_replay *replay)
{
    int64_t rows = 0;
    for (int s = 0; s < replay->plan.streams; s++)
        rows += TROP_MAX(0, replay->written[s] - 1 - first_unfiled(files, replay, s));
    return rows * (int64_t)replay->layout.row_bytes > MOST_BYTES_IN_CHECKPOINT;
}

static trop_status write_file(trop_filed_replay *files, const trop_replay *replay, const char *run,
                              trop_store *store)
{
    /* A file's rows are copied first, which must add little to the memory that the replay takes. */
    int64_t row_bytes = (int64_t)replay->layout.row_bytes;
    int64_t bytes = TROP_MIN(MOST_BYTES_IN_FILE, replay->steps * row_bytes / 16);
    int64_t most =
        TROP_MAX(bytes, (int64_t)2 * MOST_BYTES_IN_CHECKPOINT) / row_bytes / replay->plan.streams;
    piece p;
    TROP_TRY(cut_piece(files, replay, TROP_MAX(most, 1), 1, store, &p));
    TROP_TRY(trop_make_folders(folder_in(run, files->replay).text));
    TROP_TRY(trop_stored_save((trop_store *[]){store, NULL},
                              file_in(run, files->replay, files->end).text, &(trop_label){format}));
    files->end++;
    files->after = run_checksum_on(files->after, &p);
    for (int s = 0; s < replay->plan.streams; s++)
        files->filed[s] = p.first[s] + p.count[s];
    return TROP_OK;
}

/* Gives up the oldest files, for as long as the replay has overwritten all their rows. If one is
 * lost or damaged they are all given up, and their rows are filed again from memory. */
static void drop_old_files(trop_filed_replay *files, const trop_replay *replay, const char *run)
{
    for (bool is_old = true; is_old && files->first < files->end;) {
        trop_safetensors_file file;
        piece p;
        if (open_piece(&file, file_in(run, files->replay, files->first).text, replay, &p) !=
            TROP_OK) {
            *files =
                (trop_filed_replay){files->replay, files->end, files->end, .filed = files->filed};
            memset(files->filed, 0, sizeof *files->filed * replay->plan.streams);
            return;
        }
        for (int s = 0; s < replay->plan.streams; s++)
            is_old &= p.count[s] == 0 || p.first[s] + p.count[s] <= oldest_row(replay, s);
        if (is_old) {
            files->before = run_checksum_on(files->before, &p);
            files->first++;
        }
        trop_safetensors_close(&file);
    }
}

static void name_files(trop_filed_replay *files, trop_store *store)
{
    TROP_KEEP(store, "replay.first_file", &files->first, 1);
    TROP_KEEP(store, "replay.end_file", &files->end, 1);
    TROP_KEEP(store, "replay.checksum_before", &files->before, 1);
    TROP_KEEP(store, "replay.checksum_after", &files->after, 1);
}

static int64_t all_rows_held(const trop_replay *replay)
{
    int64_t rows = 0;
    for (int s = 0; s < replay->plan.streams; s++)
        rows += rows_held(replay, s);
    return rows;
}

static trop_status name_priorities(const trop_replay *replay, trop_store *store)
{
    int64_t rows = all_rows_held(replay);
    double *to = TROP_NEW(&store->arena, double, rows);
    TROP_KEEP(store, "replay.priorities", to, rows);
    TROP_TRY(store->arena.status);
    for (int s = 0; s < replay->plan.streams; s++)
        for (int64_t i = 0; i < rows_held(replay, s); i++)
            *to++ = trop_sum_tree_get(&replay->priorities, s * replay->ring + i);
    return TROP_OK;
}

static trop_status write_replay(trop_filed_replay *files, const trop_replay *replay,
                                const char *run, trop_store *checkpoint)
{
    drop_old_files(files, replay, run);
    while (is_a_file_due(files, replay)) {
        trop_store store = {0};
        trop_status status = write_file(files, replay, run, &store);
        trop_store_free(&store);
        TROP_TRY(status);
    }
    piece newest;
    name_files(files, checkpoint);
    TROP_TRY(cut_piece(files, replay, INT64_MAX, 0, checkpoint, &newest));
    return replay->plan.is_prioritised ? name_priorities(replay, checkpoint) : TROP_OK;
}

/* Returns how many rows that was. */
static int64_t put_piece(trop_replay *replay, const piece *p)
{
    size_t row_bytes = replay->layout.row_bytes;
    const uint8_t *from = p->rows;
    for (int s = 0; s < replay->plan.streams; s++)
        for (int64_t i = 0; i < p->count[s]; i++, from += row_bytes)
            memcpy(trop_replay_row(replay, (trop_row_id){s, p->first[s] + i}), from, row_bytes);
    return p->bytes / (int64_t)row_bytes;
}

static trop_status read_rows(const trop_filed_replay *files, trop_replay *replay, const char *run,
                             const piece *newest)
{
    int64_t checksum = files->before, rows = 0;
    for (int64_t number = files->first; number < files->end; number++) {
        trop_safetensors_file file;
        piece p;
        TROP_TRY(open_piece(&file, file_in(run, files->replay, number).text, replay, &p));
        checksum = run_checksum_on(checksum, &p);
        rows += put_piece(replay, &p);
        trop_safetensors_close(&file);
    }
    if (checksum != files->after)
        return trop_fail(TROP_BAD_INPUT, "the files in %s are not those that were saved with it",
                         folder_in(run, files->replay).text);
    rows += put_piece(replay, newest);
    if (rows < all_rows_held(replay))
        return trop_fail(TROP_BAD_INPUT, "its replay counts more rows than were saved with it");
    return TROP_OK;
}

/* A tree's sums depend on its leaves alone, so they come out as they were. */
static trop_status read_priorities(trop_replay *replay, const trop_safetensors *checkpoint)
{
    const double *from = find(checkpoint, "replay.priorities", TROP_F64, all_rows_held(replay));
    if (!from)
        return trop_fail(TROP_BAD_INPUT, "its priorities do not fit its replay");
    for (int s = 0; s < replay->plan.streams; s++)
        for (int64_t i = 0; i < rows_held(replay, s); i++)
            trop_sum_tree_set(&replay->priorities, s * replay->ring + i, *from++);
    return TROP_OK;
}

static trop_status read_replay(trop_filed_replay *files, trop_replay *replay, const char *run,
                               const trop_safetensors *checkpoint)
{
    trop_store names = {0};
    name_files(files, &names);
    trop_status status = names.arena.status;
    if (status == TROP_OK)
        status = trop_store_load(&names, checkpoint);
    trop_store_free(&names);
    TROP_TRY(status);

    piece newest;
    TROP_TRY(find_piece(checkpoint, replay, &newest));
    TROP_TRY(read_rows(files, replay, run, &newest));
    memcpy(files->filed, newest.first, sizeof *files->filed * replay->plan.streams);
    return replay->plan.is_prioritised ? read_priorities(replay, checkpoint) : TROP_OK;
}

/* NULL if there is none. */
static trop_replay *replay_of(const trop_learner *learner, int number)
{
    const trop_learner *owner = number ? learner->inner[number - 1] : learner;
    return owner ? owner->replay : NULL;
}

/* In a checkpoint, the arrays of replay 1 have names that start with "1.", and so on. */
trop_status trop_replay_files_write(trop_replay_files *files, const trop_learner *learner,
                                    const char *run, trop_store *checkpoint)
{
    for (int i = 0; i < TROP_COUNT(files->each); i++) {
        trop_entry *last = checkpoint->last;
        if (!replay_of(learner, i))
            continue;
        TROP_TRY(write_replay(&files->each[i], replay_of(learner, i), run, checkpoint));
        for (trop_entry *e = last ? last->next : checkpoint->first; i && e; e = e->next)
            e->array.name = trop_arena_print(&checkpoint->arena, "%d.%s", i, e->array.name);
    }
    return checkpoint->arena.status;
}

static trop_status read_inner_replay(trop_filed_replay *files, trop_replay *replay, const char *run,
                                     const trop_safetensors *checkpoint)
{
    trop_arena arena = {0};
    trop_array *arrays = TROP_NEW(&arena, trop_array, checkpoint->array_count);
    trop_safetensors own = {.arrays = arrays};
    for (int i = 0; arrays && i < checkpoint->array_count; i++) {
        trop_array array = checkpoint->arrays[i];
        if (array.name[0] != '0' + files->replay || array.name[1] != '.')
            continue;
        array.name += 2;
        arrays[own.array_count++] = array;
    }
    trop_status status = arrays ? read_replay(files, replay, run, &own) : TROP_FAILED;
    trop_arena_free(&arena);
    return status;
}

trop_status trop_replay_files_read(trop_replay_files *files, trop_learner *learner, const char *run,
                                   const trop_safetensors *checkpoint)
{
    for (int i = 0; i < TROP_COUNT(files->each); i++)
        if (replay_of(learner, i))
            TROP_TRY((i ? read_inner_replay : read_replay)(&files->each[i], replay_of(learner, i),
                                                           run, checkpoint));
    return TROP_OK;
}
