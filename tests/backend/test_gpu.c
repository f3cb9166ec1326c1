/* All of the CUDA back end but the calls to CUDA, run on the CPU. */
#include "backend/check.h"
#include "backend/check_pass.h"
#include "backend/cuda/gpu.h"
#include "backend/host_driver.h"
#include "support/check.h"

enum { LARGE = 5000, FLOATS = 4 * LARGE };
static host_driver *host;
static trop_device *device;
static float *memory;

static int open_device(void **state)
{
    (void)state;
    host = host_driver_open();
    assert_ok(trop_gpu_open("emulated", &host->driver, &device));
    memory = device->allocate(device, FLOATS * sizeof(float));
    *host = (host_driver){.driver = host->driver, .most_bytes = host->most_bytes};
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    device->release(device, memory);
    trop_device_close(device);
    return 0;
}

static float value_at(int i)
{
    float value;
    assert_ok(trop_download(device, &value, memory + i, sizeof value));
    return value;
}

static void add(int to, int from, int count)
{
    TROP_MAP(device, copy, 1, count, .to = memory + to, .from = memory + from, .add = 1);
}

TEST(every_method_agrees_with_the_reference)
{
    assert_ok(trop_device_check(device, TROP_CHECK_FULL));
    assert_true(host->tasks[TROP_BY_PLACES] && host->tasks[TROP_BY_TILES] &&
                host->tasks[TROP_BY_LANES] && host->tasks[TROP_BY_FINISH]);
    assert_true(host->products && host->replays);
}

TEST(random_passes_keep_the_order_of_their_ops)
{
    trop_random random = trop_random_stream(1, "passes");
    for (int pass = 0; pass < 20; pass++)
        assert_ok(trop_check_pass(device, &random));
}

TEST(small_ops_in_a_chain_and_large_ones_side_by_side_share_a_launch)
{
    device->begin(device);
    TROP_MAP(device, fill, 1, 1, .to = memory, .value = 3);
    for (int i = 0; i < 10; i++)
        add(i + 1, i, 1);
    TROP_MAP(device, fill, 1, LARGE, .to = memory + LARGE, .value = 1);
    TROP_MAP(device, fill, 1, LARGE, .to = memory + 2 * LARGE, .value = 2);
    add(LARGE, 2 * LARGE, LARGE);
    device->end(device);
    assert_true(value_at(10) == 3 && value_at(LARGE) == 3);
    assert_int_equal(host->stages, 2);
}

TEST(a_pass_longer_than_a_stage_or_a_graph_keeps_its_order)
{
    for (int repeat = 1; repeat <= 3; repeat++) {
        device->begin(device);
        TROP_MAP(device, fill, 1, 1201, .to = memory, .value = 1);
        for (int i = 0; i < 1200; i++)
            add(i + 1, i, 1);
        device->end(device);
        assert_near(value_at(1200), 1201, 0);
    }
}

static void fill_in_a_pass(float value, unsigned char padding)
{
    trop_fill_args args;
    memset(&args, padding, sizeof args);
    args.to = memory;
    args.value = value;
    device->begin(device);
    device->map(device, TROP_OP_fill, &args, 1, 1);
    device->end(device);
    assert_near(value_at(0), value, 0);
}

TEST(each_variant_of_a_pass_becomes_one_graph)
{
    for (int i = 0; i < 12; i++)
        fill_in_a_pass((float)(i % 3), __has_builtin(__builtin_clear_padding) ? i : 0);
    assert_int_equal(host->graphs, 3);
    assert_int_equal(host->replays, 9);
}

TEST(passes_that_never_repeat_do_not_push_out_one_that_does)
{
    for (int i = 0; i < 200; i++) {
        fill_in_a_pass(-1, 0);
        fill_in_a_pass((float)i, 0);
    }
    assert_int_equal(host->graphs, 1);
}

TEST(an_upload_never_overtakes_ops_from_before_its_pass)
{
    TROP_MAP(device, fill, 1, 2, .to = memory, .value = 1);
    device->upload(device, memory, &(float){2}, sizeof(float));
    add(1, 0, 1);
    device->begin(device);
    device->upload(device, memory, &(float){7}, sizeof(float));
    add(1, 0, 1);
    assert_near(value_at(1), 10, 0);
    device->end(device);
}

TEST(a_lack_of_memory_is_reported_and_the_device_goes_on)
{
    host->most_bytes = 100;
    assert_null(trop_device_allocate(device, 101));
    assert_string_equal(trop_last_error(), "emulated: too little memory");
    fill_in_a_pass(1, 0);
}

static void skip_product(trop_driver *driver, const trop_gemm *gemm)
{
    (void)driver, (void)gemm;
}

static void skip_replay(trop_driver *driver, trop_graph *graph)
{
    (void)driver, (void)graph;
}

TEST(a_gpu_that_disagrees_is_refused)
{
    host = host_driver_open();
    host->driver.multiply = skip_product;
    assert_fails(trop_gpu_open("emulated", &host->driver, &device), TROP_FAILED,
                 "emulated failed its check against the reference kernels, at matmul");
    assert_null(device);
    host = host_driver_open();
    host->driver.replay = skip_replay;
    assert_fails(trop_gpu_open("emulated", &host->driver, &device), TROP_FAILED,
                 "failed its check");
}

#define ON_DEVICE(test) cmocka_unit_test_setup_teardown(test, open_device, close_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(every_method_agrees_with_the_reference),
        ON_DEVICE(random_passes_keep_the_order_of_their_ops),
        ON_DEVICE(small_ops_in_a_chain_and_large_ones_side_by_side_share_a_launch),
        ON_DEVICE(a_pass_longer_than_a_stage_or_a_graph_keeps_its_order),
        ON_DEVICE(each_variant_of_a_pass_becomes_one_graph),
        ON_DEVICE(passes_that_never_repeat_do_not_push_out_one_that_does),
        ON_DEVICE(an_upload_never_overtakes_ops_from_before_its_pass),
        ON_DEVICE(a_lack_of_memory_is_reported_and_the_device_goes_on),
        cmocka_unit_test(a_gpu_that_disagrees_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
