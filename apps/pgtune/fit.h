/* Trains one of tropism's agents on arrays. */
#ifndef PGTUNE_FIT_H
#define PGTUNE_FIT_H

#include "tropism/tropism.h"

typedef struct {
    const char *algorithm;
    const char *const *options; /* "name", "value", ..., NULL. */
    uint64_t seed;
    int observation_size;
    trop_space action;
    trop_logged_steps steps;
    int updates;
} lesson;

/* Zero-initialise it, and free it after a failure too. */
typedef struct {
    trop_dataset *data;
    trop_agent *agent;
} fitted;

trop_status fit(const lesson *l, fitted *out);
trop_status fitted_act(fitted *f, const float *observation, float *action);
void fitted_free(fitted *f);

#endif
