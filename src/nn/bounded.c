#include "nn/bounded.h"

trop_tensor trop_clip_to(trop_tape *t, trop_tensor x, trop_interval bounds)
{
    x = TROP_APPLY(t, maximum, x, trop_subtract(t, bounds.centre, bounds.radius));
    return TROP_APPLY(t, minimum, x, trop_add(t, bounds.centre, bounds.radius));
}

trop_sample trop_truncated_squashed_gaussian(trop_tape *t, trop_distribution pi,
                                             trop_interval bounds)
{
    /* From further off, the draws' density would be the difference of two huge numbers. */
    enum { MOST_DEVIATIONS = 20 };
    trop_tensor reach = trop_add_scaled(t, bounds.radius, MOST_DEVIATIONS, trop_exp(t, pi.log_std));
    pi.mean = trop_clip_to(t, pi.mean, (trop_interval){bounds.centre, reach});

    trop_tensor precision = trop_exp(t, trop_scale(t, pi.log_std, -1));
    trop_tensor centre = trop_multiply(t, trop_subtract(t, bounds.centre, pi.mean), precision);
    trop_tensor log_radius = trop_subtract(t, trop_log(t, bounds.radius), pi.log_std);
    trop_tensor noise = trop_normal(t, pi.mean->shape);
    trop_sample draw =
        trop_squash(t, pi, TROP_APPLY(t, truncated_noise, centre, log_radius, noise));
    trop_tensor log_mass = trop_sum_columns(t, TROP_APPLY(t, log_normal_mass, centre, log_radius));
    return (trop_sample){draw.action, trop_subtract(t, draw.log_prob, log_mass)};
}

trop_tensor trop_unsquash(trop_tape *t, trop_tensor action)
{
    const double edge = 1 - 1e-6;
    trop_tensor a = trop_clamp(t, action, -edge, edge);
    trop_tensor above = trop_log(t, trop_shift(t, a, 1));
    trop_tensor below = trop_log(t, TROP_APPLY(t, affine, a, .a = -1, .b = 1));
    return TROP_APPLY(t, blend, above, below, .a = 0.5F, .b = -0.5F);
}
