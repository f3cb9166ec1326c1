#include "nn/initialise.h"
#include "nn/network.h"
#include "support/bench.h"

static void assert_orthogonal(const float *matrix, int rows, int cols, double gain)
{
    int count = TROP_MIN(rows, cols), length = TROP_MAX(rows, cols);
    int across = rows <= cols ? cols : 1, along = rows <= cols ? 1 : cols;
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < count; b++) {
            double dot = 0;
            for (int i = 0; i < length; i++)
                dot += matrix[a * across + i * along] * matrix[b * across + i * along];
            assert_near(dot / (gain * gain), a == b, 1e-3);
        }
    }
}

static trop_network make(bench *b, bool is_orthogonal)
{
    trop_network network;
    trop_network_plan plan = {.name = "net",
                              .members = 2,
                              .inputs = 25,
                              .hidden = {2, {64, 64}},
                              .is_orthogonal = is_orthogonal,
                              .heads = {{"output", 3, 0.01F}}};
    bench_open(b, NULL, SHAPES({1, 1, 1}));
    assert_ok(trop_network_lay_out(&network, &b->store, &plan));
    assert_ok(trop_network_randomise(&network, 1));
    return network;
}

TEST(orthogonal_layers_have_their_gains_and_no_bias)
{
    bench b;
    trop_network network = make(&b, true);
    for (int member = 0; member < 2; member++) {
        assert_orthogonal(network.hidden[0].weight->value + member * 25 * 64, 25, 64, sqrt(2));
        assert_orthogonal(network.hidden[1].weight->value + member * 64 * 64, 64, 64, sqrt(2));
        assert_orthogonal(network.heads[0].weight->value + member * 64 * 3, 64, 3, 0.01);
    }
    assert_memory_equal(network.hidden[0].bias->value, (float[128]){0}, sizeof(float[128]));
    bench_close(&b);
}

TEST(plain_layers_fill_pytorchs_range_and_members_differ)
{
    bench b;
    trop_network network = make(&b, false);
    const trop_tensor first_layer[] = {network.hidden[0].weight, network.hidden[0].bias};
    for (int i = 0; i < 2; i++) {
        const float *x = first_layer[i]->value;
        int size = trop_size(first_layer[i]);
        float least = 0, most = 0;
        for (int j = 0; j < size; j++) {
            least = fminf(least, x[j]);
            most = fmaxf(most, x[j]);
        }
        assert_near(least, -0.19, 0.01);
        assert_near(most, 0.19, 0.01);
        assert_memory_not_equal(x, x + size / 2, sizeof(float) * size / 2);
    }
    bench_close(&b);
}

TEST(senses_standardise_numbers_and_spell_out_choices)
{
    const float low[] = {-1}, high[] = {1};
    const trop_space parts[] = {{"a", TROP_CONTINUOUS, 1, low, high},
                                {"b", TROP_DISCRETE, 1, low, high},
                                {"c", TROP_CONTINUOUS, 1, low, high}};
    bench b;
    trop_senses senses;
    bench_open(&b, NULL, SHAPES({1, 2, 3}));
    assert_ok(trop_senses_init(&senses, &b.store,
                               &(trop_senses_plan){parts, 3, .frames = 1, .limit = 5}));
    trop_moments_add(senses.moments, (float[]){998, 0, 0});
    trop_moments_add(senses.moments, (float[]){1002, 1, 1});
    trop_senses_adapt(&senses);
    trop_weight_set(b.in[0], (float[]){1001, -1, 0, 2000, 1, -9});

    trop_tape_begin(b.tape);
    trop_tensor seen = trop_observe(b.tape, &senses, b.in[0]).values;
    assert_ok(trop_tape_end(b.tape));
    const float expected[] = {0.5F, 1, 0, 0, -1, 5, 0, 0, 1, -5};
    assert_int_equal(trop_size(seen), TROP_COUNT(expected));
    for (int i = 0; i < TROP_COUNT(expected); i++)
        assert_near(seen->value[i], expected[i], 1e-6);
    bench_close(&b);
}

static void check_values(trop_tensor x, const float *expected, int count, double scale)
{
    assert_int_equal(trop_size(x), count);
    for (int i = 0; i < count; i++)
        assert_near(x->value[i] * scale, expected[i], 1e-4);
}

TEST(senses_sort_stacked_frames_into_numbers_pictures_and_a_padded_mask)
{
    const float zeros[6] = {0}, white[] = {255, 255, 255, 255, 255, 255};
    const trop_space action = {"", TROP_DISCRETE, 2, zeros, (const float[]){1, 2}};
    const trop_space parts[] = {{"picture", TROP_CONTINUOUS, 6, zeros, white},
                                {"number", TROP_CONTINUOUS, 1},
                                {"mask", TROP_CONTINUOUS, 5}};
    /* Three pixels of two channels, as (10, 20), (11, 21) and (12, 22). */
    const float shown[2][12] = {{10, 20, 11, 21, 12, 22, 7, 0, 1, 1, 0, 1},
                                {10, 11, 12, 20, 21, 22, 7, 0, 1, 1, 0, 1}};
    const float older[] = {255, 255, 255, 255, 255, 255, 8, 1, 1, 1, 1, 1};
    for (int is_first = 0; is_first < 2; is_first++) {
        bench b;
        trop_senses senses;
        trop_senses_plan plan = {parts,       3,
                                 true,        {{0, 1, 3, 2, is_first}},
                                 1,           trop_action_shape_of(&action, 0),
                                 .frames = 2, .is_recurrent = true};
        bench_open(&b, NULL, SHAPES({1, 1, 1}));
        assert_ok(trop_senses_init(&senses, &b.store, &plan));
        float percept[2 * (1 + 5 + 2) + 3] = {0};
        assert_int_equal(senses.size, TROP_COUNT(percept));
        trop_senses_pack(&senses, older, percept);
        trop_percept_follow(senses.percept, percept, percept, (float[]){1, 2});
        trop_senses_pack(&senses, shown[is_first], percept);

        trop_tape_begin(b.tape);
        trop_tensor raw = trop_input(b.tape, percept, (trop_shape){1, 1, senses.size});
        trop_observed obs = trop_observe(b.tape, &senses, raw);
        assert_ok(trop_tape_end(b.tape));
        check_values(obs.values, (float[]){7, 8}, 2, 1);
        check_values(obs.images[0], (float[]){10, 20, 255, 255, 11, 21, 255, 255, 12, 22, 255, 255},
                     12, 255);
        check_values(obs.mask, (float[]){0, 1, 0, 1, 0, 1}, 6, 1);
        check_values(obs.last_action, (float[]){0, 1, 0, 0, 0, 1}, 6, 1);
        check_values(obs.episode_start, (float[]){0}, 1, 1);
        bench_close(&b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orthogonal_layers_have_their_gains_and_no_bias),
        cmocka_unit_test(plain_layers_fill_pytorchs_range_and_members_differ),
        cmocka_unit_test(senses_standardise_numbers_and_spell_out_choices),
        cmocka_unit_test(senses_sort_stacked_frames_into_numbers_pictures_and_a_padded_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
