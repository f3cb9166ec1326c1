#include "grad/ops.h"

static void dense_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0], weight = out->inputs[1], bias = out->inputs[2];
    int members = out->shape.members, rows = out->shape.rows;
    int ins = x->shape.cols, outs = out->shape.cols, x_is_shared = x->shape.members < members;
    trop_pass_activation(t, out);

    trop_sink sink = trop_sink_of(t, bias);
    if (sink.to)
        t->device->sum(t->device, &(trop_sum){.x = out->gradient,
                                              .out = sink.to,
                                              .outer = members,
                                              .length = rows,
                                              .inner = outs,
                                              .add = sink.add,
                                              .scale = 1});

    sink = trop_sink_of(t, weight);
    if (sink.to)
        t->device->matmul(t->device,
                          &(trop_matmul){.a = {x->value, .transposed = true, .shared = x_is_shared},
                                         .b = {.data = out->gradient},
                                         .c = sink.to,
                                         .add = sink.add,
                                         .members = members,
                                         .rows = ins,
                                         .cols = outs,
                                         .depth = rows,
                                         .activation = TROP_IDENTITY});

    sink = trop_sink_of(t, x);
    if (!sink.to)
        return;
    /* The last to add to a layer's gradient can take it through that layer's activation too. */
    bool fuses = x->first_user == out && x->activation != TROP_IDENTITY;
    t->device->matmul(t->device,
                      &(trop_matmul){.a = {.data = out->gradient},
                                     .b = {weight->value, .transposed = true},
                                     .c = sink.to,
                                     .add = sink.add,
                                     .sum_members = x_is_shared,
                                     .members = members,
                                     .rows = rows,
                                     .cols = ins,
                                     .depth = outs,
                                     .slope_at = fuses ? x->value : NULL,
                                     .activation = fuses ? x->activation : TROP_IDENTITY});
    x->is_past_activation = fuses;
}

trop_tensor trop_dense(trop_tape *t, trop_tensor x, trop_tensor weight, trop_tensor bias,
                       trop_activation activation)
{
    trop_shape shape = {weight->shape.members, x->shape.rows, weight->shape.cols};
    bool x_is_shared = x->shape.members != shape.members;
    if (x->shape.cols != weight->shape.rows || (x_is_shared && x->shape.members != 1))
        return trop_refuse_shapes(t, "dense", x->shape, weight->shape);
    if (bias && !trop_same_shape(bias->shape, (trop_shape){shape.members, 1, shape.cols}))
        return trop_refuse_shapes(t, "dense", weight->shape, bias->shape);
    trop_tensor out = trop_tape_node(t, shape, NULL, x, weight, bias);
    if (!out)
        return &t->nothing;
    out->backward = dense_backward;
    out->activation = activation;
    t->device->matmul(t->device, &(trop_matmul){.a = {x->value, .shared = x_is_shared},
                                                .b = {.data = weight->value},
                                                .c = out->value,
                                                .bias = bias ? bias->value : NULL,
                                                .members = shape.members,
                                                .rows = shape.rows,
                                                .cols = shape.cols,
                                                .depth = x->shape.cols,
                                                .activation = activation});
    return out;
}
