#include "support/bench.h"
#include "support/opaque_device.h"

static trop_tensor blank(trop_tape *t, int members, int rows, int cols)
{
    return trop_normal(t, (trop_shape){members, rows, cols});
}

#define assert_refused(op, words) \
    (trop_tape_begin(t), (void)(op), assert_fails(trop_tape_end(t), TROP_FAILED, words))

TEST(unequal_shapes_are_refused_and_never_broadcast)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 4, 1}, {1, 1, 4}, {2, 4, 3}, {3, 3, 2}));
    trop_tape *t = b.tape;
    trop_tensor column = b.in[0], row = b.in[1], block = b.in[2], three = b.in[3];
    assert_refused(trop_subtract(t, column, row), "cannot take shapes [1, 4, 1] and [1, 1, 4]");
    assert_refused(TROP_APPLY(t, td_target, column, column, row), "td_target cannot");
    assert_refused(trop_dense(t, column, column, NULL, TROP_RELU), "dense cannot");
    assert_refused(trop_dense(t, block, three, NULL, TROP_RELU), "dense cannot");
    assert_refused(trop_dense(t, column, row, column, TROP_RELU), "dense cannot");
    assert_refused(trop_reshape(t, block, column->shape), "reshape cannot");
    assert_refused(trop_part(t, row, 1, column->shape), "part cannot");
    assert_refused(trop_member(t, block, 2), "part cannot");
    assert_refused(trop_concat(t, column, row), "concat cannot");
    assert_refused(trop_tile(t, row, block->shape), "tile cannot");
    assert_refused(trop_spread(t, row, 4), "spread cannot");
    assert_refused(trop_pick(t, block, column), "pick cannot");
    assert_refused(trop_backward(t, trop_exp(t, row), 1, (trop_weights *[]){b.weights, NULL}),
                   "backward cannot");
    bench_close(&b);
}

TEST(the_first_error_stays_and_later_ops_are_skipped_until_the_next_pass)
{
    bench b;
    bench_open(&b, opaque_device_open(), SHAPES({1, 4, 1}, {1, 1, 4}));
    trop_tape *t = b.tape;
    trop_tape_begin(t);
    trop_tensor wrong = trop_multiply(t, b.in[0], b.in[1]);
    trop_tensor later = trop_log_softmax(t, trop_concat(t, trop_exp(t, wrong), b.in[0]));
    trop_backward(t, trop_mean(t, later), 1, (trop_weights *[]){b.weights, NULL});
    assert_fails(trop_tape_end(t), TROP_FAILED, "product cannot");
    assert_int_equal(opaque_device_counts(t->device).ops, 0);

    float value;
    trop_tape_begin(t);
    trop_tensor sum = trop_shift(t, trop_scalar(t, 2), 3);
    assert_ok(trop_tape_end(t));
    assert_ok(trop_read(t, sum, &value));
    assert_near(value, 5, 0);
    bench_close(&b);
}

TEST(a_pass_with_too_many_ops_fails)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 1}));
    trop_tape_begin(b.tape);
    for (int i = 0; i < 100000; i++)
        trop_exp(b.tape, b.in[0]);
    assert_fails(trop_tape_end(b.tape), TROP_FAILED, "use a smaller");
    bench_close(&b);
}

static long ops_to_reach(bench *b, trop_tensor frozen, trop_weights *group)
{
    trop_tape *t = b->tape;
    trop_tape_begin(t);
    trop_tensor hidden = trop_dense(t, blank(t, 1, 5, 4), b->in[0], NULL, TROP_IDENTITY);
    trop_tensor loss = trop_mean(t, trop_dense(t, hidden, frozen, NULL, TROP_IDENTITY));
    long before = opaque_device_counts(t->device).ops;
    trop_backward(t, loss, 1, (trop_weights *[]){group, NULL});
    long ops = opaque_device_counts(t->device).ops - before;
    assert_ok(trop_tape_end(t));
    return ops;
}

TEST(gradients_that_nobody_wants_are_not_computed)
{
    bench b;
    bench_open(&b, opaque_device_open(), SHAPES({1, 4, 3}));
    trop_weights *critic = trop_weights_create(&b.store, "critic");
    trop_tensor second = trop_weights_add(critic, "weight", (trop_shape){1, 3, 2});
    assert_ok(trop_weights_allocate(critic));
    assert_ok(trop_weights_make_trainable(critic));

    /* Two ops undo the mean. The first layer then takes two products, and the second one. */
    assert_int_equal(ops_to_reach(&b, second, b.weights), 2 + 2);
    float gradient[6];
    assert_ok(trop_download(b.store.device, gradient, second->gradient, sizeof gradient));
    assert_memory_equal(gradient, (float[6]){0}, sizeof gradient);
    assert_int_equal(ops_to_reach(&b, second, critic), 2 + 1);
    bench_close(&b);
}

TEST(a_weight_that_a_loss_does_not_reach_gets_a_gradient_of_zero)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 1}, {1, 1, 1}));
    trop_tape *t = b.tape;
    for (int detaches = 0; detaches < 2; detaches++) {
        trop_tape_begin(t);
        trop_tensor other = detaches ? trop_detach(t, b.in[1]) : b.in[1];
        trop_backward(t, trop_multiply(t, b.in[0], other), -1, (trop_weights *[]){b.weights, NULL});
        assert_ok(trop_tape_end(t));
        assert_near(*b.in[0]->gradient, -*b.in[1]->value, 0);
        assert_near(*b.in[1]->gradient, detaches ? 0 : -*b.in[0]->value, 0);
    }
    bench_close(&b);
}

TEST(noise_goes_on_from_op_to_op_and_from_pass_to_pass)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 1}));
    trop_random expected = trop_random_stream(0, "noise");
    for (int pass = 0; pass < 2; pass++) {
        trop_tape_begin(b.tape);
        trop_tensor first = blank(b.tape, 2, 3, 1), second = blank(b.tape, 1, 2, 3);
        assert_ok(trop_tape_end(b.tape));
        for (int i = 0; i < 12; i++)
            assert_near((i < 6 ? first : second)->value[i % 6], trop_random_normal(&expected),
                        1e-5);
    }
    bench_close(&b);
}

TEST(the_rows_of_a_batch_share_no_noise)
{
    enum { DRAWS = 10000 };
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 1}));
    double across_rows = 0, across_cols = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        trop_tape_begin(b.tape);
        const float *noise = blank(b.tape, 1, 2, 2)->value;
        assert_ok(trop_tape_end(b.tape));
        across_cols += noise[0] * noise[1] / DRAWS;
        across_rows += noise[0] * noise[2] / DRAWS;
    }
    assert_near(across_rows, 0, 0.05);
    assert_near(across_cols, 0, 0.05);
    bench_close(&b);
}

TEST(a_softmax_of_huge_logits_stays_finite)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 3}));
    trop_weight_set(b.in[0], (float[]){1e9F, -1e9F, 1e9F});
    trop_tape_begin(b.tape);
    trop_tensor log_probs = trop_log_softmax(b.tape, b.in[0]);
    assert_ok(trop_tape_end(b.tape));
    assert_near(log_probs->value[0], log(0.5), 1e-6);
    assert_near(log_probs->value[1], -2e9, 1e3);
    bench_close(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unequal_shapes_are_refused_and_never_broadcast),
        cmocka_unit_test(the_first_error_stays_and_later_ops_are_skipped_until_the_next_pass),
        cmocka_unit_test(a_pass_with_too_many_ops_fails),
        cmocka_unit_test(gradients_that_nobody_wants_are_not_computed),
        cmocka_unit_test(a_weight_that_a_loss_does_not_reach_gets_a_gradient_of_zero),
        cmocka_unit_test(noise_goes_on_from_op_to_op_and_from_pass_to_pass),
        cmocka_unit_test(the_rows_of_a_batch_share_no_noise),
        cmocka_unit_test(a_softmax_of_huge_logits_stays_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
