/* What a group of seeds comes to. */
#include "base/statistics.h"
#include "base/text.h"
#include "cli/plot.h"
#include "cli/seeds.h"

enum { RESAMPLES = 50000, FEWEST_TO_TRUST = 5, LIST_BYTES = 200 };

typedef enum { FINISHED, FAILED, STOPPED, NOT_STARTED } fate;

static fate fate_of(const trop_seed_run *run)
{
    if (run->stage == TROP_SEED_WAITING)
        return NOT_STARTED;
    return run->status == TROP_OK ? FINISHED : run->status == TROP_INTERRUPTED ? STOPPED : FAILED;
}

typedef struct {
    int count;
    char text[LIST_BYTES]; /* As --seeds takes it. */
} seed_names;

static seed_names list_seeds(const trop_seed_group *group, fate wanted)
{
    seed_names list = {0};
    const trop_seed_run *runs = group->runs;
    for (int first = 0, last; first < group->count; first = last + 1) {
        last = first;
        if (fate_of(&runs[first]) != wanted)
            continue;
        while (last + 1 < group->count && fate_of(&runs[last + 1]) == wanted &&
               runs[last + 1].seed == runs[last].seed + 1)
            last++;
        trop_append(list.text, LIST_BYTES, "%s%lld", list.count ? "," : "",
                    (long long)runs[first].seed);
        if (last > first)
            trop_append(list.text, LIST_BYTES, "-%lld", (long long)runs[last].seed);
        list.count += last - first + 1;
    }
    return list;
}

static void put_runs(const trop_seed_group *group)
{
    static const char *const words[] = {"finished", "failed", "interrupted", "not started"};
    json_t *entries = json_array();
    for (const trop_seed_run *run = group->runs; run < group->runs + group->count; run++) {
        json_t *entry =
            json_pack("{s:I, s:s}", "seed", (json_int_t)run->seed, "status", words[fate_of(run)]);
        if (fate_of(run) == FINISHED)
            json_object_update_new(entry, json_loads(run->report, 0, NULL));
        else if (fate_of(run) == FAILED)
            json_object_set_new(entry, "error", json_string(run->report));
        json_array_append_new(entries, entry);
    }
    json_object_set_new(group->command->json, "seeds", entries);
}

static trop_status put_estimate(const trop_seed_group *group, const double *returns, int count)
{
    trop_command *command = group->command;
    trop_estimate e;
    TROP_TRY(trop_estimate_iqm(returns, count, RESAMPLES, &e));
    trop_put_number(command, "return_iqm", e.iqm);
    trop_put_number(command, "return_iqm_low", e.low);
    trop_put_number(command, "return_iqm_high", e.high);
    if (group->count == 1 && !group->is_resumed)
        trop_print(
            stderr,
            "note: --seeds %lld is that one seed; a range, as in --seeds 1-10, runs several\n",
            (long long)group->runs[0].seed);
    else if (count > 1 && count < FEWEST_TO_TRUST && !group->is_quiet)
        trop_print(stderr, "note: with fewer than %d seeds, the interval is too narrow to trust\n",
                   FEWEST_TO_TRUST);
    if (command->json)
        return TROP_OK;
    int decimals = trop_decimals(e.iqm);
    if (count == 1)
        trop_print(command->out, "return %.*f, from one seed\n", decimals, e.iqm);
    else
        trop_print(command->out,
                   "return %.*f (interquartile mean of %d seeds; 95%% interval %.*f to %.*f)\n",
                   decimals, e.iqm, count, decimals, e.low, decimals, e.high);
    return TROP_OK;
}

/* Of the seeds that finished; or, if none did, of those that were stopped. */
static trop_status draw_curve(const trop_seed_group *group, fate wanted, const char *path)
{
    trop_arena *arena = &group->command->arena;
    trop_plot_line line = {group->command->words[0], TROP_NEW(arena, trop_returns, group->count)};
    line.is_whole = wanted == FINISHED;
    trop_plot plot = {arena, .smoothing = TROP_USUAL_SMOOTHING, .lines = &line, .line_count = 1};
    TROP_TRY(arena->status);
    /* Runs on data alone have no training episodes. */
    plot.y = TROP_EVALUATION_RETURN;
    for (const trop_seed_run *run = group->runs; run < group->runs + group->count; run++)
        if (run->display.progress.episodes > 0 ||
            run->display.progress.updates < run->display.progress.steps)
            plot.y = TROP_TRAINING_RETURN;
    for (const trop_seed_run *run = group->runs; run < group->runs + group->count; run++)
        if (fate_of(run) == wanted && run->display.has_begun)
            TROP_TRY(trop_plot_read_run(&plot, run->folder, &line.runs[line.run_count++]));
    return line.run_count > 0 ? trop_plot_write(&plot, path) : TROP_OK;
}

static trop_status judge(const trop_seed_group *group)
{
    seed_names failed = list_seeds(group, FAILED), stopped = list_seeds(group, STOPPED);
    seed_names waiting = list_seeds(group, NOT_STARTED);
    if (stopped.count + waiting.count > 0) {
        trop_format_error("interrupted");
        if (stopped.count > 0)
            trop_format_error("%s\nstopped and saved: %s", trop_last_error(), stopped.text);
        if (waiting.count > 0)
            trop_format_error(group->resume_starts_the_rest
                                  ? "%s\nstill to do: %s"
                                  : "%s\nnot started, so train them again: --seeds %s",
                              trop_last_error(), waiting.text);
        if (stopped.count > 0 || group->resume_starts_the_rest)
            trop_format_error("%s\nto go on: tropism resume %s", trop_last_error(),
                              trop_shell_word(&group->command->arena, group->folder));
        return TROP_INTERRUPTED;
    }
    if (failed.count > 0)
        return trop_fail(TROP_FAILED, "%d of %d seeds failed: %s%s", failed.count, group->count,
                         failed.text,
                         failed.count < group->count ? "; the result is that of the others" : "");
    return TROP_OK;
}

trop_status trop_report_seeds(const trop_seed_group *group)
{
    trop_command *command = group->command;
    double *returns = TROP_NEW(&command->arena, double, group->count);
    const char *curve = trop_arena_print(&command->arena, "%s/curve.svg", group->folder);
    TROP_TRY(command->arena.status);
    int count = 0;
    for (int i = 0; i < group->count; i++)
        if (fate_of(&group->runs[i]) == FINISHED)
            returns[count++] = group->runs[i].return_mean;

    trop_put_text(command, "run", group->folder);
    trop_put_number(command, "seconds", group->seconds);
    if (count > 0)
        TROP_TRY(put_estimate(group, returns, count));
    put_runs(group);
    TROP_TRY(draw_curve(group, count > 0 ? FINISHED : STOPPED, curve));
    if (count > 0 && !command->json)
        trop_print(command->out, "the runs are in %s, and their curve is %s\n", group->folder,
                   curve);
    return judge(group);
}
