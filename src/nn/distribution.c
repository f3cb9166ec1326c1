#include "nn/distribution.h"

trop_distribution trop_categorical(trop_tape *t, trop_tensor logits)
{
    return (trop_distribution){.log_probs = trop_log_softmax(t, logits)};
}

trop_distribution trop_gaussian(trop_tape *t, trop_tensor mean, trop_tensor log_std)
{
    return (trop_distribution){.mean = mean, .log_std = trop_tile(t, log_std, mean->shape)};
}

trop_distribution trop_state_dependent_gaussian(trop_tape *t, trop_tensor mean,
                                                trop_tensor features, trop_tensor log_std)
{
    trop_distribution pi = {.mean = mean, .features = features, .weight_std = trop_exp(t, log_std)};
    trop_tensor squares = trop_multiply(t, features, features);
    trop_tensor weight_variance = trop_multiply(t, pi.weight_std, pi.weight_std);
    trop_tensor variance = trop_dense(t, squares, weight_variance, NULL, TROP_IDENTITY);
    pi.log_std = trop_scale(t, trop_log(t, trop_shift(t, variance, 1e-6)), 0.5);
    return pi;
}

/* (action - mean) / std of a new draw. */
static trop_tensor standard_noise(trop_tape *t, trop_distribution pi)
{
    if (!pi.features)
        return trop_normal(t, pi.mean->shape);
    trop_tensor draws = pi.weight_noise ? pi.weight_noise : trop_normal(t, pi.weight_std->shape);
    trop_tensor weights = trop_multiply(t, trop_tile(t, pi.weight_std, draws->shape), draws);
    int members = draws->shape.members;
    trop_shape by_member = {members, pi.features->shape.rows / members, pi.features->shape.cols};
    trop_tensor features = trop_reshape(t, pi.features, by_member);
    trop_tensor noise = trop_dense(t, features, weights, NULL, TROP_IDENTITY);
    trop_tensor precision = trop_exp(t, trop_scale(t, pi.log_std, -1));
    return trop_multiply(t, trop_reshape(t, noise, pi.mean->shape), precision);
}

trop_tensor trop_draw(trop_tape *t, trop_distribution pi)
{
    if (pi.log_probs)
        return trop_argmax(t, trop_add(t, pi.log_probs, trop_gumbel(t, pi.log_probs->shape)));
    return TROP_APPLY(t, gaussian_sample, pi.mean, pi.log_std, standard_noise(t, pi));
}

trop_tensor trop_log_prob(trop_tape *t, trop_distribution pi, trop_tensor action)
{
    if (pi.log_probs)
        return trop_pick(t, pi.log_probs, action);
    return trop_sum_columns(t, TROP_APPLY(t, gaussian_log_density, pi.mean, pi.log_std, action));
}

trop_tensor trop_entropy(trop_tape *t, trop_distribution pi)
{
    if (pi.log_probs)
        return trop_sum_columns(t, TROP_APPLY(t, surprise, pi.log_probs));
    return trop_sum_columns(t, trop_shift(t, pi.log_std, 0.5 + TROP_HALF_LN_2PI));
}

trop_sample trop_squash(trop_tape *t, trop_distribution pi, trop_tensor noise)
{
    trop_tensor u = TROP_APPLY(t, gaussian_sample, pi.mean, pi.log_std, noise);
    trop_tensor log_density = TROP_APPLY(t, squashed_log_density, u, pi.log_std, noise);
    trop_tensor action = trop_tanh(t, u);
    return (trop_sample){action, trop_sum_columns(t, log_density)};
}

trop_sample trop_squashed_gaussian(trop_tape *t, trop_distribution pi)
{
    return trop_squash(t, pi, standard_noise(t, pi));
}
