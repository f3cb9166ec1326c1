#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/helpers.h"

static trop_status write_text(FILE *out, const void *text)
{
    fputs(text, out);
    return TROP_OK;
}

static trop_status give_up(FILE *out, const void *text)
{
    fputs(text, out);
    return trop_fail(TROP_FAILED, "gave up");
}

static trop_status write_again_meanwhile(FILE *out, const void *path)
{
    fputs("first", out);
    fflush(out);
    assert_fails(trop_write_atomically(path, write_text, "second"), TROP_FAILED, "busy");
    return TROP_OK;
}

TEST(reads_up_to_the_limit)
{
    static char text[200001];
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = (char)('a' + i % 23);
    const char *path = scratch_file("long", text);
    trop_arena arena = {0};
    trop_bytes bytes;
    assert_ok(trop_read_file(&arena, path, strlen(text), &bytes));
    assert_string_equal(bytes.data, text);
    assert_fails(trop_read_file(&arena, path, strlen(text) - 1, &bytes), TROP_BAD_INPUT, "limit");
    assert_fails(trop_read_file(&arena, scratch_path("absent"), 9, &bytes), TROP_BAD_INPUT,
                 "absent: No such file");
    assert_fails(trop_read_file(&arena, scratch_path(""), 9, &bytes), TROP_BAD_INPUT, "directory");
    trop_arena_free(&arena);
}

TEST(makes_nested_folders)
{
    assert_ok(trop_make_folders(scratch_path("a/b é//c/")));
    assert_ok(trop_make_folders(scratch_path("a/b é/c")));
    assert_true(trop_path_exists(scratch_path("a/b é/c/.")));
    scratch_file("plain", "");
    assert_fails(trop_make_folders(scratch_path("plain/c")), TROP_FAILED, "plain: Not a directory");
}

TEST(a_failed_write_keeps_the_old_file)
{
    const char *path = scratch_file("kept", "old");
    assert_fails(trop_write_atomically(path, give_up, "new"), TROP_FAILED, "gave up");
    limit_file_size(4);
    trop_status status = trop_write_atomically(path, write_text, "too long for the disk");
    limit_file_size(RLIM_INFINITY);
    assert_fails(status, TROP_FAILED, "kept: File too large");
    assert_string_equal(contents_of(path).data, "old");
    assert_false(trop_path_exists(scratch_path("kept.partial")));
}

TEST(a_write_clears_what_a_crash_left)
{
    const char *left = scratch_file("crashed.partial", "half of something");
    assert_ok(trop_write_atomically(scratch_path("crashed"), write_text, "new"));
    assert_string_equal(contents_of(scratch_path("crashed")).data, "new");
    assert_false(trop_path_exists(left));
}

TEST(a_second_writer_is_refused)
{
    const char *path = scratch_path("shared");
    assert_ok(trop_write_atomically(path, write_again_meanwhile, path));
    assert_string_equal(contents_of(path).data, "first");
}

TEST(links_are_followed_and_pipes_kept)
{
    const char *target = scratch_file("target", "old");
    assert_int_equal(symlink(target, scratch_path("link")), 0);
    assert_ok(trop_write_atomically(scratch_path("link"), write_text, "new"));
    assert_string_equal(contents_of(target).data, "new");

    assert_int_equal(mkfifo(scratch_path("pipe"), 0600), 0);
    assert_fails(trop_write_atomically(scratch_path("pipe"), write_text, ""), TROP_FAILED,
                 "not a regular file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_up_to_the_limit),
        cmocka_unit_test(makes_nested_folders),
        cmocka_unit_test(a_failed_write_keeps_the_old_file),
        cmocka_unit_test(a_write_clears_what_a_crash_left),
        cmocka_unit_test(a_second_writer_is_refused),
        cmocka_unit_test(links_are_followed_and_pipes_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
