#include "backend/cpu/cpu.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cpu/float_mode.h"

enum { CACHE_LINE = 64 };

/* The least work that repays handing it to another core, whose cache must fetch the data. */
#define PRODUCTS_PER_PART ((int64_t)1500000)
#define PLACES_PER_PART ((int64_t)30000)

static const trop_share whole = {0, 1};

typedef struct {
    trop_device device;
    const trop_kernels *kernels;
    trop_float_mode callers_mode;
} cpu;

const trop_kernels *trop_cpu_kernels(size_t i)
{
    const trop_kernels *sets[4];
    size_t count = 0;
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
    if (has_avx2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        sets[count++] = &trop_avx512_kernels;
    if (has_avx2)
        sets[count++] = &trop_avx2_kernels;
#endif
    sets[count++] = &trop_baseline_kernels;
    sets[count++] = &trop_scalar_kernels;
    return i < count ? sets[i] : NULL;
}

static void *allocate(trop_device *device, size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, CACHE_LINE, bytes ? bytes : 1) == 0)
        return memset(memory, 0, bytes);
    snprintf(device->failure, sizeof device->failure, "out of memory: could not get %zu MiB more",
             bytes >> 20);
    return NULL;
}

static void release(trop_device *device, void *memory)
{
    (void)device;
    free(memory);
}

static void upload(trop_device *device, void *to, const void *from, size_t bytes)
{
    (void)device;
    memcpy(to, from, bytes);
}

static trop_status download(trop_device *device, void *to, const void *from, size_t bytes)
{
    upload(device, to, from, bytes);
    return TROP_OK;
}

typedef struct {
    const trop_kernels *kernels;
    const trop_matmul *product;
    const trop_sum *terms;
    trop_element_op op;
    const void *args;
    int rows, cols;
    trop_float_mode mode;
} job;

static void run_share(const void *context, trop_share share)
{
    const job *j = context;
    if (share.part > 0)
        trop_set_float_mode(j->mode);
    if (j->product)
        j->kernels->matmul(j->product, share);
    else if (j->terms)
        j->kernels->sum(j->terms, share);
    else
        j->kernels->map[j->op](j->args, j->rows, j->cols, share);
}

static void spread(trop_device *device, job j, int64_t most_parts)
{
    j.kernels = ((cpu *)device)->kernels;
    trop_get_float_mode(&j.mode);
    trop_pool_run(device->pool, run_share, &j, most_parts);
}

static void matmul(trop_device *device, const trop_matmul *m)
{
    /* A thin layer is cut as its wide neighbours are, so that each core keeps its own rows. */
    int64_t rows = (int64_t)m->members * m->rows;
    int64_t places = rows * TROP_MAX(m->cols, m->depth);
    int64_t parts =
        TROP_MAX(rows * m->cols * m->depth / PRODUCTS_PER_PART, places / PLACES_PER_PART);
    if (device->pool && parts > 1)
        spread(device, (job){.product = m}, parts);
    else
        ((cpu *)device)->kernels->matmul(m, whole);
}

static void sum(trop_device *device, const trop_sum *terms)
{
    int64_t places = (int64_t)terms->outer * terms->length * terms->inner;
    if (device->pool && places >= 2 * PLACES_PER_PART && terms->outer > 1)
        spread(device, (job){.terms = terms}, places / PLACES_PER_PART);
    else
        ((cpu *)device)->kernels->sum(terms, whole);
}

static void map(trop_device *device, trop_element_op op, const void *args, int rows, int cols)
{
    if (device->pool && rows * cols >= 2 * PLACES_PER_PART)
        spread(device, (job){.op = op, .args = args, .rows = rows, .cols = cols},
               rows * cols / PLACES_PER_PART);
    else
        ((cpu *)device)->kernels->map[op](args, rows, cols, whole);
}

static void begin(trop_device *device)
{
    ((cpu *)device)->callers_mode = trop_flush_denormals();
}

static void end(trop_device *device)
{
    trop_set_float_mode(((cpu *)device)->callers_mode);
}

static void close_cpu(trop_device *device)
{
    free(device);
}

trop_status trop_cpu_open(const trop_kernels *kernels, trop_device **out)
{
    cpu *self = malloc(sizeof *self);
    *out = (trop_device *)self;
    if (!self)
        return trop_fail(TROP_FAILED, "out of memory");
    *self = (cpu){.kernels = kernels};
    self->device = (trop_device){.name = kernels->name,
                                 .description = kernels->description,
                                 .is_host = true,
                                 .allocate = allocate,
                                 .release = release,
                                 .upload = upload,
                                 .download = download,
                                 .matmul = matmul,
                                 .sum = sum,
                                 .map = map,
                                 .begin = begin,
                                 .end = end,
                                 .close = close_cpu};
    return TROP_OK;
}
