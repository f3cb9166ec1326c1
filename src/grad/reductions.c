/* Ops that combine the rows, columns or members of a tensor. */
#include "grad/ops.h"

static void sum_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0];
    trop_sink sink = trop_sink_of(t, x);
    if (sink.to)
        TROP_MAP(t->device, spread, trop_size(out), trop_size(x) / trop_size(out), sink.to,
                 out->gradient, out->saved.scale, sink.add);
}

/* Sums equal runs of x, one for each place of the shape. */
static trop_tensor sum_runs(trop_tape *t, trop_tensor x, trop_shape shape, float scale)
{
    trop_tensor out = trop_tape_node(t, shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = sum_backward;
    out->saved.scale = scale;
    t->device->sum(t->device, &(trop_sum){.x = x->value,
                                          .out = out->value,
                                          .outer = trop_size(out),
                                          .length = trop_size(x) / trop_size(out),
                                          .inner = 1,
                                          .scale = scale});
    return out;
}

trop_tensor trop_mean(trop_tape *t, trop_tensor x)
{
    return sum_runs(t, x, (trop_shape){1, 1, 1}, 1 / (float)trop_size(x));
}

trop_tensor trop_sum_columns(trop_tape *t, trop_tensor x)
{
    return x->shape.cols == 1 ? x
                              : sum_runs(t, x, (trop_shape){x->shape.members, x->shape.rows, 1}, 1);
}

trop_tensor trop_min(trop_tape *t, trop_tensor x)
{
    trop_tensor least = trop_member(t, x, 0);
    for (int member = 1; member < x->shape.members; member++)
        least = TROP_APPLY(t, minimum, least, trop_member(t, x, member));
    return least;
}

static void log_softmax_backward(trop_tape *t, trop_tensor out)
{
    trop_sink sink = trop_sink_of(t, out->inputs[0]);
    if (sink.to)
        TROP_MAP(t->device, unsoftmax, 1, trop_all_rows(out), sink.to, out->gradient,
                 out->saved.probabilities, out->shape.cols, sink.add);
}

trop_tensor trop_log_softmax(trop_tape *t, trop_tensor x)
{
    float *probabilities = trop_tape_floats(t, trop_size(x));
    trop_tensor out = trop_tape_node(t, x->shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = log_softmax_backward;
    out->saved.probabilities = probabilities;
    TROP_MAP(t->device, log_softmax, 1, trop_all_rows(x), out->value, probabilities, x->value,
             x->shape.cols);
    return out;
}
