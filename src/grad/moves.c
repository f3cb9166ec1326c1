#include "grad/ops.h"

static void part_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0];
    trop_sink sink = trop_sink_of(t, x);
    if (!sink.to)
        return;
    bool is_part = trop_size(out) < trop_size(x);
    if (is_part && !sink.add)
        TROP_MAP(t->device, fill, 1, trop_size(x), .to = sink.to);
    TROP_MAP(t->device, copy, 1, trop_size(out), sink.to + out->saved.offset, out->gradient,
             .add = sink.add);
}

trop_tensor trop_part(trop_tape *t, trop_tensor x, int first, trop_shape shape)
{
    if (first + trop_shape_size(shape) > trop_size(x))
        return trop_refuse_shapes(t, "part", x->shape, shape);
    trop_tensor out = t->status ? NULL : trop_tape_node(t, shape, x->value + first, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = part_backward;
    out->saved.offset = first;
    return out;
}

trop_tensor trop_reshape(trop_tape *t, trop_tensor x, trop_shape shape)
{
    if (trop_shape_size(shape) != trop_size(x))
        return trop_refuse_shapes(t, "reshape", x->shape, shape);
    return trop_same_shape(shape, x->shape) ? x : trop_part(t, x, 0, shape);
}

trop_tensor trop_member(trop_tape *t, trop_tensor x, int member)
{
    trop_shape shape = {1, x->shape.rows, x->shape.cols};
    return x->shape.members == 1 ? x : trop_part(t, x, member * trop_shape_size(shape), shape);
}

static void concat_backward(trop_tape *t, trop_tensor out)
{
    for (int i = 0, first = 0; i < 2; first += out->inputs[i++]->shape.cols) {
        int cols = out->inputs[i]->shape.cols;
        trop_sink sink = trop_sink_of(t, out->inputs[i]);
        if (sink.to)
            TROP_MAP(t->device, copy, trop_all_rows(out), cols, sink.to, out->gradient + first,
                     cols, out->shape.cols, sink.add);
    }
}

trop_tensor trop_concat(trop_tape *t, trop_tensor left, trop_tensor right)
{
    trop_shape shape = {left->shape.members, left->shape.rows,
                        left->shape.cols + right->shape.cols};
    if (right->shape.members != shape.members || right->shape.rows != shape.rows)
        return trop_refuse_shapes(t, "concat", left->shape, right->shape);
    trop_tensor out = trop_tape_node(t, shape, NULL, left, right, NULL);
    if (!out)
        return &t->nothing;
    out->backward = concat_backward;
    for (int i = 0, first = 0; i < 2; first += out->inputs[i++]->shape.cols) {
        int cols = out->inputs[i]->shape.cols;
        TROP_MAP(t->device, copy, trop_all_rows(out), cols, out->value + first,
                 out->inputs[i]->value, shape.cols, cols, false);
    }
    return out;
}

static void tile_backward(trop_tape *t, trop_tensor out)
{
    int size = trop_size(out->inputs[0]);
    trop_sink sink = trop_sink_of(t, out->inputs[0]);
    if (sink.to)
        t->device->sum(t->device, &(trop_sum){.x = out->gradient,
                                              .out = sink.to,
                                              .outer = 1,
                                              .length = trop_size(out) / size,
                                              .inner = size,
                                              .add = sink.add,
                                              .scale = 1});
}

trop_tensor trop_tile(trop_tape *t, trop_tensor x, trop_shape shape)
{
    if (trop_same_shape(x->shape, shape))
        return x;
    bool fits_rows = x->shape.rows == shape.rows || x->shape.rows == 1;
    if (x->shape.members != 1 || !fits_rows || x->shape.cols != shape.cols)
        return trop_refuse_shapes(t, "tile", x->shape, shape);
    trop_tensor out = trop_tape_node(t, shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = tile_backward;
    int size = trop_size(x);
    TROP_MAP(t->device, copy, trop_size(out) / size, size, out->value, x->value, .to_step = size);
    return out;
}

static void spread_backward(trop_tape *t, trop_tensor out)
{
    trop_sink sink = trop_sink_of(t, out->inputs[0]);
    if (sink.to)
        t->device->sum(t->device, &(trop_sum){.x = out->gradient,
                                              .out = sink.to,
                                              .outer = trop_all_rows(out),
                                              .length = out->shape.cols,
                                              .inner = 1,
                                              .add = sink.add,
                                              .scale = 1});
}

trop_tensor trop_spread(trop_tape *t, trop_tensor x, int cols)
{
    trop_shape shape = {x->shape.members, x->shape.rows, cols};
    if (x->shape.cols != 1)
        return trop_refuse_shapes(t, "spread", x->shape, shape);
    trop_tensor out = trop_tape_node(t, shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = spread_backward;
    TROP_MAP(t->device, spread, trop_size(x), cols, out->value, x->value, .scale = 1);
    return out;
}

static void pick_backward(trop_tape *t, trop_tensor out)
{
    trop_sink sink = trop_sink_of(t, out->inputs[0]);
    if (sink.to)
        TROP_MAP(t->device, unpick, trop_size(out), out->inputs[0]->shape.cols, sink.to,
                 out->gradient, out->saved.index, sink.add);
}

trop_tensor trop_pick(trop_tape *t, trop_tensor x, trop_tensor index)
{
    if (!trop_same_shape(index->shape, (trop_shape){x->shape.members, x->shape.rows, 1}))
        return trop_refuse_shapes(t, "pick", x->shape, index->shape);
    trop_tensor out = trop_tape_node(t, index->shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = pick_backward;
    out->saved.index = index->value;
    TROP_MAP(t->device, pick, 1, trop_size(out), out->value, x->value, index->value, x->shape.cols);
    return out;
}
