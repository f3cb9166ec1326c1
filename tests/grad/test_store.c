#include "support/bench.h"
#include "support/opaque_device.h"

static void save(bench *b, trop_safetensors_file *file)
{
    const char *path = scratch_path("store.safetensors");
    assert_ok(trop_store_save((trop_store *[]){&b->store, NULL}, path, NULL, 0));
    assert_ok(trop_safetensors_open(file, path));
}

TEST(a_store_goes_from_a_device_to_a_file_and_to_another_device)
{
    bench from, to;
    bench_open(&from, opaque_device_open(), SHAPES({1, 1, 2}));
    bench_open(&to, NULL, SHAPES({1, 1, 2}));
    int64_t counts[] = {7, 0};
    TROP_KEEP(&from.store, "count", &counts[0], 1);
    TROP_KEEP(&to.store, "count", &counts[1], 1);
    trop_weight_set(from.in[0], (float[]){3, 4});

    trop_safetensors_file file;
    save(&from, &file);
    assert_ok(trop_store_load(&to.store, &file.contents));
    assert_near(to.in[0]->value[1], 4, 0);
    assert_int_equal(counts[1], 7);

    trop_weight_set(from.in[0], (float[]){5, 6});
    assert_ok(trop_store_copy(&to.store, &from.store));
    assert_near(to.in[0]->value[1], 6, 0);
    trop_safetensors_close(&file);
    bench_close(&from);
    bench_close(&to);
}

TEST(a_file_that_does_not_fit_changes_nothing)
{
    bench saved, wider, longer;
    bench_open(&saved, NULL, SHAPES({1, 1, 1}, {1, 2, 3}));
    bench_open(&wider, NULL, SHAPES({1, 1, 1}, {1, 3, 2}));
    bench_open(&longer, NULL, SHAPES({1, 1, 1}, {1, 2, 3}, {1, 1, 1}));
    *wider.in[0]->value = *longer.in[0]->value = 9;
    trop_safetensors_file file;
    save(&saved, &file);
    assert_fails(trop_store_load(&wider.store, &file.contents), TROP_BAD_INPUT,
                 "is 1 x 2 x 3, not 1 x 3 x 2");
    assert_fails(trop_store_load(&longer.store, &file.contents), TROP_BAD_INPUT, "\"bench.2\"");
    assert_near(*wider.in[0]->value, 9, 0);
    assert_near(*longer.in[0]->value, 9, 0);
    trop_safetensors_close(&file);
    bench_close(&saved);
    bench_close(&wider);
    bench_close(&longer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_goes_from_a_device_to_a_file_and_to_another_device),
        cmocka_unit_test(a_file_that_does_not_fit_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
