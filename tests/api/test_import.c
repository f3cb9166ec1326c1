#include <math.h>

#include "format/file.h"
#include "support/check.h"
#include "tropism/tropism.h"

static const double weight[] = {0.5, -0.25}, bias[] = {0.1}, spoiled[] = {NAN};

/* A linear TD3 policy, from two numbers to one action between 10 and 20. */
static trop_status bring_in(const trop_named_array *arrays, size_t count, const char *folder)
{
    trop_options *options;
    assert_ok(trop_options_create("td3", &options));
    assert_ok(trop_options_parse(options, "{\"policy_kwargs\": {\"net_arch\": []}}"));
    const trop_space seen = {.size = 2};
    const trop_space action = {.size = 1, .low = (float[]){10}, .high = (float[]){20}};
    const trop_foreign_policy foreign = {options, "", &seen, 1, action, arrays, count};
    trop_status status = trop_import_policy(&foreign, folder, false);
    trop_options_free(options);
    return status;
}

TEST(it_acts_by_its_arrays_and_lends_its_shape)
{
    const char *folder = scratch_path("run");
    const trop_named_array arrays[] = {{"policy.output.bias", 1, bias},
                                       {"policy.output.weight", 2, weight}};
    assert_ok(bring_in(arrays, 2, folder));
    assert_fails(bring_in(arrays, 2, folder), TROP_BAD_INPUT, "already holds a run");

    trop_policy *policy;
    float action;
    assert_ok(trop_policy_load(folder, &policy));
    assert_ok(trop_policy_act(policy, (float[]){2, 1}, 1, &action));
    assert_near(action, 15 + 5 * tanh(0.85), 1e-5);
    trop_policy_free(policy);

    trop_options *options;
    assert_ok(trop_options_create("ddpg", &options));
    assert_ok(trop_options_fit_policy(options, folder));
    assert_string_equal(trop_options_get(options, "net_arch"), "[]");
    trop_options_free(options);
}

TEST(wrong_arrays_write_nothing)
{
    const char *folder = scratch_path("refused");
    trop_named_array arrays[] = {
        {"policy.output.bias", 1, bias}, {"policy.output.weight", 2, weight}, {"more", 1, bias}};
    assert_fails(bring_in(arrays, 1, folder), TROP_BAD_INPUT, "policy.output.weight");
    assert_fails(bring_in(arrays, 3, folder), TROP_BAD_INPUT, "has only 2");
    arrays[0].values = spoiled;
    assert_fails(bring_in(arrays, 2, folder), TROP_BAD_INPUT, "not finite");
    arrays[1].count = 1;
    assert_fails(bring_in(arrays, 2, folder), TROP_BAD_INPUT, "need 2");
    assert_false(trop_path_exists(folder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_acts_by_its_arrays_and_lends_its_shape),
        cmocka_unit_test(wrong_arrays_write_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
