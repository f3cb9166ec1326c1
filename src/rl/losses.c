#include "rl/losses.h"

trop_tensor trop_td_target(trop_tape *t, trop_tensor reward, trop_tensor discount,
                           trop_tensor next_value)
{
    return trop_detach(t, TROP_APPLY(t, td_target, next_value, reward, discount));
}

trop_tensor trop_rescaled_td_target(trop_tape *t, trop_tensor reward, trop_tensor discount,
                                    trop_tensor next_value)
{
    return trop_detach(t, TROP_APPLY(t, rescaled_td_target, next_value, reward, discount));
}

trop_tensor trop_soft_value(trop_tape *t, trop_tensor q, trop_tensor alpha, trop_tensor log_prob)
{
    return TROP_APPLY(t, soft_value, q, log_prob, .s = alpha);
}

trop_tensor trop_importance_ratio(trop_tape *t, trop_tensor log_pi, trop_tensor log_mu,
                                  trop_tensor is_step)
{
    return trop_multiply(t, trop_exp(t, trop_subtract(t, trop_detach(t, log_pi), log_mu)), is_step);
}

trop_returns trop_vtrace(trop_tape *t, const trop_vtrace_inputs *in)
{
    trop_shape shape = in->value->shape;
    const trop_tensor others[] = {in->ratio, in->reward, in->discount};
    for (int i = 0; i < TROP_COUNT(others); i++)
        if (!trop_same_shape(shape, others[i]->shape))
            trop_refuse_shapes(t, "vtrace", shape, others[i]->shape);
    trop_returns out = {trop_constant(t, NULL, shape), trop_constant(t, NULL, shape)};
    int unrolls = shape.rows / in->rows;
    if (t->status == TROP_OK)
        TROP_MAP(t->device, vtrace, 1, unrolls, out.target->value, out.advantage->value,
                 in->ratio->value, in->reward->value, in->discount->value, in->value->value,
                 in->rows, unrolls, (float)in->rho_cap, (float)in->trace_cap);
    return out;
}

trop_tensor trop_standardised(trop_tape *t, trop_tensor x, trop_tensor weight)
{
    trop_tensor centred =
        trop_subtract(t, x, trop_tile(t, trop_weighted_mean(t, x, weight), x->shape));
    trop_tensor variance = trop_weighted_mean(t, trop_multiply(t, centred, centred), weight);
    trop_tensor scale = TROP_APPLY(t, precision, variance, .a = 1e-8F);
    return trop_multiply(t, centred, trop_tile(t, scale, x->shape));
}

static trop_tensor regress(trop_tape *t, trop_element_op loss, trop_tensor q, trop_tensor y,
                           trop_tensor weight)
{
    trop_tensor each =
        trop_apply(t, loss, &(trop_operands){.x = q, .y = trop_tile(t, y, q->shape)});
    if (weight)
        each = trop_multiply(t, each, trop_tile(t, weight, q->shape));
    trop_tensor mean = trop_mean(t, each);
    return q->shape.members > 1 ? trop_scale(t, mean, q->shape.members) : mean;
}

trop_tensor trop_squared_error(trop_tape *t, trop_tensor q, trop_tensor y, trop_tensor weight)
{
    return regress(t, TROP_OP_squared_error, q, y, weight);
}

trop_tensor trop_huber_error(trop_tape *t, trop_tensor q, trop_tensor y, trop_tensor weight)
{
    return regress(t, TROP_OP_huber, q, y, weight);
}

trop_tensor trop_temperature_loss(trop_tape *t, trop_tensor log_alpha, trop_tensor log_prob,
                                  double target_entropy)
{
    trop_tensor mean = trop_mean(t, trop_detach(t, log_prob));
    trop_tensor surplus = TROP_APPLY(t, affine, mean, .a = -1, .b = (float)-target_entropy);
    return trop_multiply(t, log_alpha, surplus);
}
