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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_are_slopes),
        cmocka_unit_test(values_are_those_of_the_definition),
        cmocka_unit_test(a_window_larger_than_the_image_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
