#include "support/check.h"

#include <float.h>

#include "base/maths.h"

enum { STRIDE = 2039 }; /* A prime, so that the floats visited end in every pattern of bits. */

/* Compares with libm in double on floats of every size and both signs, from low to high. */
static void assert_close(float (*ours)(float), double (*exact)(double), float low, float high,
                         double ulps)
{
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += STRIDE) {
        float x = trop_float_from_bits((uint32_t)bits);
        if (!(x >= low && x <= high))
            continue;
        double expected = exact(x), ulp = fmax(ldexp(FLT_EPSILON, ilogb(expected)), FLT_TRUE_MIN);
        if (!(fabs(ours(x) - expected) <= ulps * ulp))
            fail_msg("%.9g gives %.9g, not %.9g", x, ours(x), expected);
    }
    assert_true(isnan(ours(NAN)));
    assert_true(isnan(ours(-NAN)));
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double softplus(double x)
{
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

static double half_turn_sine(double x)
{
    return sin(M_PI * x);
}

TEST(exp_is_accurate_and_saturates)
{
    assert_close(trop_expf, exp, -87, 88, 2);
    assert_near(trop_expf(0), 1, 0);
    assert_near(trop_expf(-87.01F), 0, 0);
    assert_near(trop_expf(-INFINITY), 0, 0);
    assert_near(trop_expf(INFINITY) / exp(88), 1, 1e-6);
}

TEST(log_is_accurate)
{
    assert_close(trop_logf, log, FLT_MIN, FLT_MAX, 4);
    assert_near(trop_logf(1), 0, 0);
}

TEST(tanh_is_accurate_and_within_one)
{
    assert_close(trop_tanhf, tanh, -FLT_MAX, FLT_MAX, 8);
    for (int i = 0; i < 100000; i++)
        assert_true(trop_tanhf(6 + i * 4e-5F) <= 1);
    assert_near(trop_tanhf(INFINITY), 1, 0);
    assert_near(trop_tanhf(-INFINITY), -1, 0);
}

TEST(sigmoid_is_accurate)
{
    assert_close(trop_sigmoidf, sigmoid, -87, FLT_MAX, 4);
    assert_near(trop_sigmoidf(-INFINITY), 0, FLT_MIN);
    assert_near(trop_sigmoidf(INFINITY), 1, 0);
}

TEST(softplus_is_accurate_in_both_tails)
{
    assert_close(trop_softplusf, softplus, -87, FLT_MAX, 6);
    assert_near(trop_softplusf(-INFINITY), 0, 0);
    assert_true(trop_softplusf(INFINITY) == INFINITY);
}

TEST(the_sine_is_accurate)
{
    assert_close(trop_half_turn_sine, half_turn_sine, -0.5F, 0.5F, 4);
}

TEST(clamping_passes_nan_on)
{
    assert_near(trop_clampf(-5, -1, 2), -1, 0);
    assert_near(trop_clampf(0.5F, -1, 2), 0.5, 0);
    assert_near(trop_clampf(INFINITY, -1, 2), 2, 0);
    assert_true(isnan(trop_clampf(NAN, -1, 2)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exp_is_accurate_and_saturates),
        cmocka_unit_test(log_is_accurate),
        cmocka_unit_test(tanh_is_accurate_and_within_one),
        cmocka_unit_test(sigmoid_is_accurate),
        cmocka_unit_test(softplus_is_accurate_in_both_tails),
        cmocka_unit_test(the_sine_is_accurate),
        cmocka_unit_test(clamping_passes_nan_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
