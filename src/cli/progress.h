/* Shows a run's progress on standard error: a bar on a terminal, and plain lines elsewhere. */
#ifndef TROP_CLI_PROGRESS_H
#define TROP_CLI_PROGRESS_H

#include "tropism/agent.h"

enum { TROP_SPARK_CELLS = 16 };

typedef struct {
    enum { TROP_SHOW_NOTHING, TROP_SHOW_LINES, TROP_SHOW_BAR } style;
    double returns[TROP_SPARK_CELLS]; /* The recent return in each part of the run. */
    int64_t shown_steps;
    double shown_at;
    trop_agent *agent; /* Set it after the start, to show that one's actors too. */
} trop_display;

/* The watcher also stops the run when a signal asks. */
trop_watcher trop_display_start(trop_display *display, bool is_quiet);
void trop_display_finish(trop_display *display, const trop_progress *progress);
/* Call it before printing a line of your own on standard error. */
void trop_display_make_way(const trop_display *display);

/* In memory that is shared with another process, which shows the progress. */
typedef struct {
    trop_progress progress;
    _Atomic bool has_begun, must_stop;
} trop_remote_display;

/* From now on, every display of this process reports there, and prints nothing. */
void trop_display_divert(trop_remote_display *remote);

#endif
