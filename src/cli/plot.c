#include "cli/plot.h"

#include <string.h>

#include "base/text.h"
#include "cli/command.h"

/* As many as a chart has different strokes. */
enum { MOST_LINES = 21 };

static trop_status take_flags(trop_command *command, trop_plot *plot, const char **out)
{
    static const trop_option x_option = {TROP_OPTION_CHOICE, "x", "steps", .choices = "steps|time"};
    static const trop_option y_option = {TROP_OPTION_CHOICE, "y", "train", .choices = "train|eval"};
    const char *usual =
        trop_arena_print(&command->arena, "%s", trop_double_text(TROP_USUAL_SMOOTHING).text);
    int x, y;
    TROP_TRY(trop_take_option(command, &x_option, &x));
    TROP_TRY(trop_take_option(command, &y_option, &y));
    plot->x = (trop_plot_x)x;
    plot->y = (trop_plot_y)y;
    TROP_TRY(trop_take_option(command, &(trop_option){TROP_OPTION_REAL, "smooth", usual, 0, 1},
                              &plot->smoothing));
    TROP_TRY(trop_take_text(command, "title", &plot->title));
    TROP_TRY(trop_take_output(command, "out", ".svg", out));
    TROP_TRY(trop_refuse_other_flags(command));
    if (!*out)
        return trop_fail(TROP_BAD_INPUT, "say where the plot goes, as in: --out curves.svg");
    return TROP_OK;
}

static size_t length_without_last_slash(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

/* The length of the folders that all paths start with, which their labels leave out. */
static size_t shared_folders(const char *const *paths, int count)
{
    size_t shared = 0;
    for (size_t at = 0;; at++) {
        for (int i = 0; i < count; i++)
            if (at >= length_without_last_slash(paths[i]) || paths[i][at] != paths[0][at])
                return shared;
        if (paths[0][at] == '/')
            shared = at + 1;
    }
}

static json_t *describe(const trop_plot_line *line, const char *path)
{
    json_int_t points = 0;
    double sum = 0, steps = 0, seconds = 0;
    for (const trop_returns *run = line->runs; run < line->runs + line->run_count; run++) {
        for (const trop_return *p = run->points; p < run->points + run->count; p++, points++) {
            sum += p->value;
            steps = p->steps > steps ? p->steps : steps;
            seconds = p->seconds > seconds ? p->seconds : seconds;
        }
    }
    return json_pack("{s:o?, s:i, s:I, s:I, s:f, s:o?}", "path", json_string(path), "runs",
                     line->run_count, "points", points, "steps", (json_int_t)steps, "seconds",
                     seconds, "return_mean", json_real(sum / (double)points));
}

static bool is_empty(const trop_plot_line *line)
{
    for (int i = 0; i < line->run_count; i++)
        if (line->runs[i].count > 0)
            return false;
    return true;
}

static trop_status read_lines(trop_command *command, trop_plot *plot)
{
    size_t shared = shared_folders(command->words, command->word_count);
    int empty = 0;
    for (int i = 0; i < plot->line_count; i++) {
        const char *path = command->words[i];
        TROP_TRY(trop_plot_read_line(plot, path, &plot->lines[i]));
        plot->lines[i].label = trop_arena_print(
            plot->arena, "%.*s", (int)(length_without_last_slash(path) - shared), path + shared);
        if (!is_empty(&plot->lines[i]))
            continue;
        const char *what = plot->y == TROP_TRAINING_RETURN ? "finished episode" : "evaluation";
        if (++empty == plot->line_count)
            return trop_fail(
                TROP_BAD_INPUT, "%s has no %s, so there is nothing to plot%s", path, what,
                plot->y == TROP_TRAINING_RETURN ? "; for an offline run, add --y eval" : "");
        trop_print(stderr, "note: %s has no %s\n", path, what);
    }
    return plot->arena->status;
}

static trop_status run_command(trop_command *command)
{
    trop_plot_line lines[MOST_LINES];
    trop_plot plot = {&command->arena, .lines = lines, .line_count = command->word_count};
    const char *out;
    TROP_TRY(take_flags(command, &plot, &out));
    if (plot.line_count > MOST_LINES)
        return trop_fail(
            TROP_BAD_INPUT,
            "%d lines are more than the %d that can be told apart; a folder that holds "
            "runs is drawn as one, with a band",
            plot.line_count, MOST_LINES);
    TROP_TRY(read_lines(command, &plot));
    TROP_TRY(trop_plot_write(&plot, out));

    trop_put_text(command, "plot", out);
    json_object_set_new(command->json, "lines", json_array());
    for (int i = 0; command->json && i < plot.line_count; i++)
        json_array_append_new(json_object_get(command->json, "lines"),
                              describe(&lines[i], command->words[i]));
    if (!command->json)
        trop_print(command->out, "the plot is %s\n", out);
    return TROP_OK;
}

const trop_subcommand trop_plot_command = {
    "plot",
    "RUN... --out FILE.svg",
    "Draw the curves of runs, groups of seeds or SB3's Monitor files",
    "  --out FILE.svg       Where the plot goes\n"
    "  --x steps|time       What to plot against; steps by default\n"
    "  --y train|eval       Training episodes, the default, or evaluations\n"
    "  --smooth SHARE       Average over this share of a run; 0.05 by default\n"
    "  --title TEXT         By default, the environment's id",
    1,
    INT32_MAX,
    run_command};
