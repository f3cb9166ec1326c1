/* Adam, and RMSProp as the case of it that has no momentum and no bias correction. */
#ifndef TROP_NN_OPTIMISER_H
#define TROP_NN_OPTIMISER_H

#include "base/option.h"
#include "grad/metrics.h"

#define TROP_OPTIMISER_OPTIONS(X) \
    X(SCHEDULE, learning_rate, "3e-4", 0, 10, "Step size of the optimiser") \
    X(CHOICE, optimizer, "adam", "adam|rmsprop", 0, "How gradients become steps") \
    X(REAL, beta1, "0.9", 0, 0.99999, "Decay of Adam's mean gradient") \
    X(AUTO_REAL, beta2, "auto", 0, 0.9999999, \
      "Decay of the mean squared gradient; auto is 0.999, or 0.99 for rmsprop") \
    X(REAL, optimizer_eps, "1e-8", 1e-30, 1, "Added to the root of the mean squared gradient") \
    X(REAL_OR_NONE, max_grad_norm, "none", 1e-9, 1e9, "Longer gradients are scaled down to this")

typedef struct {
    TROP_OPTIMISER_OPTIONS(TROP_OPTION_FIELD)
    double weight_decay; /* This times a weight is added to its gradient. */
} trop_optimiser_options;

extern const trop_option_group trop_optimiser_group;

enum { TROP_MOST_GROUPS = 2, TROP_MOST_OPTIMISERS = 4 };

/* What the optimisers of one learner share. */
typedef struct {
    trop_metrics metrics;
    double progress; /* The fraction of the run that has passed, for schedules. */
    const char *names[TROP_MOST_OPTIMISERS];
    int count;
} trop_training;

typedef struct {
    trop_training *training;
    trop_optimiser_options options;
    trop_weights *groups[TROP_MOST_GROUPS + 1];
    float *moments[TROP_MOST_GROUPS];
    trop_adam_plan *plan;
    const char *norm_metric;
    int number;
    int64_t steps;
    float learning_rate; /* What the plan holds. */
} trop_optimiser;

void trop_training_init(trop_training *training, trop_tape *tape);

/* Fails, naming the loss, if any step has met a NaN or an infinity. The weights are then as they
 * were before that step. It waits for the device. */
trop_status trop_training_check(trop_training *training);

/* Trains one or two groups of weights, whose gradient is clipped as a whole. */
trop_status trop_optimiser_init(trop_optimiser *optimiser, trop_training *training,
                                const char *name, const trop_optimiser_options *options,
                                trop_weights *first, trop_weights *second);

/* One step, at most once in a pass. Gradients are computed for the optimiser's weights alone, so
 * nothing needs freezing. */
void trop_minimise(trop_tape *t, trop_tensor loss, trop_optimiser *optimiser);
void trop_maximise(trop_tape *t, trop_tensor objective, trop_optimiser *optimiser);

/* The same, and in one sweep moves a target tau of the way to the first group's new weights. */
void trop_minimise_and_track(trop_tape *t, trop_tensor loss, trop_optimiser *optimiser,
                             trop_weights *target, double tau);

/* Moves a target tau of the way to these weights. */
void trop_track(trop_tape *t, trop_weights *target, const trop_weights *weights, double tau);

#endif
