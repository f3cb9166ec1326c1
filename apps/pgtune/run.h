/* A run of the tuner, and its stages in order. */
#ifndef PGTUNE_RUN_H
#define PGTUNE_RUN_H

#include "driver.h"
#include "experience.h"
#include "interval.h"
#include "predictor.h"

typedef struct {
    const char *name; /* "trial 7", or a file's. */
    setting setting;
    bool has_failed;
    double *throughput_ratios, *latency_ratios; /* To the baseline, in each round. */
    interval gain, latency;
} candidate;

typedef struct {
    trop_arena *arena;
    options *options;
    machine machine;
    workload workload;
    server server;
    knob_set knobs;
    journal journal;
    bool has_journal;
    driver driver;

    experience experience; /* The warm start's trials, and then this run's. */
    int inherited;

    candidate *candidates;
    int candidate_count;
    const candidate *best; /* NULL if none was confirmed. */
    double baseline_throughput;
    predictor_score predictor;
} run;

/* Checks every input, gets the user's yes, journals the server and loads the workload. */
trop_status run_prepare(run *r);

/* Shows what will be changed, and on the user's server asks for a yes. */
trop_status run_get_consent(const run *r);

/* Measures one setting, and fills in what a trial finds. If the setting is refused, or the server
 * or the workload fails, that is reported, the original settings come back and the speed is NaN;
 * unless it is the baseline, whose failure ends the run. */
trop_status run_measure(run *r, const char *name, const setting *s, bool is_baseline, trial *out);

/* A preheat, a baseline, and the trials that are still to do. */
trop_status run_search(run *r);

/* Measures the best trials and the compared files again, in turn with the baseline. */
trop_status run_confirm(run *r);

/* Whether the best candidate changes something, and its whole interval is above 1. */
bool run_has_gain(const run *r);

trop_status run_draw_chart(const run *r);
trop_status run_write_report(run *r);

/* Undoes what a folder's journal lists. `dsn_text` replaces its DSN, unless it is "". */
trop_status restore_folder(trop_arena *arena, const char *folder, const char *dsn_text);
trop_status restore_all(trop_arena *arena, const options *o);

#endif
