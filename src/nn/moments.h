/* The running mean and variance of each entry of a vector, by Welford's method. */
#ifndef TROP_NN_MOMENTS_H
#define TROP_NN_MOMENTS_H

#include "grad/store.h"

typedef struct {
    int size;
    double count;
    double *mean;
    double *spread; /* The sum of squared deviations. */
} trop_moments;

/* NULL with the error set on failure. */
trop_moments *trop_moments_create(trop_store *store, const char *name, int size);

void trop_moments_add(trop_moments *moments, const float *x);

/* 1 / sqrt(variance + 1e-8) of entry i; 1 until two samples have been seen. */
double trop_moments_scale(const trop_moments *moments, int i);

#endif
