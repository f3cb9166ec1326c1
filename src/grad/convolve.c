/* A device that can read patches in place does so. Otherwise they are written out, as the rows of
 * a dense layer's input. */
#include "grad/ops.h"

static void patches_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor images = out->inputs[0];
    trop_window window = out->saved.window;
    trop_sink sink = trop_sink_of(t, images);
    if (sink.to)
        TROP_MAP(t->device, unpatch, trop_size(images) / window.channels, window.channels, sink.to,
                 out->gradient, window, sink.add);
}

static trop_tensor patches_of(trop_tape *t, trop_tensor images, trop_window window)
{
    int run = window.size * window.channels;
    trop_shape shape = {images->shape.members, images->shape.rows * trop_patch_count(window),
                        window.size * run};
    trop_tensor patches = trop_tape_node(t, shape, NULL, images, NULL, NULL);
    if (!patches)
        return &t->nothing;
    patches->backward = patches_backward;
    patches->saved.window = window;
    TROP_MAP(t->device, patches, trop_size(patches) / run, run, patches->value, images->value,
             window);
    return patches;
}

static void run_convolution(trop_tape *t, trop_tensor out, trop_convolution v)
{
    v.window = out->saved.window;
    v.count = out->shape.rows;
    v.filters = out->inputs[1]->shape.cols;
    if (t->status == TROP_OK)
        t->device->convolve(t->device, &v);
}

/* The device makes these two gradients together, so one that is not wanted goes to spare memory. */
static void give_to_weight_and_bias(trop_tape *t, trop_tensor out)
{
    trop_sink sinks[2];
    for (int i = 0; i < 2; i++) {
        sinks[i] = trop_sink_of(t, out->inputs[1 + i]);
        if (!sinks[i].to)
            sinks[i].to = trop_tape_floats(t, trop_size(out->inputs[1 + i]));
    }
    run_convolution(t, out,
                    (trop_convolution){.goal = TROP_MAKE_WEIGHT,
                                       .result = sinks[0].to,
                                       .add = sinks[0].add,
                                       .bias_gradient = sinks[1].to,
                                       .adds_to_bias = sinks[1].add,
                                       .images = out->inputs[0]->value,
                                       .outputs = out->gradient});
}

static void convolution_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor images = out->inputs[0];
    trop_pass_activation(t, out);
    if (trop_is_wanted(out->inputs[1]) || trop_is_wanted(out->inputs[2]))
        give_to_weight_and_bias(t, out);

    trop_sink sink = trop_sink_of(t, images);
    if (!sink.to)
        return;
    /* As a dense layer does, it takes the gradient on through the activation before it. */
    images->is_past_activation = images->first_user == out && images->activation == TROP_RELU;
    run_convolution(
        t, out,
        (trop_convolution){.goal = TROP_MAKE_IMAGES,
                           .result = sink.to,
                           .add = sink.add,
                           .weight = out->inputs[1]->value,
                           .outputs = out->gradient,
                           .rectified = images->is_past_activation ? images->value : NULL});
}

static bool suits_device(trop_tape *t, trop_tensor images, trop_window window, trop_tensor weight,
                         trop_tensor bias)
{
    int patch = trop_patch_size(window), filters = weight->shape.cols;
    return t->device->convolve && patch <= TROP_LARGEST_PATCH && filters % TROP_FILTER_GRAIN == 0 &&
           images->shape.members == 1 &&
           trop_same_shape(weight->shape, (trop_shape){1, patch, filters}) && bias &&
           trop_same_shape(bias->shape, (trop_shape){1, 1, filters});
}

trop_tensor trop_convolve(trop_tape *t, trop_tensor images, trop_window window, trop_tensor weight,
                          trop_tensor bias, trop_activation activation)
{
    trop_shape in = images->shape, image = {window.height, window.width, window.channels};
    bool fits = window.size <= window.height && window.size <= window.width;
    if (!fits || in.cols != trop_shape_size(image))
        return trop_refuse_shapes(t, "convolve", in, image);
    trop_shape shape = {weight->shape.members, in.rows,
                        trop_patch_count(window) * weight->shape.cols};
    if (!suits_device(t, images, window, weight, bias)) {
        trop_tensor patches = patches_of(t, images, window);
        return trop_reshape(t, trop_dense(t, patches, weight, bias, activation), shape);
    }

    trop_tensor out = trop_tape_node(t, shape, NULL, images, weight, bias);
    if (!out)
        return &t->nothing;
    out->backward = convolution_backward;
    out->activation = activation;
    out->saved.window = window;
    run_convolution(t, out,
                    (trop_convolution){.goal = TROP_MAKE_OUTPUTS,
                                       .result = out->value,
                                       .images = images->value,
                                       .weight = weight->value,
                                       .bias = bias->value,
                                       .rectifies = activation == TROP_RELU});
    if (activation != TROP_RELU && activation != TROP_IDENTITY)
        TROP_MAP(t->device, activation, 1, trop_size(out), out->value, activation);
    return out;
}
