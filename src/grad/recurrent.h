/* A GRU or an LSTM over a whole sequence, by PyTorch's equations and gate order. */
#ifndef TROP_GRAD_RECURRENT_H
#define TROP_GRAD_RECURRENT_H

#include "grad/ops.h"

typedef enum { TROP_NO_CELL, TROP_GRU, TROP_LSTM } trop_cell;

/* Of width H, with G gates. */
typedef struct {
    trop_cell cell;
    trop_tensor input_weight, input_bias; /* [1, in, G * H] and [1, 1, G * H] */
    trop_tensor state_weight, state_bias; /* [1, H, G * H] and [1, 1, G * H] */
} trop_recurrent_layer;

static inline int trop_gate_count(trop_cell cell)
{
    return cell == TROP_LSTM ? 4 : cell == TROP_GRU ? 3 : 0;
}

/* A GRU's state is h; an LSTM's is h and then c. */
static inline int trop_state_size(trop_cell cell, int width)
{
    return cell == TROP_LSTM ? 2 * width : cell == TROP_GRU ? width : 0;
}

typedef struct {
    trop_tensor outputs; /* [1, steps * batch, H] */
    trop_tensor state;   /* [1, batch, state size], after the last step. It has no gradient. */
} trop_unrolled;

/* x is [1, steps * batch, in], time-major. episode_start is [1, steps * batch, 1], and 1 where the
 * state is cleared before that step. The first state, NULL for zeros, gets no gradient. */
trop_unrolled trop_unroll(trop_tape *t, const trop_recurrent_layer *layer, trop_tensor x, int steps,
                          trop_tensor episode_start, trop_tensor state);

#endif
