/* The dense layer, out = activation(x W + b). Below, g is the gradient of x W + b. */
#include "grad/ops.h"

/* db is the sum of g's rows. */
static void bias_backward(trop_tape *t, trop_tensor out)
{
    trop_sink sink = trop_sink_of(t, out->inputs[2]);
    if (!sink.to)
        return;
    t->device->sum(t->device, &(trop_sum){.x = out->gradient,
                                          .out = sink.to,
                                          .outer = out->shape.members,
                                          .length = out->shape.rows,
                                          .inner = out->shape.cols,
                                          .add = sink.add,
                                          .scale = 1});
}

/* dW = transpose(x) g. */
static void weight_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0];
    trop_sink sink = trop_sink_of(t, out->inputs[1]);
    if (!sink.to)
        return;
    bool x_is_shared = x->shape.members < out->shape.members;
    t->device->matmul(t->device,
                      &(trop_matmul){.a = {x->value, .transposed = true, .shared = x_is_shared},
                                     .b = {.data = out->gradient},
                                     .c = sink.to,
                                     .add = sink.add,
                                     .members = out->shape.members,
                                     .rows = x->shape.cols,
                                     .cols = out->shape.cols,
                                     .depth = out->shape.rows,
                                     .activation = TROP_IDENTITY});
}

/* dx = g transpose(W). */
static void input_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0], weight = out->inputs[1];
    trop_sink sink = trop_sink_of(t, x);
    if (!sink.to)
        return;
    /* The last to add to a layer's gradient can take it through that layer's activation too. */
    bool fuses = x->first_user == out && x->activation != TROP_IDENTITY;
    t->device->matmul(t->device,
                      &(trop_matmul){.a = {.data = out->gradient},
                                     .b = {weight->value, .transposed = true},
                                     .c = sink.to,
                                     .add = sink.add,
                                     .sum_members = x->shape.members < out->shape.members,
                                     .members = out->shape.members,
                                     .rows = out->shape.rows,
                                     .cols = x->shape.cols,
                                     .depth = out->shape.cols,
                                     .slope_at = fuses ? x->value : NULL,
                                     .activation = fuses ? x->activation : TROP_IDENTITY});
    x->is_past_activation = fuses;
}

static void dense_backward(trop_tape *t, trop_tensor out)
{
    trop_pass_activation(t, out);
    bias_backward(t, out);
    weight_backward(t, out);
    input_backward(t, out);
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
