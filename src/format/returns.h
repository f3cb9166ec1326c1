/* Reads a run's returns from its logs, which have Stable-Baselines3's formats. */
#ifndef TROP_FORMAT_RETURNS_H
#define TROP_FORMAT_RETURNS_H

#include <stdbool.h>

#include "base/arena.h"

typedef struct {
    double steps, seconds; /* Since the run began; neither ever falls. */
    double value;
} trop_return;

typedef struct {
    const char *env_id; /* NULL if the logs do not say. */
    trop_return *points;
    size_t count;
    size_t left_out; /* Episodes whose return is missing or not finite. Their steps still count. */
    bool clock_went_back; /* As when a run was started again. Such a jump counts as no time. */
} trop_returns;

/* A point for each episode in the Monitor files of one run, in the order in which they ended. */
trop_status trop_read_monitors(trop_arena *arena, const char *const *paths, int count,
                               trop_returns *out);

/* A point for each evaluation in a progress.csv. */
trop_status trop_read_evaluations(trop_arena *arena, const char *path, trop_returns *out);

#endif
