#include "support/bench.h"

#define NUDGE 1e-3F
#define TOLERANCE 3e-3

void bench_open(bench *b, trop_device *device, const trop_shape *shapes)
{
    *b = (bench){.store.device = device};
    if (!device)
        assert_ok(trop_device_open("cpu", &b->store.device));
    b->tape = trop_tape_create(&b->store, "noise", 0);
    b->weights = trop_weights_create(&b->store, "bench");
    for (; shapes[b->count].members; b->count++)
        b->in[b->count] = trop_weights_add(
            b->weights, trop_arena_print(&b->store.arena, "%d", b->count), shapes[b->count]);
    assert_ok(trop_weights_allocate(b->weights));
    assert_ok(trop_weights_make_trainable(b->weights));
    trop_random random = trop_random_stream(0, "inputs");
    for (int i = 0; i < b->count; i++) {
        float *values = TROP_NEW(&b->store.arena, float, trop_size(b->in[i]));
        for (int j = 0; j < trop_size(b->in[i]); j++)
            values[j] = (float)trop_random_uniform(&random, -1.5, 1.5);
        trop_weight_set(b->in[i], values);
    }
}

void bench_close(bench *b)
{
    trop_device *device = b->store.device;
    trop_store_free(&b->store);
    trop_device_close(device);
}

/* A sum of the function's outputs, each with a factor of its own. */
static double loss_of(bench *b, bench_function function, bool goes_backward)
{
    trop_tape *t = b->tape;
    trop_random random = trop_random_stream(0, "factors");
    float factors[MOST_BENCH_NUMBERS], outputs[MOST_BENCH_NUMBERS];
    t->random->counter = 0;
    trop_tape_begin(t);
    trop_tensor first = function(t, b->in),
                out = trop_add_scaled(t, first, 0.5, function(t, b->in));
    int size = trop_size(out);
    assert_true(size <= MOST_BENCH_NUMBERS);
    for (int i = 0; i < size; i++)
        factors[i] = (float)trop_random_uniform(&random, -1, 1);
    if (goes_backward)
        trop_backward(t, trop_mean(t, trop_multiply(t, out, trop_input(t, factors, out->shape))),
                      (float)size, (trop_weights *[]){b->weights, NULL});
    assert_ok(trop_tape_end(t));
    assert_ok(trop_read(t, out, outputs));
    double loss = 0;
    for (int i = 0; i < size; i++)
        loss += (double)outputs[i] * factors[i];
    return loss;
}

void assert_gradients(bench_function function, const trop_shape *shapes)
{
    bench b;
    bench_open(&b, NULL, shapes);
    /* The second pass finds the first one's numbers in all its memory. */
    loss_of(&b, function, true);
    loss_of(&b, function, true);
    for (int i = 0; i < b.count; i++) {
        double steepest = 0;
        for (int j = 0; j < trop_size(b.in[i]); j++)
            steepest = fmax(steepest, fabsf(b.in[i]->gradient[j]));
        if (steepest < 10 * TOLERANCE)
            fail_msg("input %d has next to no gradient", i);
        for (int j = 0; j < trop_size(b.in[i]); j++) {
            float *x = &b.in[i]->value[j], centre = *x;
            *x = centre + NUDGE;
            double rise = loss_of(&b, function, false);
            *x = centre - NUDGE;
            rise -= loss_of(&b, function, false);
            *x = centre;
            double slope = rise / (2 * NUDGE), gradient = b.in[i]->gradient[j];
            if (!(fabs(gradient - slope) <= TOLERANCE * (1 + steepest)))
                fail_msg("number %d of input %d has gradient %g, but slope %g", j, i, gradient,
                         slope);
        }
    }
    bench_close(&b);
}
