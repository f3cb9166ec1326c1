#include "support/check.h"

#include <stdalign.h>
#include <string.h>

#include "base/arena.h"

TEST(pieces_are_zeroed_aligned_and_apart)
{
    trop_arena arena = {0};
    unsigned char *pieces[40];
    for (int n = 0; n < TROP_COUNT(pieces); n++) {
        pieces[n] = TROP_NEW(&arena, unsigned char, n);
        assert_non_null(pieces[n]);
        assert_int_equal((uintptr_t)pieces[n] % alignof(max_align_t), 0);
        for (int i = 0; i < n; i++)
            assert_int_equal(pieces[n][i], 0);
        memset(pieces[n], n, n);
    }
    for (int n = 0; n < TROP_COUNT(pieces); n++)
        for (int i = 0; i < n; i++)
            assert_int_equal(pieces[n][i], n);
    assert_ok(arena.status);
    trop_arena_free(&arena);
}

TEST(a_size_that_overflows_fails_and_the_failure_stays)
{
    trop_arena arena = {0};
    assert_null(trop_arena_take(&arena, SIZE_MAX / 8 + 2, 8));
    assert_null(TROP_NEW(&arena, char, -1));
    assert_non_null(TROP_NEW(&arena, char, 1));
    assert_fails(arena.status, TROP_FAILED, "out of memory");
    trop_arena_free(&arena);
    assert_ok(arena.status);
    assert_null(arena.blocks);
}

TEST(printed_text_may_be_of_any_length)
{
    trop_arena arena = {0};
    assert_string_equal(trop_arena_print(&arena, "%s/%d", "run", 7), "run/7");
    assert_string_equal(trop_arena_print(&arena, "%s", ""), "");
    assert_int_equal(strlen(trop_arena_print(&arena, "%*d", 100000, 1)), 100000);
    trop_arena_free(&arena);
}

/* The sanitizers judge this one: a write after the free, or a leak, fails it. */
TEST(an_arena_may_live_in_its_own_memory)
{
    trop_arena first = {0};
    trop_arena *arena = TROP_NEW(&first, trop_arena, 1);
    *arena = first;
    assert_non_null(TROP_NEW(arena, int, 10));
    trop_arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_size_that_overflows_fails_and_the_failure_stays),
        cmocka_unit_test(printed_text_may_be_of_any_length),
        cmocka_unit_test(an_arena_may_live_in_its_own_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
