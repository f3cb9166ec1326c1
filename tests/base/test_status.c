#include "support/check.h"

#include <pthread.h>
#include <string.h>

static trop_status count_after(trop_status status, int *count)
{
    TROP_TRY(status);
    ++*count;
    return TROP_OK;
}

TEST(a_failure_is_passed_on_at_once)
{
    int count = 0;
    assert_fails(count_after(trop_fail(TROP_BAD_INPUT, "row %d", 3), &count), TROP_BAD_INPUT,
                 "row 3");
    assert_ok(count_after(TROP_OK, &count));
    assert_int_equal(count, 1);
}

TEST(a_message_may_quote_the_last_one)
{
    trop_set_error("100%s wrong");
    trop_format_error("a.csv: %s!", trop_last_error());
    assert_string_equal(trop_last_error(), "a.csv: 100%s wrong!");
}

TEST(a_long_message_is_cut_short)
{
    trop_format_error("%-100000s", "cause");
    assert_memory_equal(trop_last_error(), "cause", 5);
    assert_in_range(strlen(trop_last_error()), 1000, 99999);
}

static void *fail_elsewhere(void *unused)
{
    trop_set_error("theirs");
    return unused;
}

TEST(each_thread_has_its_own_message)
{
    pthread_t thread;
    trop_set_error("ours");
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_string_equal(trop_last_error(), "ours");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_is_passed_on_at_once),
        cmocka_unit_test(a_message_may_quote_the_last_one),
        cmocka_unit_test(a_long_message_is_cut_short),
        cmocka_unit_test(each_thread_has_its_own_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
