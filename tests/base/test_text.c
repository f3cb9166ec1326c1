#include "support/check.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"

static double number(const char *text)
{
    double value;
    assert_true(trop_parse_number(text, &value));
    return value;
}

TEST(numbers_are_read_as_people_write_them)
{
    const char *const thousands[] = {"1000",  "+1000.", "1e3",      "1E+03",
                                     "1_000", ".1e4",   " 1000\r\n"};
    for (int i = 0; i < TROP_COUNT(thousands); i++)
        assert_near(number(thousands[i]), 1000, 0);
    assert_true(number("-inf") == -INFINITY);
    assert_true(isnan(number("NaN")));
}

TEST(what_is_not_one_number_is_refused)
{
    const char *const texts[] = {"",    " ",  "-",  "1,5",  "1 2", "1e",
                                 "10k", "_1", "1_", "1__0", "1_.5"};
    double value;
    for (int i = 0; i < TROP_COUNT(texts); i++)
        assert_false(trop_parse_number(texts[i], &value));
    char endless[5000] = "";
    memset(endless, '1', sizeof endless - 1);
    assert_false(trop_parse_number(endless, &value));
}

TEST(numbers_are_written_briefly)
{
    assert_string_equal(trop_float_text(0.1F).text, "0.1");
    assert_string_equal(trop_float_text(-200).text, "-200");
    assert_string_equal(trop_float_text(1 / 3.F).text, "0.33333334");
    assert_string_equal(trop_double_text(3e-4).text, "0.0003");
    assert_string_equal(trop_double_text(1e6).text, "1000000");
    assert_string_equal(trop_double_text(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(trop_double_text(-DBL_MAX).text, "-1.7976931348623157e+308");
    assert_string_equal(trop_double_text(-INFINITY).text, "-inf");
    assert_string_equal(trop_double_text(NAN).text, "nan");
    assert_string_equal(trop_float_text(-NAN).text, "nan");
}

TEST(whole_millionths_are_spelt_as_printf_does)
{
    trop_random random = trop_random_stream(1, "text");
    for (int i = 0; i < 5000; i++) {
        double scale = pow(10, i % 7), count = (double)trop_random_below(&random, 1ULL << i % 50);
        double value = (i % 3 ? count : -count) / scale;
        char expected[32];
        snprintf(expected, sizeof expected, "%.15g", value);
        assert_string_equal(trop_double_text(value).text, expected);
    }
}

TEST(written_numbers_read_back_exactly)
{
    trop_random random = trop_random_stream(1, "text");
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = trop_random_bits(&random);
        float single = trop_float_from_bits((uint32_t)bits);
        double wide;
        memcpy(&wide, &bits, sizeof wide);
        assert_true(isnan(single) || strtof(trop_float_text(single).text, NULL) == single);
        assert_true(isnan(wide) || number(trop_double_text(wide).text) == wide);
    }
}

TEST(a_decimal_comma_in_the_locale_changes_nothing)
{
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8")) {
        print_message("the locale de_DE.UTF-8 is not installed\n");
        skip();
    }
    double value;
    assert_near(number("1.5"), 1.5, 0);
    assert_false(trop_parse_number("1,5", &value));
    assert_string_equal(trop_float_text(1.5F).text, "1.5");
    assert_string_equal(trop_double_text(0.1).text, "0.1");
    char ours[8] = "";
    trop_append(ours, sizeof ours, "%.1f", 1.5);
    assert_string_equal(ours, "1.5");
    assert_fails(trop_fail(TROP_FAILED, "%g GiB", 1.5), TROP_FAILED, "1.5 GiB");

    char hosts[8];
    snprintf(hosts, sizeof hosts, "%.1f", 1.5);
    setlocale(LC_NUMERIC, "C");
    assert_string_equal(hosts, "1,5");
}

TEST(appending_stops_at_the_capacity)
{
    char text[8] = "ab";
    trop_append(text, sizeof text, "%d", 12);
    assert_string_equal(text, "ab12");
    trop_append(text, sizeof text, "%s", "overflow");
    trop_append(text, sizeof text, "%s", "more");
    assert_string_equal(text, "ab12ove");
}

TEST(names_match_but_for_case_and_dashes)
{
    assert_true(trop_same_name("Learning-RATE", "learning_rate"));
    assert_true(trop_same_name("", ""));
    assert_false(trop_same_name("tau", "taus"));
    assert_false(trop_same_name("taus", "tau"));
    assert_false(trop_same_name("a_b", "a.b"));
}

static trop_suggestion suggest(const char *given)
{
    const char *const known[] = {"gamma", "learning_starts", "learning_rate", "tau"};
    trop_suggestion suggestion = {.given = given};
    assert_false(trop_suggestion_is_close(&suggestion));
    for (int i = 0; i < TROP_COUNT(known); i++)
        trop_suggestion_offer(&suggestion, known[i]);
    return suggestion;
}

TEST(each_kind_of_slip_is_one_edit)
{
    const char *const slips[] = {"learning_rat", "learning_rates", "Lerning-Rate", "learning_rite",
                                 "learning_rtae"};
    for (int i = 0; i < TROP_COUNT(slips); i++) {
        trop_suggestion suggestion = suggest(slips[i]);
        assert_string_equal(suggestion.nearest, "learning_rate");
        assert_int_equal(suggestion.distance, 1);
        assert_true(trop_suggestion_is_close(&suggestion));
    }
}

TEST(a_stranger_is_not_close)
{
    char endless[5000] = "";
    memset(endless, 'x', sizeof endless - 1);
    const char *const strangers[] = {"momentum", "", endless};
    for (int i = 0; i < TROP_COUNT(strangers); i++) {
        trop_suggestion suggestion = suggest(strangers[i]);
        assert_non_null(suggestion.nearest);
        assert_false(trop_suggestion_is_close(&suggestion));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_people_write_them),
        cmocka_unit_test(what_is_not_one_number_is_refused),
        cmocka_unit_test(numbers_are_written_briefly),
        cmocka_unit_test(whole_millionths_are_spelt_as_printf_does),
        cmocka_unit_test(written_numbers_read_back_exactly),
        cmocka_unit_test(a_decimal_comma_in_the_locale_changes_nothing),
        cmocka_unit_test(appending_stops_at_the_capacity),
        cmocka_unit_test(names_match_but_for_case_and_dashes),
        cmocka_unit_test(each_kind_of_slip_is_one_edit),
        cmocka_unit_test(a_stranger_is_not_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
