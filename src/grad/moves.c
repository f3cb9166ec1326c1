/* Ops that rearrange entries, and compute nothing. */
#include "grad/ops.h"

/* For an op that gives a gradient to only a part of x. */
static float *zeroed_sink(trop_tape *t, trop_tensor x)
{
    trop_sink sink = trop_sink_of(t, x);
    if (sink.to && !sink.add)
        TROP_MAP(t->device, fill, 1, trop_size(x), .to = sink.to);
    return sink.to;
}

static void part_backward(trop_tape *t, trop_tensor out)
{
    float *to = zeroed_sink(t, out->inputs[0]);
    if (to)
        TROP_MAP(t->device, copy, 1, trop_size(out), to + out->saved.offset, out->gradient,
                 .add = true);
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

static trop_tensor as_one_row(trop_tape *t, trop_tensor x)
{
    return trop_reshape(t, x, (trop_shape){x->shape.members, 1, x->shape.rows * x->shape.cols});
}

trop_tensor trop_stack(trop_tape *t, trop_tensor top, trop_tensor bottom)
{
    trop_shape shape = {top->shape.members, top->shape.rows + bottom->shape.rows, top->shape.cols};
    if (bottom->shape.cols != shape.cols)
        return trop_refuse_shapes(t, "stack", top->shape, bottom->shape);
    trop_tensor first = as_one_row(t, top);
    return trop_reshape(t, trop_concat(t, first, as_one_row(t, bottom)), shape);
}

static void rows_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0];
    int members = x->shape.members, size = trop_size(out) / members;
    float *to = zeroed_sink(t, x);
    if (to)
        TROP_MAP(t->device, copy, members, size, to + out->saved.offset, out->gradient,
                 trop_size(x) / members, size, true);
}

trop_tensor trop_rows(trop_tape *t, trop_tensor x, int first, int count)
{
    trop_shape shape = {x->shape.members, count, x->shape.cols};
    if (first + count > x->shape.rows)
        return trop_refuse_shapes(t, "rows", x->shape, shape);
    trop_tensor out = trop_tape_node(t, shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = rows_backward;
    out->saved.offset = first * shape.cols;
    int size = count * shape.cols;
    TROP_MAP(t->device, copy, shape.members, size, out->value, x->value + out->saved.offset, size,
             x->shape.rows * shape.cols, false);
    return out;
}

static void take_rows_backward(trop_tape *t, trop_tensor out)
{
    trop_shape from = out->inputs[0]->shape;
    float *to = zeroed_sink(t, out->inputs[0]);
    if (to)
        TROP_MAP(t->device, untake, 1, from.cols, to, out->gradient, out->saved.index, from.rows,
                 from.cols, out->shape.rows);
}

trop_tensor trop_take_rows(trop_tape *t, trop_tensor x, trop_tensor index)
{
    trop_shape shape = {1, index->shape.rows, x->shape.cols};
    if (x->shape.members != 1 || trop_size(index) != shape.rows)
        return trop_refuse_shapes(t, "take_rows", x->shape, index->shape);
    trop_tensor out = trop_tape_node(t, shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = take_rows_backward;
    out->saved.index = index->value;
    TROP_MAP(t->device, take, shape.rows, shape.cols, out->value, x->value, index->value,
             x->shape.rows, shape.cols);
    return out;
}

static void columns_backward(trop_tape *t, trop_tensor out)
{
    trop_tensor x = out->inputs[0];
    float *to = zeroed_sink(t, x);
    if (to)
        TROP_MAP(t->device, copy, trop_all_rows(out), out->shape.cols, to + out->saved.offset,
                 out->gradient, x->shape.cols, out->shape.cols, true);
}

trop_tensor trop_columns(trop_tape *t, trop_tensor x, int first, int count)
{
    trop_shape shape = {x->shape.members, x->shape.rows, count};
    if (first < 0 || count < 1 || first + count > x->shape.cols)
        return trop_refuse_shapes(t, "columns", x->shape, shape);
    if (count == x->shape.cols)
        return x;
    trop_tensor out = trop_tape_node(t, shape, NULL, x, NULL, NULL);
    if (!out)
        return &t->nothing;
    out->backward = columns_backward;
    out->saved.offset = first;
    TROP_MAP(t->device, copy, trop_all_rows(out), count, out->value, x->value + first, count,
             x->shape.cols, false);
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
