#include "nn/norm.h"

#include <stdio.h>

#include "grad/normalise.h"

#define AVERAGING_RATE 0.01F
#define MOST_SCALE_CORRECTION 3.0
#define MOST_SHIFT_CORRECTION 5.0

static trop_tensor add(trop_weights *weights, int number, const char *part, trop_shape shape)
{
    char name[64];
    snprintf(name, sizeof name, "norm%d.%s", number, part);
    return trop_weights_add(weights, name, shape);
}

trop_norm trop_norm_add(trop_weights *weights, trop_weights *averages, int number, int members,
                        int width)
{
    trop_shape shape = {members, 1, width};
    trop_norm norm;
    norm.gain = add(weights, number, "gain", shape);
    norm.shift = add(weights, number, "shift", shape);
    norm.mean = add(averages, number, "mean", shape);
    norm.variance = add(averages, number, "variance", shape);
    return norm;
}

void trop_norm_reset(const trop_norm *norm)
{
    if (norm->gain)
        trop_weight_fill(norm->gain, 1);
    if (norm->variance)
        trop_weight_fill(norm->variance, 1);
}

trop_tensor trop_layer_norm(trop_tape *t, const trop_norm *norm, trop_tensor x,
                            trop_activation activation)
{
    return trop_normalise(t, trop_row_statistics(t, x), TROP_LAYER_NORM_EPSILON, norm->gain,
                          norm->shift, activation);
}

/* Like the weights, the averages stand still once a loss has overflowed. */
static void average_in(trop_tape *t, trop_tensor average, trop_tensor x)
{
    trop_tensor fault = trop_constant(t, t->fault, (trop_shape){1, 1, 1});
    trop_tensor moved = TROP_APPLY(t, running_average, average, x, .s = fault, .a = AVERAGING_RATE);
    if (t->status == TROP_OK)
        TROP_MAP(t->device, copy, 1, trop_size(x), average->value, moved->value, .add = false);
}

trop_tensor trop_batch_norm(trop_tape *t, const trop_norm *norm, trop_tensor x,
                            trop_batch_mode mode)
{
    const float epsilon = TROP_BATCH_NORM_EPSILON;
    trop_tensor gain = norm->gain, shift = norm->shift;
    x = trop_tile(t, x, (trop_shape){gain->shape.members, x->shape.rows, x->shape.cols});
    if (mode == TROP_RUNNING_STATISTICS)
        return trop_normalise(t, trop_given_statistics(t, x, norm->mean, norm->variance), epsilon,
                              gain, shift, TROP_IDENTITY);

    trop_statistics batch = trop_column_statistics(t, x);
    if (mode == TROP_RENORMALISED) {
        /* Algorithm 1: gain (r standard + d) + shift, where r and d carry no gradient. */
        trop_tensor running = TROP_APPLY(t, precision, norm->variance, .a = epsilon);
        trop_tensor own = TROP_APPLY(t, precision, batch.variance, .a = epsilon);
        trop_tensor deviation = trop_multiply(t, trop_shift(t, batch.variance, epsilon), own);
        trop_tensor r = trop_multiply(t, deviation, running);
        trop_tensor d = trop_multiply(t, trop_subtract(t, batch.mean, norm->mean), running);
        r = trop_clamp(t, r, 1 / MOST_SCALE_CORRECTION, MOST_SCALE_CORRECTION);
        d = trop_clamp(t, d, -MOST_SHIFT_CORRECTION, MOST_SHIFT_CORRECTION);
        shift = trop_add(t, shift, trop_multiply(t, gain, d));
        gain = trop_multiply(t, gain, r);
    }
    average_in(t, norm->mean, batch.mean);
    average_in(t, norm->variance, batch.variance);
    return trop_normalise(t, batch, epsilon, gain, shift, TROP_IDENTITY);
}
