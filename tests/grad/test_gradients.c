/* The backward pass of each op, against finite differences. */
#include "support/bench.h"

#define FUNCTION(name) static trop_tensor name(trop_tape *t, const trop_tensor *in)
#define EACH_ACTIVATION for (activation = 0; activation <= TROP_IDENTITY; activation++)

static trop_activation activation;

FUNCTION(layer)
{
    return trop_dense(t, in[0], in[1], in[2], activation);
}

TEST(a_dense_layer)
{
    EACH_ACTIVATION
    {
        assert_gradients(layer, SHAPES({1, 5, 3}, {1, 3, 4}, {1, 1, 4}));
        assert_gradients(layer, SHAPES({1, 5, 3}, {1, 3, 4}));
        assert_gradients(layer, SHAPES({1, 3, 7}, {1, 7, 1}, {1, 1, 1}));
    }
}

TEST(an_ensemble_with_inputs_of_its_own_or_one_for_all)
{
    EACH_ACTIVATION
    {
        assert_gradients(layer, SHAPES({3, 4, 2}, {3, 2, 5}, {3, 1, 5}));
        assert_gradients(layer, SHAPES({1, 4, 2}, {3, 2, 5}, {3, 1, 5}));
    }
}

FUNCTION(two_layers)
{
    return trop_dense(t, layer(t, in), in[3], NULL, TROP_IDENTITY);
}

TEST(a_layer_that_carries_the_gradient_through_the_activation_before_it)
{
    EACH_ACTIVATION
    {
        assert_gradients(two_layers, SHAPES({1, 4, 2}, {1, 2, 5}, {1, 1, 5}, {1, 5, 3}));
        assert_gradients(two_layers, SHAPES({1, 4, 2}, {2, 2, 5}, {2, 1, 5}, {2, 5, 1}));
        assert_gradients(two_layers, SHAPES({1, 4, 2}, {1, 2, 5}, {1, 1, 5}, {2, 5, 3}));
    }
}

FUNCTION(two_heads)
{
    trop_tensor features = layer(t, in);
    trop_tensor first = trop_dense(t, features, in[3], NULL, TROP_IDENTITY);
    return trop_concat(t, first, trop_dense(t, features, in[3], NULL, TROP_TANH));
}

FUNCTION(head_then_formula)
{
    trop_tensor features = layer(t, in);
    trop_tensor head = trop_dense(t, features, in[3], NULL, TROP_IDENTITY);
    return trop_concat(t, head, trop_tanh(t, features));
}

FUNCTION(formula_then_head)
{
    trop_tensor features = layer(t, in), squashed = trop_tanh(t, features);
    return trop_concat(t, trop_dense(t, features, in[3], NULL, TROP_IDENTITY), squashed);
}

FUNCTION(unused_head_first)
{
    trop_tensor features = layer(t, in);
    trop_dense(t, features, in[3], NULL, TROP_TANH);
    return trop_dense(t, features, in[3], NULL, TROP_IDENTITY);
}

TEST(two_users_of_one_layer)
{
    const bench_function users[] = {two_heads, head_then_formula, formula_then_head,
                                    unused_head_first};
    EACH_ACTIVATION
    {
        for (int i = 0; i < TROP_COUNT(users); i++)
            assert_gradients(users[i], SHAPES({1, 4, 2}, {1, 2, 5}, {1, 1, 5}, {1, 5, 3}));
    }
}

FUNCTION(reshape)
{
    return trop_reshape(t, in[0], (trop_shape){1, 4, 6});
}

FUNCTION(overlapping_parts)
{
    trop_shape shape = {1, 2, 3};
    return trop_multiply(t, trop_part(t, in[0], 2, shape), trop_part(t, in[0], 5, shape));
}

FUNCTION(member)
{
    return trop_member(t, trop_tanh(t, in[0]), 1);
}

FUNCTION(concat)
{
    return trop_concat(t, in[0], trop_concat(t, in[1], in[0]));
}

FUNCTION(tile)
{
    return trop_tile(t, in[0], (trop_shape){2, 4, 3});
}

FUNCTION(spread)
{
    return trop_spread(t, in[0], 5);
}

FUNCTION(pick)
{
    const float index[] = {3, 0, 1, 1, 2, 0};
    return trop_pick(t, in[0], trop_input(t, index, (trop_shape){2, 3, 1}));
}

FUNCTION(rows_of_a_stack)
{
    return trop_rows(t, trop_stack(t, in[0], in[1]), 1, 3);
}

FUNCTION(rows_with_repeats_and_gaps)
{
    const float index[] = {3, 0, 3, 1, 3};
    return trop_take_rows(t, in[0], trop_input(t, index, (trop_shape){1, 5, 1}));
}

FUNCTION(overlapping_columns)
{
    return trop_multiply(t, trop_columns(t, in[0], 1, 3), trop_columns(t, in[0], 2, 3));
}

TEST(moves)
{
    assert_gradients(rows_with_repeats_and_gaps, SHAPES({1, 4, 3}));
    assert_gradients(overlapping_columns, SHAPES({2, 3, 6}));
    assert_gradients(rows_of_a_stack, SHAPES({2, 2, 3}, {2, 4, 3}));
    assert_gradients(reshape, SHAPES({2, 3, 4}));
    assert_gradients(overlapping_parts, SHAPES({1, 3, 5}));
    assert_gradients(member, SHAPES({3, 2, 4}));
    assert_gradients(concat, SHAPES({2, 3, 4}, {2, 3, 1}));
    assert_gradients(tile, SHAPES({1, 1, 3}));
    assert_gradients(tile, SHAPES({1, 4, 3}));
    assert_gradients(spread, SHAPES({2, 3, 1}));
    assert_gradients(pick, SHAPES({2, 3, 4}));
}

FUNCTION(mean)
{
    return trop_mean(t, trop_scale(t, in[0], 20));
}

FUNCTION(sum_columns)
{
    return trop_sum_columns(t, in[0]);
}

FUNCTION(least)
{
    return trop_min(t, in[0]);
}

FUNCTION(log_softmax)
{
    return trop_log_softmax(t, in[0]);
}

TEST(reductions)
{
    assert_gradients(mean, SHAPES({2, 3, 4}));
    assert_gradients(sum_columns, SHAPES({2, 3, 4}));
    assert_gradients(least, SHAPES({3, 5, 2}));
    assert_gradients(log_softmax, SHAPES({2, 3, 4}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dense_layer),
        cmocka_unit_test(an_ensemble_with_inputs_of_its_own_or_one_for_all),
        cmocka_unit_test(a_layer_that_carries_the_gradient_through_the_activation_before_it),
        cmocka_unit_test(two_users_of_one_layer),
        cmocka_unit_test(moves),
        cmocka_unit_test(reductions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
