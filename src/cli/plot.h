/* Learning curves from the logs of runs. */
#ifndef TROP_CLI_PLOT_H
#define TROP_CLI_PLOT_H

#include "format/curves.h"
#include "format/returns.h"

typedef enum { TROP_BY_STEPS, TROP_BY_TIME } trop_plot_x;
typedef enum { TROP_TRAINING_RETURN, TROP_EVALUATION_RETURN } trop_plot_y;

/* What one line shows: a run, or a group of them. */
typedef struct {
    const char *label;
    trop_returns *runs;
    int run_count;
    bool is_whole; /* Its runs are known to be complete, though their last episodes may not be. */
} trop_plot_line;

typedef struct {
    trop_arena *arena;
    trop_plot_x x;
    trop_plot_y y;
    double smoothing;  /* The share of the x axis that a point is averaged over. */
    const char *title; /* NULL takes the environment's id, if all runs have the same. */
    trop_plot_line *lines;
    int line_count;
} trop_plot;

/* path is a log file, or a folder with one run's. */
trop_status trop_plot_read_run(const trop_plot *plot, const char *path, trop_returns *out);

/* path may also be a folder of runs' folders, which are then a group. Sets no label. */
trop_status trop_plot_read_line(const trop_plot *plot, const char *path, trop_plot_line *out);

/* Runs without a point are left out. */
trop_status trop_plot_write(const trop_plot *plot, const char *path);

#endif
