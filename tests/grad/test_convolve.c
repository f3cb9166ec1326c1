#include "backend/cpu/cpu.h"
#include "support/bench.h"

static trop_window window;
enum { IMAGES = 2, FILTERS = 3 };

static trop_tensor convolve(trop_tape *t, const trop_tensor *in)
{
    return trop_convolve(t, in[0], window, in[1], in[2], TROP_TANH);
}

/* Windows that overlap, that leave gaps and an edge unseen, and that cover the whole image. */
static const trop_window windows[] = {
    {5, 6, 2, 3, 1}, {7, 6, 2, 3, 2}, {6, 7, 1, 2, 3}, {3, 3, 3, 3, 2}};

#define WINDOW_SHAPES \
    SHAPES({1, IMAGES, window.height * window.width * window.channels}, \
           {1, window.size * window.size * window.channels, FILTERS}, {1, 1, FILTERS})

TEST(gradients_are_slopes)
{
    for (int i = 0; i < TROP_COUNT(windows); i++) {
        window = windows[i];
        assert_gradients(convolve, WINDOW_SHAPES);
    }
}

static double by_definition(const float *image, const float *weight, int top, int left, int filter)
{
    double total = 0;
    for (int y = 0, k = 0; y < window.size; y++)
        for (int x = 0; x < window.size; x++)
            for (int c = 0; c < window.channels; c++, k++)
                total +=
                    (double)image[((top + y) * window.width + left + x) * window.channels + c] *
                    weight[k * FILTERS + filter];
    return total;
}

static void assert_values(void)
{
    bench b;
    bench_open(&b, NULL, WINDOW_SHAPES);
    trop_tape_begin(b.tape);
    trop_tensor out = convolve(b.tape, b.in);
    assert_ok(trop_tape_end(b.tape));
    const float *got = out->value, *image = b.in[0]->value;
    for (int n = 0; n < IMAGES; n++, image += b.in[0]->shape.cols)
        for (int top = 0; top + window.size <= window.height; top += window.stride)
            for (int left = 0; left + window.size <= window.width; left += window.stride)
                for (int f = 0; f < FILTERS; f++)
                    assert_near(*got++,
                                tanh(by_definition(image, b.in[1]->value, top, left, f) +
                                     b.in[2]->value[f]),
                                1e-5);
    assert_int_equal(got - out->value, trop_size(out));
    bench_close(&b);
}

TEST(values_are_those_of_the_definition)
{
    for (int i = 0; i < TROP_COUNT(windows); i++) {
        window = windows[i];
        assert_values();
    }
}

TEST(a_window_larger_than_the_image_is_refused)
{
    bench b;
    window = (trop_window){2, 5, 1, 3, 1};
    bench_open(&b, NULL, WINDOW_SHAPES);
    trop_tape_begin(b.tape);
    convolve(b.tape, b.in);
    assert_fails(trop_tape_end(b.tape), TROP_FAILED, "convolve cannot take");
    bench_close(&b);
}

static trop_tensor two_users_of_a_layer(trop_tape *t, const trop_tensor *in)
{
    trop_tensor features =
        trop_convolve(t, in[0], (trop_window){3, 2, 1, 2, 1}, in[1], in[2], TROP_RELU);
    trop_window second = {2, 1, TROP_FILTER_GRAIN, 1, 1};
    trop_tensor first = trop_convolve(t, features, second, in[3], in[2], TROP_IDENTITY);
    return trop_add(t, first,
                    trop_convolve(t, features, second, trop_scale(t, in[3], 0.5),
                                  trop_input(t, (float[TROP_FILTER_GRAIN]){1}, in[2]->shape),
                                  TROP_IDENTITY));
}

TEST(gradients_add_up_where_the_device_convolves)
{
    enum { F = TROP_FILTER_GRAIN };
    assert_gradients(two_users_of_a_layer, SHAPES({1, 1, 6}, {1, 4, F}, {1, 1, F}, {1, F, F}));
}

enum { MANY_IMAGES = 7, SIDE = 13, CHANNELS = 16, MANY_FILTERS = 32 };

static void convolve_in_parts(const trop_kernels *kernels, trop_convolution v, int parts)
{
    for (int part = 0; part < parts; part++)
        kernels->convolve(&v, (trop_share){part, parts});
}

TEST(any_number_of_threads_gives_the_same_bytes)
{
    enum { SIZE = MANY_IMAGES * SIDE * SIDE * MANY_FILTERS };
    static float numbers[SIZE], results[2][SIZE + MANY_FILTERS];
    const int parts[] = {2, 5, 11};
    trop_random random = trop_random_stream(0, "numbers");
    for (int i = 0; i < SIZE; i++)
        numbers[i] = fmaxf(0, (float)trop_random_uniform(&random, -1, 1));
    trop_convolution v = {.images = numbers,
                          .weight = numbers,
                          .outputs = numbers,
                          .bias = numbers,
                          .count = MANY_IMAGES,
                          .filters = MANY_FILTERS};
    for (int size = 3; size <= 4; size++) {
        v.window = (trop_window){SIDE, SIDE, CHANNELS, size, 1};
        for (v.goal = 0; v.goal <= TROP_MAKE_IMAGES; v.goal++) {
            for (int i = -1; i < TROP_COUNT(parts); i++) {
                v.result = memset(results[i >= 0], 1, sizeof results[0]);
                v.bias_gradient = v.result + SIZE;
                convolve_in_parts(trop_cpu_kernels(0), v, i < 0 ? 1 : parts[i]);
                assert_memory_equal(v.result, results[0], sizeof results[0]);
            }
        }
    }
}

/* Shares of few rows go to another kernel than the whole does. */
TEST(so_does_the_large_layer_after_the_convolutions)
{
    enum { ROWS = 24, INS = 530, OUTS = 128, PARTS = 3 };
    static float numbers[INS * OUTS], whole[ROWS * OUTS], shared[ROWS * OUTS];
    trop_random random = trop_random_stream(0, "numbers");
    for (int i = 0; i < INS * OUTS; i++)
        numbers[i] = fmaxf(0, (float)trop_random_uniform(&random, -1, 1));
    trop_matmul m = {{numbers}, {numbers}, whole, numbers, .members = 1, ROWS, OUTS, INS};
    trop_cpu_kernels(0)->matmul(&m, TROP_WHOLE);
    m.c = shared;
    for (int part = 0; part < PARTS; part++)
        trop_cpu_kernels(0)->matmul(&m, (trop_share){part, PARTS});
    assert_memory_equal(shared, whole, sizeof whole);
}

static void assert_unpacked(trop_packed_image image)
{
    enum { ROWS = 2, WORDS = 300 };
    static float words[ROWS * WORDS];
    uint8_t *bytes = (uint8_t *)words;
    for (size_t i = 0; i < sizeof words; i++)
        bytes[i] = (uint8_t)(i * 7 + i / 256);
    bench b;
    bench_open(&b, NULL, SHAPES({1, 1, 1}));
    trop_tape_begin(b.tape);
    trop_tensor out =
        trop_unpack_image(b.tape, trop_input(b.tape, words, (trop_shape){1, ROWS, WORDS}), image);
    assert_ok(trop_tape_end(b.tape));
    const float *got = out->value;
    for (int row = 0; row < ROWS; row++)
        for (int pixel = 0; pixel < image.pixels; pixel++)
            for (int frame = 0; frame < image.frames; frame++)
                for (int c = 0; c < image.channels; c++)
                    assert_near(
                        *got++,
                        image.scale *
                            (float)
                                bytes[4 * (row * WORDS + image.first + frame * image.frame_stride) +
                                      pixel * image.channels + c],
                        0);
    assert_int_equal(got - out->value, trop_size(out));
    bench_close(&b);
}

TEST(frames_of_bytes_become_the_channels_of_an_image)
{
    for (int frames = 1; frames <= 4; frames++)
        for (int channels = 1; channels <= 3; channels += 2)
            assert_unpacked((trop_packed_image){3, 77, channels, frames, 61, 0.5F});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_are_slopes),
        cmocka_unit_test(values_are_those_of_the_definition),
        cmocka_unit_test(a_window_larger_than_the_image_is_refused),
        cmocka_unit_test(gradients_add_up_where_the_device_convolves),
        cmocka_unit_test(any_number_of_threads_gives_the_same_bytes),
        cmocka_unit_test(so_does_the_large_layer_after_the_convolutions),
        cmocka_unit_test(frames_of_bytes_become_the_channels_of_an_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
