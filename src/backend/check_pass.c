#include "backend/check_pass.h"

#include <stdlib.h>

#include "backend/cpu/cpu.h"
#include "base/text.h"

/* The memory is a few tensors, and then weights small enough that no op magnifies an error. */
enum { ROWS = 80, COLS = 64, SIZE = ROWS * COLS, TENSORS = 7, FLOATS = (TENSORS + 1) * SIZE };
enum { OPS = 48, REPEATS = 3 };

static void run_random_op(trop_device *device, float *memory, trop_random *random)
{
    uint64_t first = trop_random_below(random, TENSORS);
    uint64_t second = (first + 1 + trop_random_below(random, TENSORS - 1)) % TENSORS;
    int rows = trop_random_below(random, 2) ? ROWS : 2;
    float *to = memory + first * SIZE + (rows == ROWS ? 0 : trop_random_below(random, 3) * COLS);
    const float *from = memory + second * SIZE, *weights = memory + TENSORS * SIZE;
    trop_matmul product = {.a = {from}, .b = {weights}, .c = to, .members = 1, .add = 1};
    product.activation = TROP_TANH;
    trop_sum sum = {.x = from, .out = to, .outer = 1, .add = 1, .scale = 0.02F};

    switch (trop_random_below(random, 8)) {
    case 0:
        product.rows = rows, product.cols = product.depth = COLS;
        device->matmul(device, &product);
        break;
    case 1:
        product.rows = product.cols = 2, product.depth = rows * COLS / 2;
        device->matmul(device, &product);
        break;
    case 2:
        sum.length = rows, sum.inner = COLS;
        device->sum(device, &sum);
        break;
    case 3:
        sum.length = rows * COLS, sum.inner = 1;
        device->sum(device, &sum);
        break;
    case 4:
        TROP_MAP(device, spread, rows, COLS, .to = to, .from = from, .scale = 0.3F, .add = 1);
        break;
    default:
        TROP_MAP(device, polyak, rows, COLS, .target = to, .weight = from, .tau = 0.4F);
    }
}

static trop_status run(trop_device *device, trop_random random, float results[REPEATS][FLOATS])
{
    float *memory = trop_device_allocate(device, sizeof results[0]);
    trop_status status = memory ? TROP_OK : TROP_FAILED;
    trop_random inputs = {trop_random_bits(&random), 0};
    for (int repeat = 0; repeat < REPEATS && status == TROP_OK; repeat++) {
        for (int i = 0; i < FLOATS; i++)
            results[repeat][i] =
                (float)trop_random_uniform(&inputs, -1, 1) / (i < TENSORS * SIZE ? 1 : 32);
        trop_random ops = random;
        device->begin(device);
        device->upload(device, memory, results[repeat], sizeof results[0]);
        for (int op = 0; op < OPS; op++)
            run_random_op(device, memory, &ops);
        device->end(device);
        status = trop_download(device, results[repeat], memory, sizeof results[0]);
    }
    device->release(device, memory);
    return status;
}

typedef struct {
    float expected[REPEATS][FLOATS], actual[REPEATS][FLOATS];
} outcomes;

static trop_status compare(const outcomes *o)
{
    for (int repeat = 0; repeat < REPEATS; repeat++)
        for (int i = 0; i < FLOATS; i++)
            if (!(fabsf(o->actual[repeat][i] - o->expected[repeat][i]) <= 1e-4F))
                return trop_fail(TROP_FAILED, "after run %d, a result is %s, but should be %s",
                                 repeat + 1, trop_float_text(o->actual[repeat][i]).text,
                                 trop_float_text(o->expected[repeat][i]).text);
    return TROP_OK;
}

trop_status trop_check_pass(trop_device *device, trop_random *random)
{
    trop_random own = {trop_random_bits(random), 0};
    trop_device *reference;
    TROP_TRY(trop_cpu_open(&trop_scalar_kernels, &reference));
    outcomes *o = malloc(sizeof *o);
    trop_status status =
        o ? run(reference, own, o->expected) : trop_fail(TROP_FAILED, "out of memory");
    if (status == TROP_OK)
        status = run(device, own, o->actual);
    if (status == TROP_OK)
        status = compare(o);
    free(o);
    reference->close(reference);
    return status;
}
