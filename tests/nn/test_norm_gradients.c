#include "nn/norm.h"
#include "support/bench.h"

#define FUNCTION(name) static trop_tensor name(trop_tape *t, const trop_tensor *in)

static trop_activation activation;
static trop_batch_mode mode;

FUNCTION(layer_norm)
{
    return trop_layer_norm(t, &(trop_norm){in[1], in[2]}, in[0], activation);
}

FUNCTION(layer_norm_between_layers)
{
    trop_tensor x = trop_dense(t, in[0], in[3], NULL, TROP_IDENTITY);
    x = trop_layer_norm(t, &(trop_norm){in[1], in[2]}, x, activation);
    return trop_dense(t, x, in[3], NULL, TROP_IDENTITY);
}

TEST(layer_norm_with_each_activation)
{
    for (activation = 0; activation <= TROP_IDENTITY; activation++) {
        assert_gradients(layer_norm, SHAPES({2, 3, 5}, {2, 1, 5}, {2, 1, 5}));
        assert_gradients(layer_norm_between_layers,
                         SHAPES({1, 3, 5}, {2, 1, 5}, {2, 1, 5}, {2, 5, 5}));
    }
}

/* The averages are so far off that both corrections are at their limits, and so are constants. */
FUNCTION(batch_norm)
{
    float far = mode == TROP_RENORMALISED ? 200 : 1;
    trop_tensor mean = trop_shift(t, trop_normal(t, in[1]->shape), far);
    trop_tensor variance = trop_shift(t, trop_exp(t, trop_normal(t, in[1]->shape)), far);
    return trop_batch_norm(t, &(trop_norm){in[1], in[2], mean, variance}, in[0], mode);
}

TEST(batch_norm_in_each_mode)
{
    for (mode = 0; mode <= TROP_RENORMALISED; mode++) {
        assert_gradients(batch_norm, SHAPES({2, 6, 3}, {2, 1, 3}, {2, 1, 3}));
        assert_gradients(batch_norm, SHAPES({1, 6, 3}, {2, 1, 3}, {2, 1, 3}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layer_norm_with_each_activation),
        cmocka_unit_test(batch_norm_in_each_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
