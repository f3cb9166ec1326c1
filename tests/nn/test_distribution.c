#include "nn/distribution.h"
#include "rl/policy.h"
#include "support/bench.h"

#define FUNCTION(name) static trop_tensor name(trop_tape *t, const trop_tensor *in)

static trop_tensor both(trop_tape *t, trop_sample sample)
{
    return trop_concat(t, sample.action, sample.log_prob);
}

static trop_tensor density_and_entropy(trop_tape *t, trop_distribution pi, trop_tensor action)
{
    return trop_concat(t, trop_log_prob(t, pi, action), trop_entropy(t, pi));
}

static trop_distribution state_dependent(trop_tape *t, const trop_tensor *in)
{
    return trop_state_dependent_gaussian(t, in[0], in[1], trop_shift(t, in[2], -1));
}

FUNCTION(categorical)
{
    trop_tensor action = trop_input(t, (float[]){2, 0, 3}, (trop_shape){1, 3, 1});
    return density_and_entropy(t, trop_categorical(t, in[0], 1), action);
}

/* One continuous entry, then choices among three and among two. */
static trop_distribution mixed_of(trop_tape *t, const trop_tensor *in)
{
    trop_tensor real = trop_input(t, (float[]){1, 1, 1, 1, 1, 0}, (trop_shape){1, 1, 6});
    trop_distribution pi =
        trop_categorical(t, trop_masked(t, in[2], trop_tile(t, real, in[2]->shape)), 2);
    pi.mean = in[0];
    pi.log_std = in[1];
    return pi;
}

static const float mixed_actions[] = {0.3F, 2, 0, -1, 1, 1};

FUNCTION(mixed)
{
    trop_tensor actions = trop_input(t, mixed_actions, (trop_shape){1, 2, 3});
    return density_and_entropy(t, mixed_of(t, in), actions);
}

FUNCTION(gaussian)
{
    return density_and_entropy(t, trop_gaussian(t, in[0], in[1]), trop_normal(t, in[0]->shape));
}

FUNCTION(squashed)
{
    return both(t, trop_squashed_gaussian(t, trop_gaussian(t, in[0], in[1])));
}

FUNCTION(state_dependent_density)
{
    return density_and_entropy(t, state_dependent(t, in), trop_normal(t, in[0]->shape));
}

FUNCTION(state_dependent_squashed)
{
    return both(t, trop_squashed_gaussian(t, state_dependent(t, in)));
}

FUNCTION(dueling)
{
    trop_network network = {.heads = {{in[1]}, {in[2]}}};
    return trop_action_values(t, &network, (trop_observed){in[0], 1});
}

TEST(gradients_are_the_slopes)
{
    assert_gradients(categorical, SHAPES({1, 3, 4}));
    assert_gradients(mixed, SHAPES({1, 2, 1}, {1, 2, 1}, {1, 2, 6}));
    assert_gradients(gaussian, SHAPES({1, 3, 2}, {1, 1, 2}));
    assert_gradients(squashed, SHAPES({1, 3, 2}, {1, 3, 2}));
    assert_gradients(state_dependent_density, SHAPES({1, 3, 2}, {1, 3, 4}, {1, 4, 2}));
    assert_gradients(state_dependent_squashed, SHAPES({1, 3, 2}, {1, 3, 4}, {1, 4, 2}));
    assert_gradients(dueling, SHAPES({1, 3, 5}, {1, 5, 4}, {1, 5, 1}));
}

TEST(a_saturated_tanh_keeps_its_log_probability_and_finite_gradients)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 1}, {1, 1, 1}));
    trop_tape *t = b.tape;
    *b.in[0]->value = 10;
    *b.in[1]->value = 0;
    trop_tape_begin(t);
    trop_sample sample = trop_squash(t, trop_gaussian(t, b.in[0], b.in[1]), trop_scalar(t, 0));
    trop_backward(t, sample.log_prob, 1, (trop_weights *[]){b.weights, NULL});
    assert_ok(trop_tape_end(t));
    assert_near(*sample.log_prob->value, 17.6948, 1e-4);
    assert_near(*b.in[0]->gradient, 2, 1e-5);
    assert_near(*b.in[1]->gradient, -1, 1e-5);
    bench_close(&b);
}

enum { DRAWS = 40000 };

static trop_tensor repeated(trop_tape *t, const float *row, int cols)
{
    return trop_tile(t, trop_input(t, row, (trop_shape){1, 1, cols}), (trop_shape){1, DRAWS, cols});
}

TEST(categorical_draws_have_the_softmax_for_their_frequencies)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 1}));
    const float chances[] = {0.1F, 0.6F, 0.3F};
    trop_tape *t = b.tape;
    trop_tape_begin(t);
    trop_tensor logits = trop_shift(t, trop_log(t, repeated(t, chances, 3)), 5);
    trop_tensor draws = trop_draw(t, trop_categorical(t, logits, 1));
    assert_ok(trop_tape_end(t));
    double counts[3] = {0};
    for (int i = 0; i < DRAWS; i++)
        counts[(int)draws->value[i]]++;
    for (int i = 0; i < 3; i++)
        assert_near(counts[i] / DRAWS, chances[i], 0.01);
    bench_close(&b);
}

TEST(a_mixed_actions_entries_are_independent)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 2, 1}, {1, 2, 1}, {1, 2, 6}));
    trop_tape_begin(b.tape);
    trop_tensor both_figures = mixed(b.tape, b.in);
    assert_ok(trop_tape_end(b.tape));
    for (size_t row = 0; row < 2; row++) {
        const float *action = mixed_actions + 3 * row;
        double std = exp((double)b.in[1]->value[row]), z = (action[0] - b.in[0]->value[row]) / std;
        double log_prob = -z * z / 2 - log(std * sqrt(2 * M_PI));
        double entropy = log(std * sqrt(2 * M_PI * M_E));
        for (size_t entry = 0; entry < 2; entry++) {
            const float *logits = b.in[2]->value + 6 * row + 3 * entry;
            double total = 0;
            for (size_t i = 0; i < 3 - entry; i++)
                total += expf(logits[i]);
            log_prob += logits[(int)action[1 + entry]] - log(total);
            for (size_t i = 0; i < 3 - entry; i++)
                entropy -= expf(logits[i]) / total * (logits[i] - log(total));
        }
        assert_near(both_figures->value[2 * row], log_prob, 1e-5);
        assert_near(both_figures->value[2 * row + 1], entropy, 1e-5);
    }
    bench_close(&b);
}

TEST(state_dependent_noise_is_the_features_times_each_rows_own_matrix)
{
    bench b;
    bench_open(&b, NULL, SHAPES({1, 3, 1}, {1, 3, 2}, {1, 2, 1}, {3, 2, 1}));
    trop_tape_begin(b.tape);
    trop_distribution pi = trop_state_dependent_gaussian(b.tape, b.in[0], b.in[1], b.in[2]);
    pi.weight_noise = b.in[3];
    trop_tensor draws = trop_draw(b.tape, pi);
    assert_ok(trop_tape_end(b.tape));
    for (int row = 0; row < 3; row++) {
        double expected = b.in[0]->value[row];
        for (int i = 0; i < 2; i++)
            expected +=
                b.in[1]->value[2 * row + i] * expf(b.in[2]->value[i]) * b.in[3]->value[2 * row + i];
        assert_near(draws->value[row], expected, 1e-5);
    }
    bench_close(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_are_the_slopes),
        cmocka_unit_test(a_saturated_tanh_keeps_its_log_probability_and_finite_gradients),
        cmocka_unit_test(categorical_draws_have_the_softmax_for_their_frequencies),
        cmocka_unit_test(a_mixed_actions_entries_are_independent),
        cmocka_unit_test(state_dependent_noise_is_the_features_times_each_rows_own_matrix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
