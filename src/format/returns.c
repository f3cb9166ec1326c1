#include "format/returns.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/table.h"

/* A log's columns, in this order. */
enum { STEPS, SECONDS, VALUE, COLUMNS };

typedef struct {
    const char *path, *kind;
    const char *const *names;
    double (*rows)[COLUMNS];
    int64_t *lines, count;
    const char *env_id;
    double started; /* NaN if it does not say. */
} log_rows;

static void read_comment(trop_arena *arena, const char *comment, log_rows *log)
{
    enum { LONGEST = 1 << 16 };
    json_t *header =
        comment ? json_loadb(comment, strnlen(comment, LONGEST), JSON_DISABLE_EOF_CHECK, NULL)
                : NULL;
    const json_t *started = json_object_get(header, "t_start");
    const char *env_id = json_string_value(json_object_get(header, "env_id"));
    log->started = json_is_number(started) ? json_number_value(started) : NAN;
    /* Monitor writes "None" for an environment that has no id. */
    if (env_id && strcmp(env_id, "None") != 0)
        log->env_id = trop_arena_print(arena, "%s", env_id);
    json_decref(header);
}

static trop_status read_table(trop_arena *arena, const trop_table *table, log_rows *log)
{
    if (trop_table_find(table, log->names[STEPS]) < 0 &&
        trop_table_find(table, log->names[VALUE]) < 0)
        return trop_fail(TROP_BAD_INPUT, "%s is not %s, which has columns named %s, %s and %s",
                         log->path, log->kind, log->names[VALUE], log->names[STEPS],
                         log->names[SECONDS]);
    int columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        TROP_TRY(trop_table_require(table, log->names[i], &columns[i]));
    read_comment(arena, table->comment, log);
    log->count = table->rows;
    log->rows = trop_arena_take(arena, (size_t)table->rows, sizeof *log->rows);
    log->lines = TROP_NEW(arena, int64_t, table->rows);
    TROP_TRY(arena->status);
    return trop_table_numbers(
        table, &(trop_table_query){columns, COLUMNS, TROP_F64, true, log->rows, log->lines});
}

static trop_status check_count(const log_rows *log, int64_t row, int column)
{
    double value = log->rows[row][column];
    bool is_whole = column == STEPS;
    if (value >= 0 && value <= 1e15 && (!is_whole || value == floor(value)))
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT, "%s, line %lld: %s is %s, but must be a %s from 0 to 1e15",
                     log->path, (long long)log->lines[row], log->names[column],
                     isnan(value) ? "missing" : trop_double_text(value).text,
                     is_whole ? "whole number of steps" : "number of seconds");
}

static trop_status read_log(trop_arena *arena, log_rows *log)
{
    trop_table table;
    TROP_TRY(trop_table_open(&table, log->path));
    trop_status status = read_table(arena, &table, log);
    trop_table_close(&table);
    return status;
}

/* Appends the log's rows as points, on a clock that starts at `offset`. */
static trop_status add_points(const log_rows *log, double offset, trop_returns *out)
{
    double latest = 0;
    for (int64_t i = 0; i < log->count; i++) {
        const double *row = log->rows[i];
        TROP_TRY(check_count(log, i, STEPS));
        TROP_TRY(check_count(log, i, SECONDS));
        if (row[SECONDS] < latest) {
            offset += latest - row[SECONDS];
            out->clock_went_back = true;
        }
        latest = row[SECONDS];
        out->points[out->count++] = (trop_return){row[STEPS], offset + latest, row[VALUE]};
    }
    return TROP_OK;
}

static void drop_unknown_values(trop_returns *returns)
{
    size_t kept = 0;
    for (size_t i = 0; i < returns->count; i++)
        if (isfinite(returns->points[i].value))
            returns->points[kept++] = returns->points[i];
    returns->count = kept;
}

static int by_time(const void *a, const void *b)
{
    double x = ((const trop_return *)a)->seconds, y = ((const trop_return *)b)->seconds;
    return (x > y) - (x < y);
}

trop_status trop_read_monitors(trop_arena *arena, const char *const *paths, int count,
                               trop_returns *out)
{
    static const char *const names[COLUMNS] = {"l", "t", "r"};
    log_rows *logs = TROP_NEW(arena, log_rows, count);
    TROP_TRY(arena->status);
    int64_t total = 0;
    double earliest = INFINITY;
    for (int i = 0; i < count; i++) {
        logs[i] = (log_rows){paths[i], "a Monitor file", names};
        TROP_TRY(read_log(arena, &logs[i]));
        if (count > 1 && isnan(logs[i].started))
            return trop_fail(
                TROP_BAD_INPUT,
                "%s does not begin with #{\"t_start\": ...}, so its episodes cannot be "
                "put in order among those of the folder's other files; plot it alone",
                paths[i]);
        total += logs[i].count;
        earliest = fmin(earliest, logs[i].started);
    }
    *out = (trop_returns){logs[0].env_id, TROP_NEW(arena, trop_return, total)};
    TROP_TRY(arena->status);
    for (int i = 0; i < count; i++)
        TROP_TRY(add_points(&logs[i], count > 1 ? logs[i].started - earliest : 0, out));
    if (count > 1)
        qsort(out->points, out->count, sizeof *out->points, by_time);
    /* Until now each point has had only its own episode's steps. */
    for (size_t i = 1; i < out->count; i++)
        out->points[i].steps += out->points[i - 1].steps;
    drop_unknown_values(out);
    out->left_out = (size_t)total - out->count;
    return TROP_OK;
}

trop_status trop_read_evaluations(trop_arena *arena, const char *path, trop_returns *out)
{
    static const char *const names[COLUMNS] = {"time/total_timesteps", "time/time_elapsed",
                                               "eval/mean_reward"};
    log_rows log = {path, "a progress log", names};
    TROP_TRY(read_log(arena, &log));
    *out = (trop_returns){.points = TROP_NEW(arena, trop_return, log.count)};
    TROP_TRY(arena->status);
    /* Stable-Baselines3 logs an evaluation without the time, so that comes from the row before. */
    for (int64_t i = 0; i < log.count; i++) {
        if (isnan(log.rows[i][SECONDS]))
            log.rows[i][SECONDS] = i > 0 ? log.rows[i - 1][SECONDS] : 0;
        if (i > 0 && log.rows[i][STEPS] < log.rows[i - 1][STEPS])
            return trop_fail(TROP_BAD_INPUT, "%s, line %lld: %s falls; the rows must be in order",
                             path, (long long)log.lines[i], names[STEPS]);
    }
    TROP_TRY(add_points(&log, 0, out));
    drop_unknown_values(out);
    return TROP_OK;
}
