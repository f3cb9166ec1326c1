/* Convolutions, the GRU and the LSTM against PyTorch's: see fixtures/make_layers.py. */
#include <stdio.h>

#include "backend/cpu/cpu.h"
#include "grad/recurrent.h"
#include "support/bench.h"
#include "support/opaque_device.h"

enum { MOST_NUMBERS = 1 << 13 };
static trop_safetensors_file fixture;

static const trop_array *find(const char *name, int number)
{
    char numbered[32];
    snprintf(numbered, sizeof numbered, "%s.%d", name, number);
    return trop_safetensors_find(&fixture.contents, number < 0 ? name : numbered);
}

static trop_shape shape_of(const trop_array *array)
{
    return (trop_shape){1, (int)array->shape[0], (int)array->shape[1]};
}

static trop_tensor given(trop_tape *t, const char *name)
{
    return trop_input(t, find(name, -1)->data, shape_of(find(name, -1)));
}

static void assert_matches(trop_device *device, const float *memory, const trop_array *expected)
{
    static float actual[MOST_NUMBERS];
    const float *numbers = expected->data;
    assert_true(trop_array_bytes(expected) <= sizeof actual);
    assert_ok(trop_download(device, actual, memory, trop_array_bytes(expected)));
    for (int i = 0; i < trop_shape_size(shape_of(expected)); i++)
        if (!(fabsf(actual[i] - numbers[i]) <= 1e-5F * (1 + fabsf(numbers[i]))))
            fail_msg("on %s, %s[%d] is %g, but PyTorch's is %g", device->name, expected->name, i,
                     actual[i], numbers[i]);
}

typedef trop_unrolled layer_function(trop_tape *t, const trop_tensor *in);

static void replay_on(trop_device *device, layer_function *layer)
{
    trop_shape shapes[MOST_BENCH_INPUTS + 1] = {{0}};
    for (int i = 0; find("in", i); i++)
        shapes[i] = shape_of(find("in", i));
    bench b;
    bench_open(&b, device, shapes);
    for (int i = 0; i < b.count; i++)
        trop_weight_set(b.in[i], find("in", i)->data);

    /* The second pass finds the first one's numbers in all its memory. */
    for (int pass = 0; pass < 2; pass++) {
        trop_tape *t = b.tape;
        trop_tape_begin(t);
        trop_unrolled out = layer(t, b.in);
        trop_tensor loss = trop_mean(t, trop_multiply(t, out.outputs, given(t, "factors")));
        trop_backward(t, loss, (float)trop_size(out.outputs), (trop_weights *[]){b.weights, NULL});
        assert_ok(trop_tape_end(t));
        assert_matches(device, out.outputs->value, find("output", -1));
        if (find("state", -1))
            assert_matches(device, out.state->value, find("state", -1));
        for (int i = 0; i < b.count; i++)
            assert_matches(device, b.in[i]->gradient, find("d", i));
    }
    bench_close(&b);
}

static void replay(const char *path, layer_function *layer)
{
    trop_device *device;
    assert_ok(trop_safetensors_open(&fixture, path));
    for (size_t i = 0; trop_cpu_kernels(i); i++) {
        assert_ok(trop_cpu_open(trop_cpu_kernels(i), &device));
        replay_on(device, layer);
    }
    replay_on(opaque_device_open(), layer);
    /* As a GPU is. */
    device = opaque_device_open();
    device->convolve = NULL;
    replay_on(device, layer);
    trop_safetensors_close(&fixture);
}

static trop_unrolled convolutions(trop_tape *t, const trop_tensor *in)
{
    const trop_window windows[] = {{18, 14, 3, 3, 2}, {8, 6, 16, 4, 2}, {3, 2, 32, 1, 1}};
    trop_tensor x = in[0];
    for (int i = 0; i < 3; i++)
        x = trop_convolve(t, x, windows[i], in[1 + 2 * i], in[2 + 2 * i],
                          i < 2 ? TROP_RELU : TROP_TANH);
    return (trop_unrolled){x};
}

static trop_unrolled unroll(trop_tape *t, const trop_tensor *in, trop_cell cell)
{
    trop_tensor first = given(t, "first_state");
    return trop_unroll(t, &(trop_recurrent_layer){cell, in[1], in[2], in[3], in[4]}, in[0],
                       in[0]->shape.rows / first->shape.rows, given(t, "starts"), first);
}

static trop_unrolled gru(trop_tape *t, const trop_tensor *in)
{
    return unroll(t, in, TROP_GRU);
}

static trop_unrolled lstm(trop_tape *t, const trop_tensor *in)
{
    return unroll(t, in, TROP_LSTM);
}

TEST(convolutions_match_pytorch)
{
    replay(FIXTURES "/layers/convolutions.safetensors", convolutions);
}

TEST(the_gru_matches_pytorch)
{
    replay(FIXTURES "/layers/gru.safetensors", gru);
}

TEST(the_lstm_matches_pytorch)
{
    replay(FIXTURES "/layers/lstm.safetensors", lstm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolutions_match_pytorch),
        cmocka_unit_test(the_gru_matches_pytorch),
        cmocka_unit_test(the_lstm_matches_pytorch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
