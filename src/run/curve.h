/* A run's returns against its steps, in memory that does not grow: when the points fill it,
 * neighbours are merged. */
#ifndef TROP_RUN_CURVE_H
#define TROP_RUN_CURVE_H

#include "grad/store.h"

enum { TROP_CURVE_POINTS = 1024 };

typedef struct {
    double steps[TROP_CURVE_POINTS], returns[TROP_CURVE_POINTS];
    int64_t added;
    int64_t merged; /* How many of those added make one point. */
} trop_curve;

void trop_curve_init(trop_curve *curve, trop_store *store, const char *name);
void trop_curve_add(trop_curve *curve, int64_t steps, double value);

static inline bool trop_curve_is_sound(const trop_curve *curve)
{
    return curve->merged >= 1 && curve->added <= curve->merged * TROP_CURVE_POINTS;
}

trop_status trop_curves_draw(const trop_curve *training, const trop_curve *evaluation,
                             const char *title, const char *path);

/* For a run that has no training episodes. `measure` says what its evaluations gave. */
trop_status trop_curve_draw_offline(const trop_curve *evaluation, const char *title,
                                    const char *measure, const char *path);

#endif
