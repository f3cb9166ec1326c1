/* Trials, as they are learned from and as they are stored. */
#ifndef PGTUNE_EXPERIENCE_H
#define PGTUNE_EXPERIENCE_H

#include "counters.h"
#include "knob.h"
#include "plans.h"
#include "timings.h"

typedef enum { BASELINE, RANDOM, PREDICTED, RANGE_END } trial_kind;
extern const char *const trial_kind_names[];

enum { MOST_TRIALS = 100000 };

typedef struct {
    trial_kind kind;
    speed speed;               /* NaN if it failed. */
    float action[MOST_KNOBS];  /* NaN for a knob that its run did not have. */
    double counters[COUNTERS]; /* Their changes, for each transaction. */
    double plan[PLAN_FEATURES];
    int baseline; /* The index of the latest baseline, which may be itself. */
} trial;

/* Zero-initialise it. It starts with a baseline, and has another for each run and each resume. */
typedef struct {
    trial *trials;
    int count;
} experience;

bool trial_failed(const trial *t);

trop_status experience_add(experience *e, const trial *t);
void experience_free(experience *e);

/* From index `first` on, and without the baselines. */
int experience_count_tried(const experience *e, int first);

/* The throughput of trial i over its baseline's. */
double experience_gain(const experience *e, int i);

/* Adds a file's trials, but no run that is there already. Knobs are matched by name. */
trop_status experience_load(experience *e, const char *file, const knob_set *knobs);

/* Replaces the file with the trials from index `first` on. */
trop_status experience_save(const experience *e, int first, const char *file,
                            const knob_set *knobs);

#endif
