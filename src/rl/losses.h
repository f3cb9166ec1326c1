/* The terms that the algorithms' equations share. */
#ifndef TROP_RL_LOSSES_H
#define TROP_RL_LOSSES_H

#include "grad/ops.h"

/* reward + discount * next_value. A target carries no gradient. */
trop_tensor trop_td_target(trop_tape *t, trop_tensor reward, trop_tensor discount,
                           trop_tensor next_value);

/* The same for values that are learned as h(Q), where h is about the square root. */
trop_tensor trop_rescaled_td_target(trop_tape *t, trop_tensor reward, trop_tensor discount,
                                    trop_tensor next_value);

/* q - alpha * log_prob. No gradient reaches alpha. */
trop_tensor trop_soft_value(trop_tape *t, trop_tensor q, trop_tensor alpha, trop_tensor log_prob);

/* pi / mu where is_step is 1, and 0 elsewhere. It carries no gradient. */
trop_tensor trop_importance_ratio(trop_tape *t, trop_tensor log_pi, trop_tensor log_mu,
                                  trop_tensor is_step);

/* Columns of `rows` moments in time, time-major. backend/ops/vtrace.h has the equations. */
typedef struct {
    trop_tensor ratio, reward, discount, value;
    int rows;
    double rho_cap, trace_cap;
} trop_vtrace_inputs;

typedef struct {
    trop_tensor target, advantage; /* Neither carries a gradient. */
} trop_returns;

trop_returns trop_vtrace(trop_tape *t, const trop_vtrace_inputs *in);

#define trop_weighted_mean(t, x, weight) trop_mean(t, trop_multiply(t, x, weight))

/* To a weighted mean of 0 and deviation of 1. */
trop_tensor trop_standardised(trop_tape *t, trop_tensor x, trop_tensor weight);

/* Each is a mean over the batch, and a sum over q's members, which all aim at y. weight, if not
 * NULL, multiplies each row's loss. */
trop_tensor trop_squared_error(trop_tape *t, trop_tensor q, trop_tensor y, trop_tensor weight);
trop_tensor trop_huber_error(trop_tape *t, trop_tensor q, trop_tensor y, trop_tensor weight);

/* -log_alpha * (mean log_prob + target_entropy), whose gradient reaches log_alpha alone. */
trop_tensor trop_temperature_loss(trop_tape *t, trop_tensor log_alpha, trop_tensor log_prob,
                                  double target_entropy);

#endif
