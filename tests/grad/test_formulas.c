/* Every formula: its value against the C library's maths, and its gradients against its slopes. */
#include "support/bench.h"

#define A (-0.4)
#define B 0.7
#define S 0.3

static double clip(double x, double low, double high)
{
    return fmin(fmax(x, low), high);
}

static double log_normal(double x, double mean, double std)
{
    return log(exp(-pow((x - mean) / std, 2) / 2) / (std * sqrt(2 * M_PI)));
}

static double normal_cdf(double x)
{
    return erfc(-x / M_SQRT2) / 2;
}

/* The point that has this share of a standard normal's mass from low to high below it. */
static double truncated_quantile(double low, double high, double share)
{
    double wanted = normal_cdf(low) + share * (normal_cdf(high) - normal_cdf(low));
    for (int i = 0; i < 50; i++)
        *(normal_cdf((low + high) / 2) < wanted ? &low : &high) = (low + high) / 2;
    return low;
}

static double rescale(double x)
{
    return copysign(sqrt(fabs(x) + 1) - 1, x) + 1e-3 * x;
}

static double unscale(double x)
{
    return copysign(pow((sqrt(1 + 4e-3 * (fabs(x) + 1 + 1e-3)) - 1) / 2e-3, 2) - 1, x);
}

/* A formula that has no line here does not compile. */
#define VALUE_OF_affine (A * x + B)
#define VALUE_OF_blend (A * x + B * y)
#define VALUE_OF_product (x * y)
#define VALUE_OF_minimum fmin(x, y)
#define VALUE_OF_maximum fmax(x, y)
#define VALUE_OF_clamp clip(x, A, B)
#define VALUE_OF_exp exp(x)
#define VALUE_OF_log log(x)
#define VALUE_OF_tanh tanh(x)
#define VALUE_OF_precision (1 / sqrt(x + A))
#define VALUE_OF_running_average (S == 0 ? x + A * (y - x) : x)
#define VALUE_OF_squared_error pow(x - y, 2)
#define VALUE_OF_huber (fabs(x - y) <= 1 ? pow(x - y, 2) / 2 : fabs(x - y) - 0.5)
#define VALUE_OF_expectile ((x < 0 ? 1 - A : A) * x * x)
#define VALUE_OF_td_target (y + z * x)
#define VALUE_OF_rescaled_td_target rescale(y + z * unscale(x))
#define VALUE_OF_masked (y != 0 ? x : -1e30)
#define VALUE_OF_soft_value (x - S * y)
#define VALUE_OF_gaussian_sample (x + exp(y) * z)
#define VALUE_OF_gaussian_log_density log_normal(z, x, exp(y))
#define VALUE_OF_squashed_log_density (log_normal(exp(y) * z, 0, exp(y)) - log(1 - pow(tanh(x), 2)))
#define VALUE_OF_log_normal_mass log(normal_cdf(x + exp(y)) - normal_cdf(x - exp(y)))
#define VALUE_OF_truncated_noise truncated_quantile(x - exp(y), x + exp(y), normal_cdf(z))
#define VALUE_OF_surprise (-exp(x) * x)
#define VALUE_OF_clipped_surrogate fmin(exp(x - y) * z, clip(exp(x - y), 1 - S, 1 + S) * z)
#define VALUE_OF_clipped_change (y + clip(x - y, -S, S))
#define VALUE_OF_ratio_divergence (exp(x - y) - 1 - (x - y))
#define VALUE_OF_ratio_is_clipped (fabs(exp(x - y) - 1) > S)

#define REFERENCE(name, inputs, derivatives) \
    static double reference_##name(double x, double y, double z) \
    { \
        (void)y, (void)z; \
        return VALUE_OF_##name; \
    }
TROP_FORMULAS(REFERENCE)

typedef struct {
    const char *name;
    trop_element_op op;
    int derivatives;
    double (*reference)(double x, double y, double z);
} formula;

#define ROW(name, inputs, derivatives) {#name, TROP_OP_##name, derivatives, reference_##name},
static const formula formulas[] = {TROP_FORMULAS(ROW)};

enum { PLACES = 2 * 7 * 9 };

static void check_place(const formula *f, const bench *b, int i, float value)
{
    const double nudge = 1e-6;
    double at[] = {b->in[0]->value[i], b->in[1]->value[i], b->in[2]->value[i]};
    double expected = f->reference(at[0], at[1], at[2]);
    check_near(value, expected, 3e-6 * (1 + fabs(expected)), f->name, __FILE__, __LINE__);
    for (int input = 0; input < 3; input++) {
        at[input] += nudge;
        double rise = f->reference(at[0], at[1], at[2]) - expected;
        at[input] -= nudge;
        double slope = input < f->derivatives ? rise / nudge : 0;
        check_near(b->in[input]->gradient[i], slope, 1e-4 * (1 + fabs(slope)), f->name, __FILE__,
                   __LINE__);
    }
}

TEST(each_formula_has_the_right_value_and_slopes)
{
    for (const formula *f = formulas; f < formulas + TROP_COUNT(formulas); f++) {
        bench b;
        bench_open(&b, NULL, SHAPES({2, 7, 9}, {2, 7, 9}, {2, 7, 9}));
        for (int i = 0; i < PLACES && (f->op == TROP_OP_log || f->op == TROP_OP_precision); i++)
            b.in[0]->value[i] += 2;
        trop_tape *t = b.tape;
        trop_tape_begin(t);
        trop_operands in = {b.in[0], b.in[1], b.in[2], trop_scalar(t, S), (float)A, (float)B};
        trop_tensor out = trop_apply(t, f->op, &in);
        trop_backward(t, trop_mean(t, out), PLACES, (trop_weights *[]){b.weights, NULL});
        assert_ok(trop_tape_end(t));
        for (int i = 0; i < PLACES; i++)
            check_place(f, &b, i, out->value[i]);
        bench_close(&b);
    }
}

TEST(a_truncated_normal_is_exact_far_out_in_a_tail)
{
    for (int far = 0; far <= 22; far += 2) {
        for (int draw = -5; draw <= 5; draw++) {
            float centre = (float)-far, z = (float)draw;
            double low = centre - 2, high = centre + 2;
            trop_terms in = {centre, logf(2), z}, mirrored = {-centre, logf(2), -z};
            double expected = truncated_quantile(low, high, normal_cdf(z));
            assert_near(trop_formula_truncated_noise(in).value, expected, 1e-4);
            assert_near(trop_formula_truncated_noise(mirrored).value, -expected, 1e-4);
            assert_near(trop_formula_log_normal_mass(mirrored).value,
                        log(normal_cdf(high) - normal_cdf(low)), 1e-4);
        }
    }
}

static trop_tensor one_input_in_every_role(trop_tape *t, const trop_tensor *in)
{
    return TROP_APPLY(t, gaussian_sample, in[0], in[0], trop_multiply(t, in[0], in[0]));
}

TEST(gradients_add_up_when_an_input_is_given_twice)
{
    assert_gradients(one_input_in_every_role, SHAPES({1, 3, 5}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_formula_has_the_right_value_and_slopes),
        cmocka_unit_test(a_truncated_normal_is_exact_far_out_in_a_tail),
        cmocka_unit_test(gradients_add_up_when_an_input_is_given_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
