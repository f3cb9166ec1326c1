/* A tape with a few trainable tensors, and a check of gradients by finite differences. */
#ifndef TESTS_SUPPORT_BENCH_H
#define TESTS_SUPPORT_BENCH_H

#include "grad/ops.h"
#include "support/check.h"

enum { MOST_BENCH_INPUTS = 8, MOST_BENCH_NUMBERS = 512 };

typedef struct {
    trop_store store;
    trop_tape *tape;
    trop_weights *weights;
    trop_tensor in[MOST_BENCH_INPUTS];
    int count;
} bench;

/* SHAPES({1, 4, 3}, {1, 3, 2}) */
#define SHAPES(...) ((const trop_shape[]){__VA_ARGS__, {0}})

/* An input of each shape, with numbers from -1.5 to 1.5. It closes the device; NULL is the CPU. */
void bench_open(bench *b, trop_device *device, const trop_shape *shapes);
void bench_close(bench *b);

typedef trop_tensor (*bench_function)(trop_tape *t, const trop_tensor *in);

/* Fails unless the tape's gradient of every input is the function's slope. The function is used
 * twice in one loss, so that each op both writes a gradient and adds to one. */
void assert_gradients(bench_function function, const trop_shape *shapes);

#endif
