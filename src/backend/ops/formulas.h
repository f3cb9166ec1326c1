/* Functions of up to three numbers, applied place by place. Each gives its value together with its
 * derivatives, so the backward pass of all of them is one op, `chain`. */
#ifndef TROP_BACKEND_OPS_FORMULAS_H
#define TROP_BACKEND_OPS_FORMULAS_H

#include "backend/ops/element.h"
#include "backend/ops/normal.h"

/* name, inputs, how many of the first inputs have a derivative */
#define TROP_FORMULAS(X) \
    X(affine, 1, 1) \
    X(blend, 2, 2) \
    X(product, 2, 2) \
    X(minimum, 2, 2) \
    X(maximum, 2, 2) \
    X(clamp, 1, 1) \
    X(exp, 1, 1) \
    X(log, 1, 1) \
    X(tanh, 1, 1) \
    X(precision, 1, 1) \
    X(running_average, 2, 0) \
    X(squared_error, 2, 2) \
    X(huber, 2, 2) \
    X(expectile, 1, 1) \
    X(td_target, 3, 1) \
    X(rescaled_td_target, 3, 0) \
    X(soft_value, 2, 2) \
    X(masked, 2, 1) \
    X(gaussian_sample, 3, 3) \
    X(gaussian_log_density, 3, 2) \
    X(squashed_log_density, 3, 3) \
    X(log_normal_mass, 2, 0) \
    X(truncated_noise, 3, 0) \
    X(surprise, 1, 1) \
    X(clipped_surrogate, 3, 1) \
    X(clipped_change, 2, 1) \
    X(ratio_divergence, 2, 0) \
    X(ratio_is_clipped, 2, 0)

typedef struct {
    float x, y, z; /* The inputs. */
    float a, b;    /* Constants. */
    float s;       /* A number in the device's memory, which may differ from update to update. */
} trop_terms;

typedef struct {
    float value;
    float dx, dy, dz;
} trop_dual;

TROP_INLINE trop_dual trop_dual_of(float value, float dx, float dy, float dz)
{
    trop_dual dual = {value, dx, dy, dz};
    return dual;
}

#define TROP_FORMULA(name) TROP_INLINE trop_dual trop_formula_##name(trop_terms in)

TROP_FORMULA(affine)
{
    return trop_dual_of(in.a * in.x + in.b, in.a, 0, 0);
}

TROP_FORMULA(blend)
{
    return trop_dual_of(in.a * in.x + in.b * in.y, in.a, in.b, 0);
}

TROP_FORMULA(product)
{
    return trop_dual_of(in.x * in.y, in.y, in.x, 0);
}

/* A NaN in either input comes through. */
TROP_FORMULA(minimum)
{
    float second = in.y < in.x ? 1.0F : 0.0F;
    return trop_dual_of((1 - second) * in.x + second * in.y, 1 - second, second, 0);
}

TROP_FORMULA(maximum)
{
    float second = in.y > in.x ? 1.0F : 0.0F;
    return trop_dual_of((1 - second) * in.x + second * in.y, 1 - second, second, 0);
}

TROP_FORMULA(clamp)
{
    float held = trop_clampf(in.x, in.a, in.b);
    return trop_dual_of(held, held == in.x ? 1.0F : 0.0F, 0, 0);
}

TROP_FORMULA(exp)
{
    float e = trop_expf(in.x);
    return trop_dual_of(e, e, 0, 0);
}

TROP_FORMULA(log)
{
    return trop_dual_of(trop_logf(in.x), 1 / in.x, 0, 0);
}

TROP_FORMULA(tanh)
{
    float y = trop_tanhf(in.x);
    return trop_dual_of(y, 1 - y * y, 0, 0);
}

/* 1 / deviation, from a variance. */
TROP_FORMULA(precision)
{
    float precision = 1 / sqrtf(in.x + in.a);
    return trop_dual_of(precision, -precision * precision * precision / 2, 0, 0);
}

/* x, moved a of the way to y; or as it is, whatever y may be, if s is not 0. */
TROP_FORMULA(running_average)
{
    return trop_dual_of(in.s == 0 ? in.x + in.a * (in.y - in.x) : in.x, 0, 0, 0);
}

TROP_FORMULA(squared_error)
{
    float error = in.x - in.y;
    return trop_dual_of(error * error, 2 * error, -2 * error, 0);
}

TROP_FORMULA(huber)
{
    float error = in.x - in.y, slope = trop_clampf(error, -1, 1);
    return trop_dual_of(slope * (error - slope / 2), slope, -slope, 0);
}

/* x^2, weighed by a where x is positive and by 1 - a where it is negative. */
TROP_FORMULA(expectile)
{
    float weight = in.x < 0 ? 1 - in.a : in.a;
    return trop_dual_of(weight * in.x * in.x, 2 * weight * in.x, 0, 0);
}

TROP_FORMULA(td_target)
{
    float next_value = in.x, reward = in.y, discount = in.z;
    return trop_dual_of(reward + discount * next_value, discount, 0, 0);
}

/* h(reward + discount h^-1(next_value)), where h(x) = sign(x) (sqrt(|x| + 1) - 1) + e x (Pohlen et
 * al., arXiv:1805.11593). The inverse's root is written so that nothing cancels. */
TROP_FORMULA(rescaled_td_target)
{
    const float e = 1e-3F;
    float c = fabsf(in.x) + 1 + e, root = 2 * c / (sqrtf(1 + 4 * e * c) + 1);
    float y = in.y + in.z * copysignf(root * root - 1, in.x);
    return trop_dual_of(y / (sqrtf(fabsf(y) + 1) + 1) + e * y, 0, 0, 0);
}

/* x where y allows it. Elsewhere a number whose exponential is 0, and which times 0 is 0. */
TROP_FORMULA(masked)
{
    return trop_dual_of(in.y != 0 ? in.x : -1e30F, in.y != 0 ? 1.0F : 0.0F, 0, 0);
}

TROP_FORMULA(soft_value)
{
    float q = in.x, log_prob = in.y, alpha = in.s;
    return trop_dual_of(q - alpha * log_prob, 1, -alpha, 0);
}

TROP_FORMULA(gaussian_sample)
{
    float mean = in.x, std = trop_expf(in.y), noise = in.z;
    return trop_dual_of(mean + std * noise, 1, std * noise, std);
}

TROP_FORMULA(gaussian_log_density)
{
    float mean = in.x, log_std = in.y, action = in.z;
    float precision = trop_expf(-log_std), noise = (action - mean) * precision;
    float log_density = -noise * noise / 2 - log_std - TROP_HALF_LN_2PI;
    return trop_dual_of(log_density, noise * precision, noise * noise - 1, 0);
}

/* Of tanh(u), where u = mean + std * noise. log(1 - tanh(u)^2) is taken from u itself, as
 * 2 (ln 2 - u - softplus(-2u)), which stays exact when the tanh saturates. */
TROP_FORMULA(squashed_log_density)
{
    float u = in.x, log_std = in.y, noise = in.z;
    float log_slope = 2 * (TROP_LN2 - u - trop_softplusf(-2 * u));
    float log_density = -noise * noise / 2 - log_std - TROP_HALF_LN_2PI - log_slope;
    return trop_dual_of(log_density, 2 * trop_tanhf(u), -1, -noise);
}

/* The log of the chance that a standard normal falls within e^y of x. */
TROP_FORMULA(log_normal_mass)
{
    trop_normal_interval interval = trop_normal_interval_of(in.x, trop_expf(in.y));
    return trop_dual_of(interval.log_below_high + trop_logf(1 - interval.outside), 0, 0, 0);
}

/* Turns z, a standard normal, into one that is truncated to within e^y of x. */
TROP_FORMULA(truncated_noise)
{
    trop_normal_interval interval = trop_normal_interval_of(in.x, trop_expf(in.y));
    float side = in.x > 0 ? -1.0F : 1.0F, inside = 1 - interval.outside;
    float log_below = interval.log_below_high +
                      trop_logf(interval.outside + inside * trop_normal_cdf(side * in.z));
    float above = trop_normal_cdf(-interval.high) +
                  trop_expf(interval.log_below_high) * inside * trop_normal_cdf(-side * in.z);
    float point = trop_normal_tail_point(above < 0.5F ? trop_logf(above) : log_below);
    return trop_dual_of(above < 0.5F ? -side * point : side * point, 0, 0, 0);
}

/* -p log p, from log p: one term of an entropy. */
TROP_FORMULA(surprise)
{
    float p = trop_expf(in.x);
    return trop_dual_of(-p * in.x, -p * (in.x + 1), 0, 0);
}

/* Eq. 7 of Schulman et al., arXiv:1707.06347. */
TROP_FORMULA(clipped_surrogate)
{
    float ratio = trop_expf(in.x - in.y), advantage = in.z, epsilon = in.s;
    float free = ratio * advantage, held = trop_clampf(ratio, 1 - epsilon, 1 + epsilon) * advantage;
    return trop_dual_of(held < free ? held : free, held < free ? 0 : free, 0, 0);
}

/* x, held within s of y. */
TROP_FORMULA(clipped_change)
{
    float change = in.x - in.y, held = trop_clampf(change, -in.s, in.s);
    return trop_dual_of(in.y + held, held == change ? 1.0F : 0.0F, 0, 0);
}

/* ratio - 1 - log(ratio), whose mean estimates the KL divergence of the two policies. */
TROP_FORMULA(ratio_divergence)
{
    float log_ratio = in.x - in.y;
    return trop_dual_of(trop_expf(log_ratio) - 1 - log_ratio, 0, 0, 0);
}

TROP_FORMULA(ratio_is_clipped)
{
    return trop_dual_of(fabsf(trop_expf(in.x - in.y) - 1) > in.s ? 1.0F : 0.0F, 0, 0, 0);
}

typedef struct {
    const float *x, *y, *z;
    const float *s; /* Never NULL. */
    float *value, *dx, *dy, *dz;
    float a, b;
} trop_formula_args;

#define TROP_FORMULA_AT(name, inputs, derivatives) \
    typedef trop_formula_args trop_##name##_args; \
    TROP_INLINE void trop_##name##_at(const trop_formula_args *f, trop_place at) \
    { \
        float y = (inputs) > 1 ? f->y[at.i] : 0, z = (inputs) > 2 ? f->z[at.i] : 0; \
        trop_terms in = {f->x[at.i], y, z, f->a, f->b, *f->s}; \
        trop_dual out = trop_formula_##name(in); \
        f->value[at.i] = out.value; \
        if ((derivatives) > 0) \
            f->dx[at.i] = out.dx; \
        if ((derivatives) > 1) \
            f->dy[at.i] = out.dy; \
        if ((derivatives) > 2) \
            f->dz[at.i] = out.dz; \
    }
TROP_FORMULAS(TROP_FORMULA_AT)

/* The chain rule: an input's gradient is the output's, times the stored derivative. */
typedef struct {
    float *to;
    const float *gradient, *derivative;
    int add;
} trop_chain_args;

TROP_INLINE void trop_chain_at(const trop_chain_args *a, trop_place at)
{
    trop_put(&a->to[at.i], a->add, a->gradient[at.i] * a->derivative[at.i]);
}

#endif
