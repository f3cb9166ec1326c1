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

trop_tensor trop_convolve(trop_tape *t, trop_tensor images, trop_window window, trop_tensor weight,
                          trop_tensor bias, trop_activation activation)
{
    trop_shape in = images->shape, image = {window.height, window.width, window.channels};
    bool fits = window.size <= window.height && window.size <= window.width;
    if (!fits || in.cols != trop_shape_size(image))
        return trop_refuse_shapes(t, "convolve", in, image);
    int stops = trop_stops(window, window.height) * trop_stops(window, window.width);
    int run = window.size * window.channels;
    trop_shape shape = {in.members, in.rows * stops, window.size * run};
    trop_tensor patches = trop_tape_node(t, shape, NULL, images, NULL, NULL);
    if (!patches)
        return &t->nothing;
    patches->backward = patches_backward;
    patches->saved.window = window;
    TROP_MAP(t->device, patches, trop_size(patches) / run, run, patches->value, images->value,
             window);

    trop_tensor out = trop_dense(t, patches, weight, bias, activation);
    return trop_reshape(t, out,
                        (trop_shape){weight->shape.members, in.rows, stops * weight->shape.cols});
}
