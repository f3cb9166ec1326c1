#include "backend/check.h"
#include "backend/cpu/cpu.h"
#include "support/check.h"

extern const trop_kernels wide_baseline_kernels;

static void check_kernels(const trop_kernels *kernels)
{
    trop_device *device;
    print_message("checking %s\n", kernels->name);
    assert_ok(trop_cpu_open(kernels, &device));
    assert_ok(trop_device_check(device, TROP_CHECK_FULL));
    trop_device_close(device);
}

TEST(every_set_that_this_processor_runs_agrees_with_the_reference)
{
    for (size_t i = 0; trop_cpu_kernels(i) != &trop_scalar_kernels; i++)
        check_kernels(trop_cpu_kernels(i));
}

TEST(the_shapes_of_avx512_agree_with_the_reference)
{
    check_kernels(&wide_baseline_kernels);
}

TEST(a_pass_flushes_denormals_and_then_restores_the_callers_mode)
{
    trop_device *device;
    assert_ok(trop_device_open("cpu", &device));
    volatile float tiny = 1e-30F, during, after;
    device->begin(device);
    during = tiny * 1e-10F;
    device->end(device);
    after = tiny * 1e-10F;
    assert_int_equal(trop_bits_of_float(during), 0);
    assert_int_not_equal(trop_bits_of_float(after), 0);
    trop_device_close(device);
}

TEST(an_unknown_device_is_refused_with_the_known_ones)
{
    trop_device *device;
    assert_fails(trop_device_open("tpu", &device), TROP_BAD_INPUT, "use one of cpu, ");
    assert_null(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_set_that_this_processor_runs_agrees_with_the_reference),
        cmocka_unit_test(the_shapes_of_avx512_agree_with_the_reference),
        cmocka_unit_test(a_pass_flushes_denormals_and_then_restores_the_callers_mode),
        cmocka_unit_test(an_unknown_device_is_refused_with_the_known_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
