/* Advantages and returns, on the host. */
#ifndef TROP_RL_ADVANTAGE_H
#define TROP_RL_ADVANTAGE_H

#include "data/layout.h"

/* Rows in the order of time. Streams may follow one another, as none ends in a step. */
typedef struct {
    int count;
    const uint8_t *kind;
    const float *reward;
    const float *value;
} trop_trajectory;

/* Generalised advantage estimation (Schulman et al., arXiv:1506.02438). With lambda 1, advantage
 * plus value is the Monte-Carlo return, bootstrapped where the rows are cut short. */
void trop_gae(const trop_trajectory *rows, double gamma, double lambda, float *advantage);

typedef struct {
    double mean, variance; /* Of a sample: over count - 1, and 0 for one number. */
} trop_summary;

trop_summary trop_summarise(const float *x, int count);

/* To mean 0 and deviation 1. One number alone stays as it is. */
void trop_standardise(float *x, int count);

#endif
