#include "support/check.h"

#include <string.h>

#include "base/option.h"

#define OPTIONS(X) \
    X(INT, steps, "100", 1, 1e15, "") \
    X(REAL, gamma, "0.99", 0, 1, "") \
    X(BOOL, normalize, "false", 0, 0, "") \
    X(AUTO_REAL, entropy, "auto", -10, 10, "") \
    X(REAL_OR_NONE, clip, "none", 0, 10, "") \
    X(INTS, widths, "64,64", 1, 512, "") \
    X(CHOICE, loss, "huber", "huber|squared|log_cosh", 0, "") \
    X(SCHEDULE, rate, "3e-4", 0, 1, "") \
    X(TEXT, title, "", 0, 0, "")

typedef struct {
    OPTIONS(TROP_OPTION_FIELD)
} options;

#define TROP_OPTIONS_STRUCT options
static const trop_option_group group = TROP_OPTION_GROUP(OPTIONS);

static trop_status parse(const char *name, const char *text, options *out)
{
    for (int i = 0; i < group.count; i++)
        if (strcmp(group.rows[i].name, name) == 0)
            return trop_option_parse(&group.rows[i], text, out);
    return TROP_FAILED;
}

static options parsed(const char *name, const char *text)
{
    options out = {0};
    assert_ok(parse(name, text, &out));
    return out;
}

TEST(numbers_may_reach_their_bounds)
{
    assert_int_equal(parsed("steps", "1").steps, 1);
    assert_int_equal(parsed("steps", "1e15").steps, 1000000000000000);
    assert_int_equal(parsed("steps", "20_000.0").steps, 20000);
    assert_near(parsed("gamma", "0").gamma, 0, 0);
    assert_near(parsed("gamma", "0.99").gamma, 0.99, 0);
}

TEST(truth_has_several_spellings)
{
    const char *const pairs[][2] = {{"false", "True"}, {"NO", "yes"}, {"off", "on"}, {"0", "1"}};
    for (int i = 0; i < TROP_COUNT(pairs); i++) {
        assert_false(parsed("normalize", pairs[i][0]).normalize);
        assert_true(parsed("normalize", pairs[i][1]).normalize);
    }
}

TEST(an_optional_number_is_set_or_not)
{
    assert_false(parsed("entropy", "Auto").entropy.is_set);
    assert_false(parsed("clip", "None").clip.is_set);
    assert_false(parsed("clip", "~").clip.is_set);
    assert_true(parsed("clip", "0").clip.is_set);
    assert_near(parsed("entropy", "-3").entropy.value, -3, 0);
}

TEST(lists_have_several_spellings)
{
    const char *const lists[] = {"400,300", "[400, 300]", "(400,300,)", "400 300", "400;3e2"};
    for (int i = 0; i < TROP_COUNT(lists); i++) {
        trop_ints widths = parsed("widths", lists[i]).widths;
        assert_int_equal(widths.count, 2);
        assert_int_equal(widths.values[0], 400);
        assert_int_equal(widths.values[1], 300);
    }
    assert_int_equal(parsed("widths", "[]").widths.count, 0);
    assert_int_equal(parsed("widths", "none").widths.count, 0);
    assert_int_equal(parsed("widths", "1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7").widths.values[15], 7);
}

TEST(a_choice_is_its_position_and_text_is_itself)
{
    assert_int_equal(parsed("loss", "huber").loss, 0);
    assert_int_equal(parsed("loss", "Log-Cosh").loss, 2);
    assert_string_equal(parsed("title", " 100%s ").title, " 100%s ");
}

static double rate_at(const char *text, double fraction, int64_t updates)
{
    trop_schedule rate = parsed("rate", text).rate;
    return trop_schedule_at(&rate, fraction, updates);
}

TEST(schedules_follow_their_shape)
{
    assert_near(rate_at("0.5", 0.75, 1000), 0.5, 0);
    assert_near(rate_at("lin_0.5", 0, 1000), 0.5, 0);
    assert_near(rate_at("LIN_0.5", 0.75, 0), 0.125, 0);
    assert_near(rate_at("lin_0.5", 1.25, 0), 0, 0);
    assert_near(rate_at("step_0.5_0.1_100", 0.75, 99), 0.5, 0);
    assert_near(rate_at("step_0.5_0.1_100", 0, 100), 0.05, 1e-15);
    assert_near(rate_at("step_0.5_0.1_1_000", 0, 2999), 0.005, 1e-15);
}

TEST(a_refusal_gives_the_range_and_changes_nothing)
{
    const char *const cases[][3] = {
        {"gamma", "1.5", "gamma is 1.5, but must be a number from 0 to 1"},
        {"gamma", "-1e-9", "from 0 to 1"},
        {"gamma", "nan", "from 0 to 1"},
        {"gamma", "0,99", "from 0 to 1"},
        {"gamma", "", "gamma is empty"},
        {"steps", "1.5", "a whole number from 1 to 1e+15"},
        {"steps", "inf", "a whole number"},
        {"normalize", "maybe", "true or false"},
        {"entropy", "none", "auto, or a number from -10 to 10"},
        {"clip", "auto", "none, or a number from 0 to 10"},
        {"widths", "64,0", "whole numbers from 1 to 512"},
        {"widths", "1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8", "up to 16"},
        {"loss", "hub", "huber, squared or log_cosh"},
        {"rate", "lin_2", "lin_X or step_X_FACTOR_UPDATES"},
        {"rate", "step_0.5", "step_X"},
        {"rate", "step_0.5_0.1", "step_X"},
        {"rate", "step_0.5_2_100", "step_X"},
        {"rate", "step_0.5_0.1_0", "step_X"},
    };
    static const options blank;
    static options out;
    for (int i = 0; i < TROP_COUNT(cases); i++) {
        assert_fails(parse(cases[i][0], cases[i][1], &out), TROP_BAD_INPUT, cases[i][2]);
        assert_memory_equal(&out, &blank, sizeof out);
    }
}

TEST(a_value_has_a_longest_length)
{
    char text[TROP_LONGEST_VALUE + 2] = "";
    memset(text, 'x', TROP_LONGEST_VALUE);
    assert_ok(parse("title", text, NULL));
    text[TROP_LONGEST_VALUE] = 'x';
    assert_fails(parse("title", text, NULL), TROP_BAD_INPUT, "the limit is 1024");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_may_reach_their_bounds),
        cmocka_unit_test(truth_has_several_spellings),
        cmocka_unit_test(an_optional_number_is_set_or_not),
        cmocka_unit_test(lists_have_several_spellings),
        cmocka_unit_test(a_choice_is_its_position_and_text_is_itself),
        cmocka_unit_test(schedules_follow_their_shape),
        cmocka_unit_test(a_refusal_gives_the_range_and_changes_nothing),
        cmocka_unit_test(a_value_has_a_longest_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
