#include <math.h>
#include <string.h>

#include "format/csv.h"
#include "format/helpers.h"

static const trop_csv_header header = {"{\"a\": 1}", (const char *const[]){"r", "l,t"}, 2};
#define HEAD "#{\"a\": 1}\nr,\"l,t\"\n"

static trop_status add_row(const char *path, const char *text, double number)
{
    trop_arena arena = {0};
    trop_csv csv;
    trop_status status = trop_csv_open(&csv, &arena, path, &header);
    if (status == TROP_OK) {
        trop_csv_text(&csv, text);
        trop_csv_double(&csv, number);
        assert_ok(trop_csv_end_row(&csv));
    }
    assert_ok(trop_log_file_close(&csv.file));
    trop_arena_free(&arena);
    return status;
}

TEST(cells_stay_what_they_are)
{
    const char *path = scratch_path("cells.csv");
    assert_ok(add_row(path, "=1+1", -0.1));
    assert_ok(add_row(path, "say \"hi\",\nbye", NAN));
    assert_ok(add_row(path, "#1", 1234567890123));
    assert_ok(add_row(path, " @x", 0.1 + 0.2));
    assert_string_equal(contents_of(path).data,
                        HEAD "'=1+1,-0.1\n\"say \"\"hi\"\",\nbye\",\n\"#1\",1234567890123\n"
                             "\"' @x\",0.30000000000000004\n");
}

TEST(a_torn_row_is_dropped_before_adding)
{
    const char *path = scratch_file("torn.csv", HEAD "a,1\nb,2.");
    assert_ok(add_row(path, "c", 3));
    assert_string_equal(contents_of(path).data, HEAD "a,1\nc,3\n");
}

TEST(a_file_with_other_columns_is_left_alone)
{
    const char *path = scratch_file("other.csv", "r,\"l,t\",x\n1,2");
    assert_fails(add_row(path, "c", 3), TROP_BAD_INPUT, "its columns are not r,\"l,t\"");
    assert_string_equal(contents_of(path).data, "r,\"l,t\",x\n1,2");
}

TEST(a_full_disk_leaves_whole_rows)
{
    const char *path = scratch_path("full.csv");
    trop_arena arena = {0};
    trop_csv csv;
    assert_ok(trop_csv_open(&csv, &arena, path, &header));
    limit_file_size(20001);
    trop_status status = TROP_OK;
    for (int row = 0; row < 10000 && status == TROP_OK; row++) {
        trop_csv_float(&csv, 0.1F);
        status = trop_csv_end_row(&csv);
    }
    limit_file_size(RLIM_INFINITY);
    assert_fails(status, TROP_FAILED, "full.csv: File too large");
    assert_fails(trop_log_file_close(&csv.file), TROP_FAILED, "full.csv");
    trop_bytes file = contents_of(path);
    assert_true(file.size > 10000);
    assert_string_equal(file.data + file.size - strlen("\n0.1,\n"), "\n0.1,\n");
    trop_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_stay_what_they_are),
        cmocka_unit_test(a_torn_row_is_dropped_before_adding),
        cmocka_unit_test(a_file_with_other_columns_is_left_alone),
        cmocka_unit_test(a_full_disk_leaves_whole_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
