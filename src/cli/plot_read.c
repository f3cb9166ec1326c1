/* Finds the logs that a path stands for. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/plot.h"
#include "format/file.h"

typedef struct {
    const char **paths;
    int count;
} listing;

/* The entries that end so and are not hidden, in natural order. */
static trop_status list(trop_arena *arena, const char *folder, const char *ending, listing *out)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return trop_fail_on_file(TROP_BAD_INPUT, "list", folder);
    *out = (listing){TROP_NEW(arena, const char *, count)};
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (out->paths && *name != '.' && trop_has_ending(name, ending))
            out->paths[out->count++] = trop_arena_print(
                arena, "%s%s%s", folder, trop_has_ending(folder, "/") ? "" : "/", name);
        free(entries[i]);
    }
    free(entries);
    return arena->status;
}

static const char *log_name(const trop_plot *plot)
{
    return plot->y == TROP_TRAINING_RETURN ? "monitor.csv" : "progress.csv";
}

static trop_status read_logs(const trop_plot *plot, listing logs, trop_returns *out)
{
    if (plot->y == TROP_TRAINING_RETURN)
        TROP_TRY(trop_read_monitors(plot->arena, logs.paths, logs.count, out));
    else if (logs.count == 1)
        TROP_TRY(trop_read_evaluations(plot->arena, logs.paths[0], out));
    else
        return trop_fail(TROP_BAD_INPUT, "%s and %s are in one folder; name the one to plot",
                         logs.paths[0], logs.paths[1]);
    if (out->left_out > 0)
        trop_print(stderr, "note: left out of %s, for want of a finite return: %zu episode%s\n",
                   logs.paths[0], out->left_out, out->left_out == 1 ? "" : "s");
    if (out->clock_went_back)
        trop_print(stderr,
                   "note: time runs backwards in %s; its rows are taken in the file's order\n",
                   logs.paths[0]);
    return TROP_OK;
}

static trop_status find_logs(const trop_plot *plot, const char *const *path, listing *out)
{
    *out = (listing){(const char **)path, 1};
    return trop_is_folder(*path) ? list(plot->arena, *path, log_name(plot), out) : TROP_OK;
}

trop_status trop_plot_read_run(const trop_plot *plot, const char *path, trop_returns *out)
{
    listing logs;
    TROP_TRY(find_logs(plot, &path, &logs));
    if (logs.count == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has no %s, nor has any folder directly in it; name a run, a folder of "
                         "runs, or such a file",
                         path, log_name(plot));
    return read_logs(plot, logs, out);
}

trop_status trop_plot_read_line(const trop_plot *plot, const char *path, trop_plot_line *out)
{
    listing logs, members = {0};
    TROP_TRY(find_logs(plot, &path, &logs));
    if (logs.count == 0)
        TROP_TRY(list(plot->arena, path, "", &members));
    *out = (trop_plot_line){.runs = TROP_NEW(plot->arena, trop_returns, members.count + 1)};
    TROP_TRY(plot->arena->status);
    for (int i = 0; i < members.count; i++) {
        if (!trop_is_folder(members.paths[i]))
            continue;
        TROP_TRY(find_logs(plot, &members.paths[i], &logs));
        if (logs.count > 0)
            TROP_TRY(read_logs(plot, logs, &out->runs[out->run_count++]));
    }
    if (out->run_count == 0)
        return trop_plot_read_run(plot, path, &out->runs[out->run_count++]);

    const char *env_id = out->runs[0].env_id;
    for (const trop_returns *run = out->runs; run < out->runs + out->run_count; run++)
        if (env_id && run->env_id && strcmp(env_id, run->env_id) != 0)
            return trop_fail(
                TROP_BAD_INPUT,
                "%s holds runs on both %s and %s, so it is no group of seeds; for a line "
                "each, name the runs themselves",
                path, env_id, run->env_id);
    return TROP_OK;
}
