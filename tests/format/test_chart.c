#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "format/axis.h"
#include "format/chart.h"
#include "format/helpers.h"

static const char *drawn(const char *title, trop_series series)
{
    const char *path = scratch_path("chart.svg");
    assert_ok(trop_chart_write(path, &(trop_chart){title, "x", "y", &series, 1}));
    const char *svg = contents_of(path).data;
    assert_null(strstr(svg, "nan"));
    assert_null(strstr(svg, "inf"));
    return svg;
}

static void expect_labels(double low, double high, const char *expected)
{
    char labels[200] = "";
    trop_axis axis = trop_axis_fit(low, high, 5, false);
    for (int i = 0; i < axis.ticks; i++)
        trop_append(labels, sizeof labels, "%s ", trop_axis_label(&axis, i).text);
    assert_string_equal(labels, expected);
}

TEST(ticks_are_round)
{
    expect_labels(200, 20000, "0 5k 10k 15k 20k ");
    expect_labels(0, 1.5e6, "0 500k 1M 1.5M ");
    expect_labels(-1600, -100, "-1500 -1000 -500 0 ");
    expect_labels(0, 0.4, "0 0.1 0.2 0.3 0.4 ");
    expect_labels(1000000, 1000003, "1000000 1000001 1000002 1000003 ");
    expect_labels(0, 0, "-1 -0.5 0 0.5 1 ");
}

TEST(an_axis_holds_any_range)
{
    trop_random random = trop_random_stream(1, "ranges");
    for (int i = 0; i < 2000; i++) {
        double low = trop_random_uniform(&random, -1, 1) * pow(10, i % 61 * 10 - 300);
        double high = low + pow(10, trop_random_uniform(&random, -300, 300));
        trop_axis axis = trop_axis_fit(low, high, 9, i % 2);
        assert_in_range(axis.ticks, 3, 11);
        assert_true(trop_axis_fraction(&axis, low) >= 0 && trop_axis_fraction(&axis, high) <= 1);
    }
}

TEST(text_stays_text)
{
    const char *svg = drawn("</svg>&é\x01\xFF\xED\xA0\x80", (trop_series){.label = "<b>"});
    assert_non_null(strstr(svg, ">&#60;/svg&#62;&#38;é\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD</text>"));
    assert_non_null(strstr(svg, ">&#60;b&#62;</text>"));
    assert_non_null(strstr(svg, "No data yet"));
}

TEST(one_finite_point_is_a_dot)
{
    const double x[] = {1, 2, NAN, 4}, y[] = {NAN, 5, 6, INFINITY};
    assert_non_null(strstr(drawn(NULL, (trop_series){NULL, 4, x, y, y, y, y}), "<circle"));
    const double huge[] = {-DBL_MAX, DBL_MAX};
    assert_null(
        strstr(drawn(NULL, (trop_series){NULL, 2, huge, huge, NULL, huge, huge}), "<circle"));
}

TEST(thinning_keeps_a_spike)
{
    static double x[100000], y[100000];
    for (int i = 0; i < TROP_COUNT(x); i++)
        x[i] = i;
    y[54321] = 1;
    const char *svg = drawn(NULL, (trop_series){.count = TROP_COUNT(x), .x = x, .y = y});
    assert_true(strlen(svg) < 30000);

    double top = INFINITY, bottom = 0;
    for (const char *c = strstr(svg, "stroke-width=\"2\""); (c = strchr(c + 1, ','));) {
        top = fmin(top, strtod(c + 1, NULL));
        bottom = fmax(bottom, strtod(c + 1, NULL));
    }
    assert_true(bottom - top > 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round),        cmocka_unit_test(an_axis_holds_any_range),
        cmocka_unit_test(text_stays_text),        cmocka_unit_test(one_finite_point_is_a_dot),
        cmocka_unit_test(thinning_keeps_a_spike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
