/* Loading the module, and the module itself where there is one, and a GPU to run it. */
#include <stdlib.h>
#include <string.h>

#include "backend/check.h"
#include "backend/cuda/module.h"
#include "support/check.h"

static trop_device *device;

TEST(without_the_module_the_message_says_how_to_build_it)
{
    assert_false(trop_cuda_is_installed());
    assert_fails(trop_device_open("cuda", &device), TROP_BAD_INPUT, "has no CUDA module");
    assert_fails(trop_device_open("CUDA:12", &device), TROP_BAD_INPUT,
                 "/tests/libtropism-cuda.so); install the CUDA toolkit");
    assert_null(device);
}

TEST(a_malformed_number_names_no_device)
{
    const char *names[] = {"cuda:", "cuda:-1", "cuda:1.5", "cuda:x", "cuda:99999999999", "cuda0"};
    for (int i = 0; i < TROP_COUNT(names); i++)
        assert_fails(trop_device_open(names[i], &device), TROP_BAD_INPUT, "there is no device");
}

TEST(a_damaged_or_foreign_module_is_refused)
{
    assert_fails(trop_cuda_open_from(scratch_file("damaged.so", "text"), 0, &device),
                 TROP_BAD_INPUT, "does not load");
    assert_fails(trop_cuda_open_from(STALE_MODULE, 0, &device), TROP_BAD_INPUT, "another version");
}

static void open_gpu_or_skip(void)
{
    trop_status status = trop_cuda_open_from(CUDA_MODULE, 0, &device);
    if (status == TROP_OK)
        return;
    assert_fails(status, TROP_BAD_INPUT, CUDA_MODULE[0] ? "NVIDIA driver" : "no CUDA module");
    print_message("skipped: %s\n", trop_last_error());
    skip();
}

TEST(a_gpu_agrees_with_the_reference)
{
    open_gpu_or_skip();
    assert_ok(trop_device_check(device, TROP_CHECK_FULL));
    trop_device_close(device);
    assert_fails(trop_cuda_open_from(CUDA_MODULE, 999, &device), TROP_BAD_INPUT, "no such GPU");
}

TEST(a_gpu_refuses_too_much_memory_and_then_carries_any_bytes)
{
    enum { BYTES = (21 << 20) + 3 };
    open_gpu_or_skip();
    assert_null(trop_device_allocate(device, (size_t)1 << 42));
    assert_non_null(strstr(trop_last_error(), "too little memory: 4194304 MiB more are needed"));

    char *memory = trop_device_allocate(device, BYTES), *sent = malloc(2 * (size_t)BYTES);
    assert_true(memory && sent);
    trop_random random = trop_random_stream(0, "bytes");
    for (size_t i = 0; i < BYTES; i++)
        sent[i] = (char)trop_random_bits(&random);
    for (size_t done = 0, piece = 4; done < BYTES; done += piece, piece += piece / 2)
        device->upload(device, memory + done, sent + done, TROP_MIN(piece, BYTES - done));
    assert_ok(trop_download(device, sent + BYTES, memory, BYTES));
    assert_true(memcmp(sent, sent + BYTES, BYTES) == 0);
    free(sent);
    device->release(device, memory);
    trop_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_the_module_the_message_says_how_to_build_it),
        cmocka_unit_test(a_malformed_number_names_no_device),
        cmocka_unit_test(a_damaged_or_foreign_module_is_refused),
        cmocka_unit_test(a_gpu_agrees_with_the_reference),
        cmocka_unit_test(a_gpu_refuses_too_much_memory_and_then_carries_any_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
