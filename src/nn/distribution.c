#include "nn/distribution.h"

trop_action_shape trop_action_shape_of(const trop_space *space, int continuous)
{
    trop_action_shape shape = {space, continuous, space->size - continuous};
    for (int i = continuous; i < space->size; i++) {
        shape.choices = TROP_MAX(shape.choices, trop_space_choices(space, i));
        shape.is_padded |= trop_space_choices(space, i) != trop_space_choices(space, continuous);
    }
    return shape;
}

static trop_tensor row_per_entry(trop_tape *t, trop_tensor x, int entries)
{
    return trop_reshape(t, x, (trop_shape){1, x->shape.rows * entries, x->shape.cols / entries});
}

static trop_tensor row_per_action(trop_tape *t, trop_tensor x, int entries)
{
    return trop_reshape(t, x, (trop_shape){1, x->shape.rows / entries, x->shape.cols * entries});
}

trop_tensor trop_masked(trop_tape *t, trop_tensor scores, trop_tensor mask)
{
    return mask ? TROP_APPLY(t, masked, scores, mask) : scores;
}

trop_tensor trop_best_choices(trop_tape *t, trop_tensor scores, int entries)
{
    return row_per_action(t, trop_argmax(t, row_per_entry(t, scores, entries)), entries);
}

trop_distribution trop_categorical(trop_tape *t, trop_tensor logits, int entries)
{
    return (trop_distribution){trop_log_softmax(t, row_per_entry(t, logits, entries)), entries};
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
    trop_tensor amounts =
        pi.mean ? TROP_APPLY(t, gaussian_sample, pi.mean, pi.log_std, standard_noise(t, pi)) : NULL;
    if (!pi.log_probs)
        return amounts;
    trop_tensor scores = trop_add(t, pi.log_probs, trop_gumbel(t, pi.log_probs->shape));
    trop_tensor choices = row_per_action(t, trop_argmax(t, scores), pi.discrete);
    return amounts ? trop_concat(t, amounts, choices) : choices;
}

static trop_tensor log_prob_of_amounts(trop_tape *t, trop_distribution pi, trop_tensor amounts)
{
    return trop_sum_columns(t, TROP_APPLY(t, gaussian_log_density, pi.mean, pi.log_std, amounts));
}

static trop_tensor log_prob_of_choices(trop_tape *t, trop_distribution pi, trop_tensor choices)
{
    trop_tensor each = trop_pick(t, pi.log_probs, row_per_entry(t, choices, pi.discrete));
    return trop_sum_columns(t, row_per_action(t, each, pi.discrete));
}

trop_tensor trop_log_prob(trop_tape *t, trop_distribution pi, trop_tensor action)
{
    if (!pi.log_probs)
        return log_prob_of_amounts(t, pi, action);
    if (!pi.mean)
        return log_prob_of_choices(t, pi, action);
    int continuous = pi.mean->shape.cols;
    trop_tensor of_amounts = log_prob_of_amounts(t, pi, trop_columns(t, action, 0, continuous));
    trop_tensor choices = trop_columns(t, action, continuous, pi.discrete);
    return trop_add(t, of_amounts, log_prob_of_choices(t, pi, choices));
}

trop_tensor trop_entropy(trop_tape *t, trop_distribution pi)
{
    trop_tensor of_amounts =
        pi.mean ? trop_sum_columns(t, trop_shift(t, pi.log_std, 0.5 + TROP_HALF_LN_2PI)) : NULL;
    if (!pi.log_probs)
        return of_amounts;
    trop_tensor terms = row_per_action(t, TROP_APPLY(t, surprise, pi.log_probs), pi.discrete);
    trop_tensor of_choices = trop_sum_columns(t, terms);
    return of_amounts ? trop_add(t, of_amounts, of_choices) : of_choices;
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
