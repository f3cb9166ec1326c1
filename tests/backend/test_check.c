/* The check must catch a device that is wrong, however slightly. */
#include "backend/call.h"
#include "backend/check.h"
#include "backend/cpu/cpu.h"
#include "support/check.h"

static const trop_kernels *const right = &trop_scalar_kernels;

static void assert_caught(trop_kernels kernels, trop_check_depth depth, const char *words)
{
    trop_device *device;
    assert_ok(trop_cpu_open(&kernels, &device));
    assert_fails(trop_device_check(device, depth), TROP_FAILED, words);
    trop_device_close(device);
}

static void do_nothing(const void *args, int rows, int cols, trop_share share)
{
    (void)args, (void)rows, (void)cols, (void)share;
}

TEST(any_element_op_that_does_nothing_is_named)
{
    for (int op = 0; op < TROP_ELEMENT_OP_COUNT; op++) {
        trop_kernels kernels = *right;
        kernels.map[op] = do_nothing;
        assert_caught(kernels, TROP_CHECK_QUICK, trop_op_name(op));
    }
}

static void fill_one_more(const void *args, int rows, int cols, trop_share share)
{
    right->map[TROP_OP_fill](args, 1, rows * cols + 1, share);
}

static void draw_one_later(const void *args, int rows, int cols, trop_share share)
{
    trop_normal_args later = *(const trop_normal_args *)args;
    later.skip++;
    right->map[TROP_OP_normal](&later, rows, cols, share);
}

TEST(a_stray_write_and_other_random_numbers_are_caught)
{
    trop_kernels kernels = *right;
    kernels.map[TROP_OP_fill] = fill_one_more;
    assert_caught(kernels, TROP_CHECK_QUICK, "fill on [29, 37], variant 0: it wrote outside");
    kernels = *right;
    kernels.map[TROP_OP_normal] = draw_one_later;
    assert_caught(kernels, TROP_CHECK_QUICK, "normal on [29, 37], variant 0: to[0] is ");
}

static void sum_to_nan(const trop_sum *sum, trop_share share)
{
    right->sum(sum, share);
    sum->out[0] = NAN;
}

TEST(a_nan_never_passes)
{
    trop_kernels kernels = *right;
    kernels.sum = sum_to_nan;
    assert_caught(kernels, TROP_CHECK_QUICK, "sum of [1, 259, 1]: out[0] is nan");
}

static void multiply_roughly(const trop_matmul *product, trop_share share)
{
    right->matmul(product, share);
    product->c[0] *= 1.0005F;
}

static void forget_one_combination(const trop_matmul *product, trop_share share)
{
    trop_matmul m = *product;
    if (m.a.transposed && m.b.shared && m.sum_members && m.slope_at && m.activation == TROP_ELU)
        m.add = 0;
    right->matmul(&m, share);
}

TEST(low_precision_and_a_rare_combination_of_options_are_caught)
{
    trop_kernels kernels = *right;
    kernels.matmul = multiply_roughly;
    assert_caught(kernels, TROP_CHECK_QUICK, "[7, 5]");
    kernels.matmul = forget_one_combination;
    assert_caught(kernels, TROP_CHECK_FULL, "shared, add, members summed, slope of activation 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_element_op_that_does_nothing_is_named),
        cmocka_unit_test(a_stray_write_and_other_random_numbers_are_caught),
        cmocka_unit_test(a_nan_never_passes),
        cmocka_unit_test(low_precision_and_a_rare_combination_of_options_are_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
