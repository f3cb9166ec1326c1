#include <float.h>
#include <math.h>
#include <string.h>

#include "env/helpers.h"

#define SPACE(...) (&(trop_space){__VA_ARGS__})

static trop_arena arena;
static const trop_space torque = {NULL, TROP_CONTINUOUS, 1, FLOATS(-2), FLOATS(2)};
static const trop_space parts[] = {
    {"\"joints\"", TROP_CONTINUOUS, 3, FLOATS(-INFINITY, 0.1F, -FLT_MAX),
     FLOATS(1e-30F, INFINITY, FLT_MAX)},
    {"gear", TROP_DISCRETE, 1, FLOATS(-1), FLOATS(4)},
    {NULL, TROP_CONTINUOUS, 20000, NULL, NULL},
};

static trop_spaces make(const trop_space *observation, int count, const trop_space *action)
{
    trop_spaces spaces;
    assert_ok(trop_spaces_init(&spaces, &arena, observation, count, action));
    return spaces;
}

static trop_status try_action(const trop_space *action)
{
    return trop_spaces_init(&(trop_spaces){0}, &arena, &torque, 1, action);
}

TEST(absent_bounds_are_infinite)
{
    trop_spaces spaces = make(parts, 3, &torque);
    assert_int_equal(spaces.observation_size, 20004);
    assert_true(spaces.parts[2].low[19999] == -INFINITY && spaces.parts[2].high[0] == INFINITY);
    assert_string_equal(spaces.parts[2].name, "");
    assert_int_equal(trop_space_choices(&spaces.parts[1], 0), 6);
}

TEST(impossible_spaces_are_refused)
{
    assert_fails(try_action(SPACE(.size = 0)), TROP_BAD_INPUT, "the action has 0 entries");
    assert_fails(try_action(SPACE(.size = 65537)), TROP_BAD_INPUT, "from 1 to 65536");
    assert_fails(try_action(SPACE(.kind = 7, .size = 1)), TROP_BAD_INPUT, "of kind 7");
    assert_fails(try_action(SPACE(.size = 2, .low = FLOATS(0, 3), .high = FLOATS(1, 2))),
                 TROP_BAD_INPUT, "entry 1 of the action is from 3 to 2");
    assert_fails(try_action(SPACE(.size = 1, .low = FLOATS(NAN))), TROP_BAD_INPUT, "from nan");
    assert_fails(try_action(SPACE(.kind = TROP_DISCRETE, .size = 1)), TROP_BAD_INPUT, "whole");
    assert_fails(try_action(SPACE(NULL, TROP_DISCRETE, 1, FLOATS(0), FLOATS(1.5F))), TROP_BAD_INPUT,
                 "whole");
    assert_fails(trop_spaces_init(&(trop_spaces){0}, &arena, parts, 0, &torque), TROP_BAD_INPUT,
                 "has 0 parts");
}

TEST(text_keeps_every_bit)
{
    trop_spaces saved = make(parts, 3, &torque), read;
    const char *text = trop_spaces_to_text(&saved, &arena);
    assert_in_range(strlen(text), 1, 500);
    assert_ok(trop_spaces_from_text(&read, &arena, text, 0));
    assert_ok(trop_spaces_match(&saved, &read, "its copy"));
    for (int p = 0; p < 3; p++) {
        assert_memory_equal(read.parts[p].low, saved.parts[p].low, parts[p].size * sizeof(float));
        assert_memory_equal(read.parts[p].high, saved.parts[p].high, parts[p].size * sizeof(float));
    }
}

#define WITH_PART(fields) \
    "{\"version\":1,\"observation\":[{\"name\":\"\",\"discrete\":false," fields "}]}"

TEST(damaged_text_is_refused)
{
    static const char *const cases[][2] = {
        {"{\"version\":1,", "cannot be read"},
        {"{\"version\":3}", "version is 3"},
        {WITH_PART("\"size\":1,\"low\":0"), "high"},
        {WITH_PART("\"size\":2,\"low\":[0],\"high\":1"), "2 entries have 1 bounds"},
        {WITH_PART("\"size\":1,\"low\":\"x\",\"high\":1"), "neither a number nor null"},
        {WITH_PART("\"size\":4294967297,\"low\":0,\"high\":1"), "a size is 4294967297"},
        {WITH_PART("\"size\":1,\"low\":0,\"high\":1"), "cannot be read"},
    };
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_fails(trop_spaces_from_text(&(trop_spaces){0}, &arena, cases[i][0], 0),
                     TROP_BAD_INPUT, cases[i][1]);
}

static trop_status match(trop_spaces policy, trop_spaces env)
{
    return trop_spaces_match(&policy, &env, "Other-v0");
}

TEST(a_mismatch_names_both_sides)
{
    trop_spaces policy = make(SPACE(.size = 3), 1, &torque);
    assert_ok(match(policy, make(parts, 1, &torque)));
    assert_fails(match(policy, make(SPACE(.size = 4), 1, &torque)), TROP_BAD_INPUT,
                 "the observation is 3 numbers for the policy, but 4 numbers in Other-v0");
    assert_fails(match(policy, make(parts, 1, &parts[1])), TROP_BAD_INPUT,
                 "the action is 1 number for the policy, but one of 6 choices");
    assert_fails(match(policy, make(parts, 1, SPACE(.size = 1, .low = FLOATS(-2)))), TROP_BAD_INPUT,
                 "from -2 to 2 for the policy, but from -2 to inf");
    assert_fails(match(policy, make(parts, 2, &torque)), TROP_BAD_INPUT, "but 4 in 2");
    assert_fails(match(make(parts + 1, 2, &torque), make(parts, 2, &torque)), TROP_BAD_INPUT,
                 "part 0 is \"gear\" for the policy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absent_bounds_are_infinite),
        cmocka_unit_test(impossible_spaces_are_refused),
        cmocka_unit_test(text_keeps_every_bit),
        cmocka_unit_test(damaged_text_is_refused),
        cmocka_unit_test(a_mismatch_names_both_sides),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    trop_arena_free(&arena);
    return failures;
}
