#include "grad/normalise.h"

static trop_norm_grid grid_of(trop_tensor x, bool by_row)
{
    return (trop_norm_grid){x->shape.rows, x->shape.cols, by_row};
}

static trop_shape statistic_shape(trop_shape x, bool by_row)
{
    return by_row ? (trop_shape){x.members, x.rows, 1} : (trop_shape){x.members, 1, x.cols};
}

/* The sum of x, or of x * times, over each row or over each member's columns. */
static trop_sum sum_along(trop_shape shape, bool by_row, const float *x, const float *times)
{
    trop_sum sum = {.x = x, .times = times, .scale = 1};
    sum.outer = by_row ? shape.members * shape.rows : shape.members;
    sum.length = by_row ? shape.cols : shape.rows;
    sum.inner = by_row ? 1 : shape.cols;
    return sum;
}

static trop_tensor mean_along(trop_tape *t, trop_shape shape, bool by_row, const float *x,
                              const float *times)
{
    trop_tensor out = trop_constant(t, NULL, statistic_shape(shape, by_row));
    trop_sum sum = sum_along(shape, by_row, x, times);
    sum.out = out->value;
    sum.scale = 1 / (float)sum.length;
    if (t->status == TROP_OK)
        t->device->sum(t->device, &sum);
    return out;
}

static trop_statistics centre(trop_tape *t, trop_tensor x, trop_tensor mean, bool by_row)
{
    trop_statistics s = {
        .x = x, .mean = mean, .centred = trop_constant(t, NULL, x->shape), .by_row = by_row};
    if (!trop_same_shape(mean->shape, statistic_shape(x->shape, by_row)))
        trop_refuse_shapes(t, "normalise", x->shape, mean->shape);
    if (t->status == TROP_OK)
        TROP_MAP(t->device, centre, trop_all_rows(x), x->shape.cols, s.centred->value, x->value,
                 mean->value, grid_of(x, by_row));
    return s;
}

static trop_statistics measure(trop_tape *t, trop_tensor x, bool by_row)
{
    trop_statistics s = centre(t, x, mean_along(t, x->shape, by_row, x->value, NULL), by_row);
    s.variance = mean_along(t, x->shape, by_row, s.centred->value, s.centred->value);
    return s;
}

trop_statistics trop_row_statistics(trop_tape *t, trop_tensor x)
{
    return measure(t, x, true);
}

trop_statistics trop_column_statistics(trop_tape *t, trop_tensor x)
{
    return measure(t, x, false);
}

trop_statistics trop_given_statistics(trop_tape *t, trop_tensor x, trop_tensor mean,
                                      trop_tensor variance)
{
    trop_statistics s = centre(t, x, mean, false);
    s.variance = trop_detach(t, variance);
    s.are_given = true;
    return s;
}

static void sum_into(trop_tape *t, trop_tensor parameter, trop_tensor out, const float *times)
{
    trop_sink sink = trop_sink_of(t, parameter);
    trop_sum sum = sum_along(out->shape, false, out->gradient, times);
    sum.out = sink.to;
    sum.add = sink.add;
    if (sink.to)
        t->device->sum(t->device, &sum);
}

static void normalise_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0], gain = out->inputs[1], shift = out->inputs[2];
    const float *standard = out->saved.norm.standard;
    bool by_row = out->saved.norm.by_row;
    trop_pass_activation(t, out);
    sum_into(t, shift, out, NULL);
    sum_into(t, gain, out, standard);
    trop_sink sink = trop_sink_of(t, x);
    if (!sink.to)
        return;

    int rows = trop_all_rows(x), cols = x->shape.cols;
    TROP_MAP(t->device, ungain, rows, cols, out->gradient, gain->value, grid_of(x, by_row));
    trop_tensor mean, along;
    if (out->saved.norm.are_given) {
        mean = along = trop_scale(t, trop_detach(t, gain), 0);
    } else {
        mean = mean_along(t, x->shape, by_row, out->gradient, NULL);
        along = mean_along(t, x->shape, by_row, out->gradient, standard);
    }
    if (t->status == TROP_OK)
        TROP_MAP(t->device, unstandardise, rows, cols, sink.to, out->gradient, standard,
                 out->saved.norm.precision, mean->value, along->value, grid_of(x, by_row),
                 sink.add);
}

trop_tensor trop_normalise(trop_tape *t, trop_statistics statistics, float epsilon,
                           trop_tensor gain, trop_tensor shift, trop_activation activation)
{
    trop_tensor x = statistics.x;
    if (!trop_same_shape(gain->shape, statistic_shape(x->shape, false)) ||
        !trop_same_shape(gain->shape, shift->shape))
        return trop_refuse_shapes(t, "normalise", x->shape, gain->shape);
    trop_tensor precision = TROP_APPLY(t, precision, statistics.variance, .a = epsilon);
    trop_tensor out = trop_tape_node(t, x->shape, NULL, x, gain, shift);
    if (!out)
        return &t->nothing;
    out->backward = normalise_backward;
    out->activation = activation;
    out->saved.norm.standard = statistics.centred->value;
    out->saved.norm.precision = precision->value;
    out->saved.norm.by_row = statistics.by_row;
    out->saved.norm.are_given = statistics.are_given;
    TROP_MAP(t->device, rescale, trop_all_rows(x), x->shape.cols, out->value,
             statistics.centred->value, precision->value, gain->value, shift->value,
             grid_of(x, statistics.by_row), .least = activation == TROP_RELU ? 0 : -INFINITY);
    if (activation != TROP_RELU && activation != TROP_IDENTITY)
        TROP_MAP(t->device, activation, 1, trop_size(out), out->value, activation);
    return out;
}
