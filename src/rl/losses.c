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
