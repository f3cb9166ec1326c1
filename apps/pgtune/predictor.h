/* QTune's predictor (Li et al., VLDB 2019): from a workload's plans to the changes that they will
 * make in the server's counters. */
#ifndef PGTUNE_PREDICTOR_H
#define PGTUNE_PREDICTOR_H

#include "experience.h"
#include "fit.h"

/* Amounts span many powers of ten, so networks see their logarithms, at about unit size. */
void encode_amounts(const double *amounts, int count, float *out);

/* From the first `count` trials. */
trop_status predictor_fit(const experience *e, int count, uint64_t seed, fitted *out);

/* Gives encoded counters. */
trop_status predictor_expect(fitted *predictor, const trial *t, float *counters);

/* Mean squared errors in the natural logarithm of 1 + a counter's change. */
typedef struct {
    double error;
    double error_of_mean; /* Of always predicting the mean of the trials that it learned from. */
} predictor_score;

/* Learns from the first `count` trials, and is judged on the rest. NaN unless there are both. */
trop_status predictor_check(const experience *e, int count, uint64_t seed, predictor_score *out);

#endif
