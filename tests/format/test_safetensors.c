#include <string.h>

#include "format/helpers.h"
#include "format/safetensors.h"

static const trop_array arrays[] = {{"bytes", TROP_U8, 1, {3}, (const uint8_t[]){1, 2, 3}},
                                    {"weight", TROP_F32, 2, {1, 3}, (const float[]){0.5F, -1, 2}},
                                    {"empty", TROP_I32, 2, {0, 4}, NULL},
                                    {"step", TROP_I64, 0, {0}, (const int64_t[]){-7}}};
static const trop_metadata metadata[] = {{"version", "1"}, {"task", "\"é\"\n"}};

static const char *write_example(void)
{
    const char *path = scratch_path("example");
    assert_ok(trop_safetensors_write(path, &(trop_safetensors){arrays, 4, metadata, 2}));
    return path;
}

static trop_status try_bytes(const char *bytes, size_t size, bool *has_checksum)
{
    trop_safetensors_file file;
    trop_status status = trop_safetensors_open(&file, scratch_bytes("tried", bytes, size));
    *has_checksum = file.has_checksum;
    trop_safetensors_close(&file);
    return status;
}

/* A file with this header, and `size` zero bytes of data. */
static trop_status try_header(const char *json, size_t size)
{
    char bytes[512] = {(char)strlen(json)};
    snprintf(bytes + 8, sizeof bytes - 8, "%s", json);
    return try_bytes(bytes, 8 + strlen(json) + size, &(bool){0});
}

TEST(reads_back_aligned_arrays_and_metadata)
{
    trop_safetensors_file file;
    assert_ok(trop_safetensors_open(&file, write_example()));
    assert_true(file.has_checksum);
    assert_int_equal(file.contents.array_count, 4);
    assert_int_equal(file.contents.metadata_count, 2);
    assert_string_equal(trop_safetensors_metadata(&file.contents, "task"), metadata[1].value);
    assert_null(trop_safetensors_find(&file.contents, "absent"));
    for (int i = 0; i < TROP_COUNT(arrays); i++) {
        const trop_array *read = trop_safetensors_find(&file.contents, arrays[i].name);
        assert_int_equal(read->dtype, arrays[i].dtype);
        assert_int_equal(read->rank, arrays[i].rank);
        assert_memory_equal(read->shape, arrays[i].shape, sizeof read->shape);
        assert_memory_equal(read->data, arrays[i].data, trop_array_bytes(read));
        assert_int_equal((uintptr_t)read->data % trop_dtype_bytes(read->dtype), 0);
    }
    trop_safetensors_close(&file);
}

TEST(order_does_not_change_the_bytes)
{
    const trop_array reversed[] = {arrays[3], arrays[2], arrays[1], arrays[0]};
    const trop_metadata swapped[] = {metadata[1], metadata[0]};
    const char *path = scratch_path("reversed");
    assert_ok(trop_safetensors_write(path, &(trop_safetensors){reversed, 4, swapped, 2}));
    trop_bytes mapped, example = contents_of(write_example());
    assert_ok(trop_map_file(path, &mapped));
    assert_int_equal(mapped.size, example.size);
    assert_memory_equal(mapped.data, example.data, example.size);
    trop_unmap_file(mapped);
}

TEST(every_truncation_is_named)
{
    trop_bytes example = contents_of(write_example());
    for (size_t size = 0; size < example.size; size++)
        assert_fails(try_bytes(example.data, size, &(bool){0}), TROP_BAD_INPUT, "truncated");
}

TEST(no_flipped_bit_passes_as_checked)
{
    trop_bytes example = contents_of(write_example());
    char *bytes = (char *)example.data;
    for (size_t i = 0; i < example.size; i++) {
        bool has_checksum;
        bytes[i] ^= 1;
        trop_status status = try_bytes(bytes, example.size, &has_checksum);
        assert_true(status == TROP_BAD_INPUT || !has_checksum);
        if (i + 1 == example.size)
            assert_fails(status, TROP_BAD_INPUT, "checksum");
        bytes[i] ^= 1;
    }
}

#define ENTRY(name, dtype, shape, offsets) \
    "\"" name "\":{\"dtype\":\"" dtype "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"

TEST(foreign_headers_are_validated)
{
    assert_ok(try_header("{" ENTRY("b", "F32", "", "1,5") "," ENTRY("a", "U8", "1", "0,1") "}", 5));
    static const char *const cases[][2] = {
        {"{" ENTRY("a", "F16", "2", "0,4") "}", "type F16"},
        {"{" ENTRY("a", "F32", "2", "0,4") "}", "do not fit"},
        {"{" ENTRY("a", "F32", "-1,-1", "0,4") "}", "impossible shape"},
        {"{" ENTRY("a", "F32", "4294967296,4294967296", "0,0") "}", "impossible shape"},
        {"{" ENTRY("a", "F32", "1,1,1,1,1,1,1,1,1", "0,4") "}", "9 axes"},
        {"{" ENTRY("a", "U8", "3", "1,4") "}", "gap"},
        {"{" ENTRY("a", "U8", "4", "0,4") "," ENTRY("b", "U8", "1", "3,4") "}", "overlap"},
        {"{" ENTRY("a", "U8", "2", "0,2") "," ENTRY("a", "U8", "2", "2,4") "}", "duplicate"},
        {"{" ENTRY("a", "U8", "3", "0,3") "}", "stray"},
        {"{\"a\":1}", "lacks"},
        {"{\"__metadata__\":{\"k\":1}}", "not text"},
        {"x,y\n1,2", "not a safetensors file"}};
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_fails(try_header(cases[i][0], 4), TROP_BAD_INPUT, cases[i][1]);
}

TEST(a_repeated_name_is_not_written)
{
    const trop_array twins[] = {arrays[0], arrays[0]};
    const char *path = scratch_path("twins");
    assert_fails(trop_safetensors_write(path, &(trop_safetensors){twins, 2, NULL, 0}),
                 TROP_BAD_INPUT, "\"bytes\" is already taken");
    assert_false(trop_path_exists(path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_back_aligned_arrays_and_metadata),
        cmocka_unit_test(order_does_not_change_the_bytes),
        cmocka_unit_test(every_truncation_is_named),
        cmocka_unit_test(no_flipped_bit_passes_as_checked),
        cmocka_unit_test(foreign_headers_are_validated),
        cmocka_unit_test(a_repeated_name_is_not_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
