/* The ops of the tape. Nothing broadcasts by itself: shapes that differ are an error, unless
 * trop_tile or trop_spread has made them equal. */
#ifndef TROP_GRAD_OPS_H
#define TROP_GRAD_OPS_H

#include "grad/tape.h"

/* Sources, which have no gradient. */

trop_tensor trop_input(trop_tape *t, const float *host, trop_shape shape);
trop_tensor trop_scalar(trop_tape *t, double value);
/* Memory of the device, as it is. */
trop_tensor trop_constant(trop_tape *t, float *memory, trop_shape shape);
trop_tensor trop_detach(trop_tape *t, trop_tensor x);
trop_tensor trop_normal(trop_tape *t, trop_shape shape);
trop_tensor trop_gumbel(trop_tape *t, trop_shape shape);
/* For each row, the number of its largest column. */
trop_tensor trop_argmax(trop_tape *t, trop_tensor x);
/* The bytes of one image in each row, times its scale, as [pixel][frame][channel]. */
trop_tensor trop_unpack_image(trop_tape *t, trop_tensor packed, trop_packed_image image);

/* activation(x weight + bias), where weight is [members, in, out] and bias, which may be NULL, is
 * [members, 1, out]. An x of one member feeds all of weight's. */
trop_tensor trop_dense(trop_tape *t, trop_tensor x, trop_tensor weight, trop_tensor bias,
                       trop_activation activation);

/* A dense layer on every patch that the window covers. Each row of `images`, and of the result, is
 * an image of [height, width, channels]; weight is [members, size * size * channels, filters]. */
trop_tensor trop_convolve(trop_tape *t, trop_tensor images, trop_window window, trop_tensor weight,
                          trop_tensor bias, trop_activation activation);

/* Moves. */

trop_tensor trop_reshape(trop_tape *t, trop_tensor x, trop_shape shape);
/* A run of x's numbers, from this one on. */
trop_tensor trop_part(trop_tape *t, trop_tensor x, int first, trop_shape shape);
trop_tensor trop_member(trop_tape *t, trop_tensor x, int member);
/* Side by side. */
trop_tensor trop_concat(trop_tape *t, trop_tensor left, trop_tensor right);
/* One above the other. */
trop_tensor trop_stack(trop_tape *t, trop_tensor top, trop_tensor bottom);
/* These rows of every member. */
trop_tensor trop_rows(trop_tape *t, trop_tensor x, int first, int count);
/* The rows that index, [1, n, 1], names; it may repeat them. x has one member. */
trop_tensor trop_take_rows(trop_tape *t, trop_tensor x, trop_tensor index);
trop_tensor trop_columns(trop_tape *t, trop_tensor x, int first, int count);
/* Repeats one member, or one row, to fill the shape. */
trop_tensor trop_tile(trop_tape *t, trop_tensor x, trop_shape shape);
/* Repeats one column. */
trop_tensor trop_spread(trop_tape *t, trop_tensor x, int cols);
/* From each row, the column that index names. */
trop_tensor trop_pick(trop_tape *t, trop_tensor x, trop_tensor index);

/* Reductions. */

trop_tensor trop_mean(trop_tape *t, trop_tensor x);
trop_tensor trop_sum_columns(trop_tape *t, trop_tensor x);
/* The least over the members. */
trop_tensor trop_min(trop_tape *t, trop_tensor x);
/* Row by row. */
trop_tensor trop_log_softmax(trop_tape *t, trop_tensor x);

/* Place by place: any of the formulas of backend/ops/formulas.h, which says what each computes. */

typedef struct {
    trop_tensor x, y, z;
    trop_tensor s; /* One number, without gradient. */
    float a, b;
} trop_operands;

trop_tensor trop_apply(trop_tape *t, trop_element_op formula, const trop_operands *in);

/* TROP_APPLY(t, clamp, x, .a = -1, .b = 1) */
#define TROP_APPLY(t, formula, ...) \
    trop_apply(t, TROP_OP_##formula, &(trop_operands){.x = __VA_ARGS__})

#define trop_add(t, x_, y_) TROP_APPLY(t, blend, x_, y_, .a = 1, .b = 1)
#define trop_subtract(t, x_, y_) TROP_APPLY(t, blend, x_, y_, .a = 1, .b = -1)
#define trop_add_scaled(t, x_, scale, y_) TROP_APPLY(t, blend, x_, y_, .a = 1, .b = (float)(scale))
#define trop_multiply(t, x_, y_) TROP_APPLY(t, product, x_, y_)
#define trop_scale(t, x_, scale) TROP_APPLY(t, affine, x_, .a = (float)(scale))
#define trop_shift(t, x_, shift) TROP_APPLY(t, affine, x_, .a = 1, .b = (float)(shift))
#define trop_clamp(t, x_, low, high) TROP_APPLY(t, clamp, x_, .a = (float)(low), .b = (float)(high))
#define trop_exp(t, x_) TROP_APPLY(t, exp, x_)
#define trop_log(t, x_) TROP_APPLY(t, log, x_)
#define trop_tanh(t, x_) TROP_APPLY(t, tanh, x_)

#endif
