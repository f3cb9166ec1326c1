#include "support/check.h"

#include "base/settings.h"

#define LEARNING(X) \
    X(REAL, learning_rate, "0.001", 0, 1, "") \
    X(REAL, gamma, "0.99", 0, 1, "")
#define NAMING(X) X(TEXT, title, "untitled", 0, 0, "")

typedef struct {
    LEARNING(TROP_OPTION_FIELD)
    NAMING(TROP_OPTION_FIELD)
} options;

#define TROP_OPTIONS_STRUCT options
static const trop_option_group learning = TROP_OPTION_GROUP(LEARNING);
static const trop_option_group naming = TROP_OPTION_GROUP(NAMING);

static trop_arena arena;

static trop_settings settings_of(const trop_option_group *first, const trop_option_group *second)
{
    const trop_option_group *const groups[] = {first, second, NULL};
    static const char *const defaults[] = {"gamma", "0.9", NULL};
    trop_settings settings;
    assert_ok(trop_settings_init(&settings, &arena, "sac", groups, defaults));
    return settings;
}

static options values_of(const trop_settings *settings)
{
    options values = {0};
    trop_settings_read(settings, &learning, &values);
    trop_settings_read(settings, &naming, &values);
    return values;
}

TEST(the_owners_defaults_go_over_the_groups)
{
    trop_settings settings = settings_of(&learning, &naming);
    assert_int_equal(settings.count, 3);
    assert_near(values_of(&settings).learning_rate, 0.001, 0);
    assert_near(values_of(&settings).gamma, 0.9, 0);
}

TEST(the_last_value_set_is_kept_as_a_copy)
{
    trop_settings settings = settings_of(&learning, &naming);
    char title[] = "first";
    assert_ok(trop_settings_set(&settings, "learning_rate", "0.5"));
    assert_ok(trop_settings_set(&settings, "Learning-Rate", "25e-2"));
    assert_ok(trop_settings_set(&settings, "title", title));
    title[0] = 'x';
    assert_near(values_of(&settings).learning_rate, 0.25, 0);
    assert_string_equal(values_of(&settings).title, "first");
    assert_string_equal(trop_settings_find(&settings, "learning_rate")->text, "25e-2");
}

TEST(a_bad_value_names_the_present_one_and_changes_nothing)
{
    trop_settings settings = settings_of(&learning, NULL);
    assert_ok(trop_settings_set(&settings, "gamma", "0.5"));
    assert_fails(trop_settings_set(&settings, "gamma", "1.5"), TROP_BAD_INPUT,
                 "gamma is 1.5, but must be a number from 0 to 1; leave it out to get 0.5");
    assert_near(values_of(&settings).gamma, 0.5, 0);
}

TEST(an_unknown_name_gets_the_nearest)
{
    trop_settings settings = settings_of(&learning, &naming), empty = settings_of(NULL, NULL);
    assert_fails(trop_settings_set(&settings, "learning_rat", "1"), TROP_BAD_INPUT,
                 "sac has no option \"learning_rat\"; did you mean \"learning_rate\"?");
    assert_fails(trop_settings_set(&settings, "lambda", "1"), TROP_BAD_INPUT,
                 "the nearest name is \"gamma\"");
    assert_fails(trop_settings_set(&empty, "gamma", "1"), TROP_BAD_INPUT, "nor any other");
}

TEST(options_that_the_owner_lacks_read_as_their_defaults)
{
    trop_settings settings = settings_of(&learning, NULL);
    assert_null(trop_settings_find(&settings, "title"));
    assert_string_equal(values_of(&settings).title, "untitled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_owners_defaults_go_over_the_groups),
        cmocka_unit_test(the_last_value_set_is_kept_as_a_copy),
        cmocka_unit_test(a_bad_value_names_the_present_one_and_changes_nothing),
        cmocka_unit_test(an_unknown_name_gets_the_nearest),
        cmocka_unit_test(options_that_the_owner_lacks_read_as_their_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
