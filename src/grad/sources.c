/* Ops that no gradient passes through: inputs, constants and noise. */
#include "grad/ops.h"

trop_tensor trop_constant(trop_tape *t, float *memory, trop_shape shape)
{
    trop_tensor out = trop_tape_node(t, shape, memory, NULL, NULL, NULL);
    return out ? out : &t->nothing;
}

trop_tensor trop_input(trop_tape *t, const float *host, trop_shape shape)
{
    trop_tensor out = trop_constant(t, NULL, shape);
    if (t->status == TROP_OK)
        t->device->upload(t->device, out->value, host, sizeof(float) * trop_size(out));
    return out;
}

trop_tensor trop_scalar(trop_tape *t, double value)
{
    return trop_input(t, &(float){(float)value}, (trop_shape){1, 1, 1});
}

trop_tensor trop_detach(trop_tape *t, trop_tensor x)
{
    return trop_constant(t, x->value, x->shape);
}

static trop_tensor draw(trop_tape *t, trop_element_op op, trop_shape shape)
{
    trop_tensor out = trop_constant(t, NULL, shape);
    if (t->status != TROP_OK)
        return out;
    trop_draw_args args = {out->value, t->random, t->draws};
    t->device->map(t->device, op, &args, 1, trop_size(out));
    t->draws += trop_size(out);
    return out;
}

trop_tensor trop_normal(trop_tape *t, trop_shape shape)
{
    return draw(t, TROP_OP_normal, shape);
}

trop_tensor trop_gumbel(trop_tape *t, trop_shape shape)
{
    return draw(t, TROP_OP_gumbel, shape);
}

trop_tensor trop_argmax(trop_tape *t, trop_tensor x)
{
    trop_tensor out = trop_constant(t, NULL, (trop_shape){x->shape.members, x->shape.rows, 1});
    if (t->status == TROP_OK)
        TROP_MAP(t->device, argmax, 1, trop_size(out), out->value, x->value, x->shape.cols);
    return out;
}

static trop_element_op unpacker_of(trop_packed_image image)
{
    switch (image.channels == 1 ? image.frames : 0) {
    case 1:
        return TROP_OP_unpack_1;
    case 2:
        return TROP_OP_unpack_2;
    case 4:
        return TROP_OP_unpack_4;
    default:
        return TROP_OP_unpack_image;
    }
}

trop_tensor trop_unpack_image(trop_tape *t, trop_tensor packed, trop_packed_image image)
{
    int bytes = image.pixels * image.channels;
    int last_frame = image.first + (image.frames - 1) * image.frame_stride;
    trop_shape shape = {1, packed->shape.rows, image.frames * bytes};
    if (packed->shape.members != 1 || TROP_MIN(image.first, last_frame) < 0 ||
        TROP_MAX(image.first, last_frame) + (bytes + 3) / 4 > packed->shape.cols)
        return trop_refuse_shapes(t, "unpack_image", packed->shape, shape);
    if (image.frames == 1) /* Its bytes are in order already. */
        image.pixels = bytes, image.channels = 1;
    trop_tensor out = trop_constant(t, NULL, shape);
    trop_unpack_image_args args = {out->value, packed->value, packed->shape.cols, image};
    if (t->status == TROP_OK)
        t->device->map(t->device, unpacker_of(image), &args, shape.rows, image.pixels);
    return out;
}
