/* Numbers that describe training, for the logs. Those that are tensors are added up on the device,
 * on a sample of the updates, so that watching costs next to nothing. */
#ifndef TROP_GRAD_METRICS_H
#define TROP_GRAD_METRICS_H

#include "grad/tape.h"

enum { TROP_MOST_METRICS = 32 };

typedef struct {
    trop_tape *tape;
    int count;
    const char *names[TROP_MOST_METRICS];
    double values[TROP_MOST_METRICS]; /* As of trop_metrics_collect. NaN means not yet known. */
    int samples[TROP_MOST_METRICS];
    float *totals; /* In the device's memory. */
    int64_t updates;
    bool is_sampling; /* Whether the current update is one of the sample. */
} trop_metrics;

void trop_metrics_init(trop_metrics *metrics, trop_tape *tape);

/* Every name is declared before training starts, as a log's columns are fixed then. */
void trop_metrics_declare(trop_metrics *metrics, const char *name);

/* Call at the start of each update. */
void trop_metrics_next_update(trop_metrics *metrics);

/* Notes the mean of a tensor, which is computed only when it is wanted. */
#define trop_record(metrics, name, x) \
    ((metrics)->is_sampling ? trop_metrics_add(metrics, name, x) : (void)0)
void trop_metrics_add(trop_metrics *metrics, const char *name, trop_tensor x);

/* Notes a number that the host knows. */
void trop_metrics_set(trop_metrics *metrics, const char *name, double value);

/* Brings `values` up to date with the means since the last call. */
trop_status trop_metrics_collect(trop_metrics *metrics);

#endif
