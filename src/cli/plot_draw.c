/* Turns runs' returns into a chart. */
#include <math.h>
#include <string.h>

#include "cli/command.h"
#include "cli/plot.h"

typedef struct {
    const char *label;
    double unit;
} x_axis;

static double x_of(const trop_plot *plot, const trop_return *point)
{
    return plot->x == TROP_BY_TIME ? point->seconds : point->steps;
}

static double longest_in(const trop_plot *plot, const trop_plot_line *line)
{
    double longest = 0;
    for (const trop_returns *run = line->runs; run < line->runs + line->run_count; run++)
        if (run->count > 0)
            longest = fmax(longest, x_of(plot, &run->points[run->count - 1]));
    return longest;
}

static x_axis choose_axis(const trop_plot *plot)
{
    if (plot->x == TROP_BY_STEPS)
        return (x_axis){"environment steps", 1};
    double longest = 0;
    for (int i = 0; i < plot->line_count; i++)
        longest = fmax(longest, longest_in(plot, &plot->lines[i]));
    if (longest > 3 * 3600)
        return (x_axis){"hours", 3600};
    return longest > 5 * 60 ? (x_axis){"minutes", 60} : (x_axis){"seconds", 1};
}

static trop_status trace_run(const trop_plot *plot, const trop_returns *run, double unit,
                             double reach, trop_series *out)
{
    double *x = TROP_NEW(plot->arena, double, run->count),
           *raw = TROP_NEW(plot->arena, double, run->count);
    double *smooth = TROP_NEW(plot->arena, double, run->count);
    TROP_TRY(plot->arena->status);
    for (size_t i = 0; i < run->count; i++) {
        x[i] = x_of(plot, &run->points[i]) / unit;
        raw[i] = run->points[i].value;
    }
    *out = (trop_series){.count = run->count, .x = x, .y = smooth, .raw = raw};
    trop_smooth(out, reach / unit, smooth);
    /* With several lines, the points behind them would hide each other. */
    if (plot->line_count > 1)
        out->raw = NULL;
    return TROP_OK;
}

static trop_status trace_line(const trop_plot *plot, const trop_plot_line *line, double unit,
                              trop_series *out)
{
    trop_series *runs = TROP_NEW(plot->arena, trop_series, line->run_count);
    TROP_TRY(plot->arena->status);
    double reach = plot->smoothing / 2 * longest_in(plot, line);
    int count = 0, short_runs = 0;
    for (int i = 0; i < line->run_count; i++)
        if (line->runs[i].count > 0)
            TROP_TRY(trace_run(plot, &line->runs[i], unit, reach, &runs[count++]));
    if (count > 1)
        TROP_TRY(trop_group_curve(plot->arena, runs, count, out, &short_runs));
    else if (count == 1)
        *out = runs[0];
    out->label = line->label;
    out->detail = line->run_count > 1
                      ? trop_arena_print(plot->arena, "%d run%s", count, count == 1 ? "" : "s")
                      : NULL;
    /* Equal runs take unequal times, which needs no remark. */
    if (short_runs > 0 && !line->is_whole && plot->x == TROP_BY_STEPS)
        trop_print(
            stderr,
            "note: %d of the %d runs of %s ended early; the curve goes on while half remain\n",
            short_runs, count, line->label);
    return plot->arena->status;
}

static const char *common_env_id(const trop_plot *plot)
{
    const char *id = plot->lines[0].runs[0].env_id;
    for (int i = 0; id && i < plot->line_count; i++) {
        const char *other = plot->lines[i].runs[0].env_id;
        id = other && strcmp(id, other) == 0 ? id : NULL;
    }
    return id;
}

trop_status trop_plot_write(const trop_plot *plot, const char *path)
{
    trop_series *series = TROP_NEW(plot->arena, trop_series, plot->line_count);
    TROP_TRY(plot->arena->status);
    x_axis axis = choose_axis(plot);
    trop_chart chart = {plot->title ? plot->title : common_env_id(plot), axis.label,
                        plot->y == TROP_TRAINING_RETURN ? "training return" : "evaluation return",
                        series, plot->line_count};
    for (int i = 0; i < plot->line_count; i++) {
        TROP_TRY(trace_line(plot, &plot->lines[i], axis.unit, &series[i]));
        if (series[i].low)
            chart.footnote = "A group of runs is drawn as its interquartile mean, with a 95% "
                             "bootstrap interval.";
    }
    return trop_chart_write(path, &chart);
}
