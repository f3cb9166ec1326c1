#include "support/check.h"

#include <stdlib.h>

#include "base/random.h"

/* Each limit below is about five standard errors, for this many draws. */
enum { DRAWS = 200000 };

static double draws[2][DRAWS];

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Kolmogorov and Smirnov's test that the values are uniform on [0, 1]. */
static void assert_uniform(double *values)
{
    qsort(values, DRAWS, sizeof *values, compare);
    for (int i = 0; i < DRAWS; i++)
        assert_near(values[i], (i + 0.5) / DRAWS, 2.7 / sqrt(DRAWS));
}

static double normal_cdf(double x)
{
    return erfc(-x / sqrt(2)) / 2;
}

/* A chi-squared test that pairs of standard normals fill an 8 by 8 grid of equal chances. */
static void assert_independent(const double *a, const double *b, int count)
{
    int cells[64] = {0};
    for (int i = 0; i < count; i++)
        cells[8 * (int)(8 * normal_cdf(a[i])) + (int)(8 * normal_cdf(b[i]))]++;
    double chi_squared = 0, expected = count / 64.0;
    for (int i = 0; i < 64; i++)
        chi_squared += (cells[i] - expected) * (cells[i] - expected) / expected;
    assert_near(chi_squared, 63, 5 * sqrt(2 * 63));
}

static double *normals(double *out, trop_random stream)
{
    for (int i = 0; i < DRAWS; i++)
        out[i] = trop_random_normal(&stream);
    return out;
}

TEST(bits_are_splitmix64s)
{
    const uint64_t published[] = {6457827717110365317U, 3203168211198807973U, 9817491932198370423U,
                                  4593380528125082431U, 16408922859458223821U};
    trop_random stream = {.key = 1234567};
    for (int i = 0; i < TROP_COUNT(published); i++) {
        assert_int_equal(trop_random_bits(&stream), published[i]);
        assert_int_equal(trop_random_bits_at(stream.key, i), published[i]);
    }
}

TEST(uniform_draws_fill_their_range_evenly)
{
    trop_random stream = trop_random_stream(1, "uniform");
    for (int i = 0; i < DRAWS; i++) {
        draws[0][i] = (trop_random_uniform(&stream, -3, 5) + 3) / 8;
        draws[1][i] = trop_bits_to_uniform(trop_random_bits(&stream));
    }
    assert_uniform(draws[0]);
    assert_uniform(draws[1]);
    assert_true(trop_bits_to_uniform(0) == 0);
    assert_true(trop_bits_to_uniform(UINT64_MAX) < 1);
}

TEST(whole_numbers_are_equally_likely)
{
    const uint64_t huge = 3ULL << 62; /* A remainder would favour the lowest third. */
    trop_random stream = trop_random_stream(1, "below");
    int counts[7] = {0};
    for (int i = 0; i < DRAWS; i++) {
        uint64_t draw = trop_random_below(&stream, 7);
        assert_in_range(draw, 0, 6);
        counts[draw]++;
        draws[0][i] = (double)trop_random_below(&stream, huge) / (double)huge;
    }
    for (int i = 0; i < 7; i++)
        assert_near(counts[i], DRAWS / 7.0, 5 * sqrt(DRAWS / 7.0));
    assert_uniform(draws[0]);
}

TEST(normal_draws_have_the_right_shape_and_tails)
{
    double *x = normals(draws[0], trop_random_stream(1, "normal"));
    double second = 0, fourth = 0, beyond_three = 0;
    for (int i = 0; i < DRAWS; i++) {
        second += pow(x[i], 2) / DRAWS;
        fourth += pow(x[i], 4) / DRAWS;
        beyond_three += fabs(x[i]) > 3;
        x[i] = normal_cdf(x[i]);
    }
    double expected_beyond = 2 * normal_cdf(-3) * DRAWS;
    assert_near(second, 1, 5 * sqrt(2.0 / DRAWS));
    assert_near(fourth, 3, 5 * sqrt(96.0 / DRAWS));
    assert_near(beyond_three, expected_beyond, 5 * sqrt(expected_beyond));
    assert_uniform(x);
}

TEST(the_extreme_bits_give_finite_normals)
{
    assert_near(trop_bits_to_normal(0), 0, 0);
    assert_near(trop_bits_to_normal(UINT64_MAX), sqrt(48 * log(2)), 1e-5);
}

TEST(a_draw_says_nothing_of_later_ones)
{
    const double *x = normals(draws[0], trop_random_stream(1, "noise"));
    for (int lag = 1; lag <= 256; lag *= 4)
        assert_independent(x, x + lag, DRAWS - lag);
}

TEST(streams_differ_by_seed_and_by_purpose)
{
    const trop_random others[] = {trop_random_stream(2, "ab"), trop_random_stream(1, "ac"),
                                  trop_random_stream(1, "ba"), trop_random_stream(1, "a")};
    normals(draws[0], trop_random_stream(1, "ab"));
    for (int i = 0; i < TROP_COUNT(others); i++)
        assert_independent(draws[0], normals(draws[1], others[i]), DRAWS);
    assert_memory_equal(draws[0], normals(draws[1], trop_random_stream(1, "ab")), sizeof draws[0]);
}

TEST(neighbouring_seeds_start_independently)
{
    for (int seed = 0; seed < DRAWS; seed++) {
        trop_random stream = trop_random_stream(seed, "env");
        draws[0][seed] = trop_random_normal(&stream);
    }
    assert_independent(draws[0], draws[0] + 1, DRAWS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_are_splitmix64s),
        cmocka_unit_test(uniform_draws_fill_their_range_evenly),
        cmocka_unit_test(whole_numbers_are_equally_likely),
        cmocka_unit_test(normal_draws_have_the_right_shape_and_tails),
        cmocka_unit_test(the_extreme_bits_give_finite_normals),
        cmocka_unit_test(a_draw_says_nothing_of_later_ones),
        cmocka_unit_test(streams_differ_by_seed_and_by_purpose),
        cmocka_unit_test(neighbouring_seeds_start_independently),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
