#include <string.h>

#include "format/events.h"
#include "format/helpers.h"

TEST(a_record_has_the_bytes_that_tensorboard_writes)
{
    static const char record[] =
        "\x17\0\0\0\0\0\0\0\xe7\xce\xf8\x1e\x09\0\0\0\0\0\0\xf0\x3f\x10\x02"
        "\x2a\x0a\x0a\x08\x0a\x01\x61\x15\0\0\x40\x40\x29\xa9\xbe\xfa";
    trop_arena arena = {0};
    trop_events events;
    assert_ok(trop_events_open(&events, &arena, scratch_path("."), 5));
    assert_ok(trop_events_add(&events, 1, 2, "a", 3));
    assert_ok(trop_log_file_close(&events.file));
    trop_bytes file = contents_of(scratch_path("events.out.tfevents.0000000005.tropism"));
    assert_non_null(memmem(file.data, file.size, "brain.Event:2", 13));
    assert_memory_equal(file.data + file.size - (sizeof record - 1), record, sizeof record - 1);

    assert_ok(trop_events_open(&events, &arena, scratch_path("."), 5));
    assert_non_null(strstr(events.file.path, "0000000006"));
    assert_ok(trop_log_file_close(&events.file));
    trop_arena_free(&arena);
}

TEST(tags_have_a_limit)
{
    char tag[TROP_LONGEST_TAG + 2] = "";
    memset(tag, 'x', TROP_LONGEST_TAG + 1);
    trop_arena arena = {0};
    trop_events events;
    assert_ok(trop_events_open(&events, &arena, scratch_path("."), 100));
    assert_ok(trop_events_add(&events, 1, -1, tag + 1, 0));
    assert_fails(trop_events_add(&events, 1, 0, tag, 0), TROP_BAD_INPUT, "longer than 255");
    assert_ok(trop_log_file_close(&events.file));
    trop_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_has_the_bytes_that_tensorboard_writes),
        cmocka_unit_test(tags_have_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
